import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-web";

import { KnightSolver, TourVerdict } from "../../clients/typescript/dist/node.js";
import { serve } from "./server.js";

const server = await serve();
after(server.stop);

const transports = {
  "Connect JSON": createConnectTransport({ baseUrl: server.url }),
  "Connect binary": createConnectTransport({ baseUrl: server.url, useBinaryFormat: true }),
  "gRPC-Web": createGrpcWebTransport({ baseUrl: server.url }),
};
const board = { rows: 200n, cols: 200n };
const square = (row, col) => ({ row: BigInt(row), col: BigInt(col) });

async function all(stream) {
  const parts = [];
  for await (const part of stream) parts.push(part);
  return parts;
}

for (const useBinaryFormat of [false, true]) {
  test(`Connect GET, ${useBinaryFormat ? "binary" : "JSON"}: a unary call`, async () => {
    const transport = createConnectTransport({ baseUrl: server.url, useBinaryFormat, useHttpGet: true });
    let caching;
    const reply = await createClient(KnightSolver, transport).minMoves(
      { board, start: square(1, 1), target: square(4, 5) },
      { onHeader: (headers) => (caching = headers.get("cache-control")) },
    );
    assert.deepEqual([reply.moves, caching], [3n, "max-age=3600"]);
  });
}

for (const [protocol, transport] of Object.entries(transports)) {
  const solver = createClient(KnightSolver, transport);

  test(`${protocol}: a unary call`, async () => {
    const reply = await solver.minMoves({ board, start: square(1, 1), target: square(4, 5) }, { timeoutMs: 20_000 });
    assert.equal(reply.moves, 3n);
  });

  test(`${protocol}: a server stream`, async () => {
    const parts = await all(solver.findTour({ board, closed: true }));
    assert.equal(parts[0].verdict, TourVerdict.FOUND);
    assert.ok(parts.length > 1);
    assert.equal(parts.flatMap((part) => part.squares).length, 2 * 200 * 200);
  });

  test(`${protocol}: failing calls`, async () => {
    const isOffTheBoard = (error) => {
      assert.equal(error.code, Code.InvalidArgument);
      assert.equal(error.rawMessage, "start (0, 0) is off the 200 x 200 board; squares count from 1");
      assert.equal(error.details[0].type, "google.rpc.BadRequest");
      return true;
    };
    await assert.rejects(solver.minMoves({ board, start: square(0, 0), target: square(1, 1) }), isOffTheBoard);
    await assert.rejects(all(solver.distanceField({ board, start: square(0, 0) })), isOffTheBoard);
  });
}
