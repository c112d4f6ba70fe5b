// What the entries for Node.js and for browsers share.

export { Code } from "@connectrpc/connect";

export { numbers } from "./arrays.js";
export type { Batch, BatchOptions } from "./batch.js";
export { at, boardFromGrid, emptyBoard, type Grid } from "./board.js";
export { type Client, type ClientOptions, clientOn, type Field, type Tour } from "./client.js";
export { KnightError } from "./errors.js";
export * from "./gen/knight/v1/solver_pb.js";
