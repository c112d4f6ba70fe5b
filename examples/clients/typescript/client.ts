// A tour of the Knight Solver API. Run it with ./run [ADDRESS].

import { readFileSync } from "node:fs";

import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import protobuf from "protobufjs";

import type { BatchMinMovesResponse__Output } from "./gen/knight/v1/BatchMinMovesResponse.js";
import type { FindTourResponse__Output } from "./gen/knight/v1/FindTourResponse.js";
import type { MinMovesRequest } from "./gen/knight/v1/MinMovesRequest.js";
import type { MinMovesResponse__Output } from "./gen/knight/v1/MinMovesResponse.js";
import type { StreamMinMovesResponse__Output } from "./gen/knight/v1/StreamMinMovesResponse.js";
import type { ProtoGrpcType } from "./gen/solver.js";

// Numbers are exact up to 2^53. For larger boards use `longs: String`, here and in package.json.
const definition = loadSync("../../../proto/knight/v1/solver.proto", { longs: Number, enums: String, defaults: true, oneofs: true });
const { KnightSolver } = (grpc.loadPackageDefinition(definition) as unknown as ProtoGrpcType).knight.v1;
const solver = new KnightSolver(process.argv[2] ?? "127.0.0.1:50051", grpc.credentials.createInsecure(), {
  // It makes the channel retry UNAVAILABLE.
  "grpc.service_config": readFileSync("../service_config.json", "utf8"),
});

const board = { rows: 8, cols: 8 };
const corner = { row: 1, col: 1 };
const inTime = (): grpc.CallOptions => ({ deadline: Date.now() + 10_000 });

// By this header, a proxy keeps a board and start on the replica that has them cached.
const headers = new grpc.Metadata();
headers.set("knight-affinity", `${board.rows}x${board.cols}:${corner.row}:${corner.col}`);

/** Makes a promise of a unary call. */
function reply<Reply>(call: (done: grpc.requestCallback<Reply>) => unknown): Promise<Reply> {
  return new Promise((resolve, reject) => call((error, value) => (error ? reject(error) : resolve(value as Reply))));
}

function minMoves(request: MinMovesRequest): Promise<MinMovesResponse__Output> {
  return reply((done) => solver.minMoves(request, headers, inTime(), done));
}

async function oneQuery(): Promise<void> {
  const { moves } = await minMoves({ board, start: corner, target: { row: 4, col: 5 } });
  console.log(`moves: ${moves}`);
}

async function manyQueries(): Promise<void> {
  const stream = solver.streamMinMoves(headers, inTime());
  // Only the first query needs the board. The last is off it, and fails alone.
  for (let id = 0; id < 65; id++) {
    const target = { row: Math.floor(id / 8) + 1, col: (id % 8) + 1 };
    stream.write({ id, query: { board: id === 0 ? board : null, start: corner, target } });
  }
  stream.end();
  const moves: number[] = [];
  for await (const { id, answer, error } of stream as AsyncIterable<StreamMinMovesResponse__Output>) {
    if (answer) moves.push(answer.moves);
    else console.log(`stream: query ${id} failed: ${error?.message}`);
  }
  console.log(`stream: ${moves.length} answers, farthest ${Math.max(...moves)}`);
}

async function batch(): Promise<void> {
  const request = { board, starts: [1, 1], targets: [1, 1, 2, 3, 8, 8] };
  const { moves } = await reply<BatchMinMovesResponse__Output>((done) => solver.batchMinMoves(request, headers, inTime(), done));
  console.log(`batch: ${moves.join(" ")}`);
}

async function tour(): Promise<void> {
  const parts: FindTourResponse__Output[] = [];
  for await (const part of solver.findTour({ board, start: corner, closed: true }, headers, inTime())) {
    parts.push(part as FindTourResponse__Output);
  }
  if (parts[0].verdict !== "TOUR_VERDICT_FOUND") throw new Error(`no tour: ${parts[0].reason}`);
  const packed = parts.flatMap((part) => part.squares);
  console.log(`tour: ${packed.length / 2} squares from ${packed[0]},${packed[1]}`);
}

/** The parts of google.rpc.Status and google.rpc.BadRequest that name a field. */
const errors = protobuf.parse(`
  syntax = "proto3";
  message Status { repeated Any details = 3; }
  message Any { string type_url = 1; bytes value = 2; }
  message BadRequest { repeated Violation violations = 1; }
  message Violation { string field = 1; }
`).root;

function fieldAtFault(error: grpc.ServiceError): string {
  const [bytes] = error.metadata.get("grpc-status-details-bin") as Buffer[];
  const status = bytes && (errors.lookupType("Status").decode(bytes) as { details?: { typeUrl: string; value: Buffer }[] });
  const detail = status?.details?.find(({ typeUrl }) => typeUrl.endsWith("/google.rpc.BadRequest"));
  if (!detail) throw error;
  const { violations } = errors.lookupType("BadRequest").decode(detail.value) as { violations?: { field: string }[] };
  return violations?.[0].field ?? "";
}

async function badRequest(): Promise<void> {
  try {
    await minMoves({ board, start: { row: 0, col: 1 }, target: corner });
  } catch (error) {
    console.log(`bad request: ${fieldAtFault(error as grpc.ServiceError)}`);
  }
}

try {
  for (const example of [oneQuery, manyQueries, batch, tour, badRequest]) await example();
} finally {
  solver.close();
}
