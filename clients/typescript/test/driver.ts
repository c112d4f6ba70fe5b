// Lets the shared scenarios and the benchmark use this package. tests/interop/driver.py describes its commands.

import { createInterface } from "node:readline";

import { at, boardFromGrid, connect, emptyBoard, KnightError } from "knight-solver";

let client = connect("127.0.0.1:50051");
let board = emptyBoard(8, 8);
let starts: (number | bigint)[] = [];
let targets: (number | bigint)[] = [];
const options = { timeoutMs: 60_000 };

function report(kind: string, error: KnightError): void {
  console.log(`${kind} ${error.code} ${error.index ?? -1} ${error.field}|${error.limit?.name ?? ""}|${error.message}`);
}

async function run(command: string, words: string[]): Promise<Iterable<number | bigint> | undefined> {
  const given = words.map(Number);
  const squares = () => given.map((number, index) => (Number.isSafeInteger(number) ? number : BigInt(words[index])));
  const square = (list: (number | bigint)[]) => at(list[0], list[1]);
  switch (command) {
    case "connect":
      client = connect(words[0], { token: words[1] });
      return;
    case "timeout":
      options.timeoutMs = given[0];
      return;
    case "empty":
      board = emptyBoard(BigInt(words[0]), BigInt(words[1]));
      return;
    case "map": {
      const costs = Array.from({ length: given[0] }, (_, row) => given.slice(2 + row * given[1], 2 + (row + 1) * given[1]));
      board = await boardFromGrid({ blocked: costs.map((row) => row.map((cost) => cost === 0)), costs });
      return;
    }
    case "starts":
      starts = squares();
      return;
    case "targets":
      targets = squares();
      return;
    case "moves":
      return [(await client.minMoves({ board, start: square(starts), target: square(targets) }, options)).moves];
    case "batch": {
      const onBadPair = given[1] ? (error: KnightError) => report("bad", error) : undefined;
      const moves: number[] = [];
      for await (const part of client.streamBatch({ board, starts, targets, allPairs: given[0] === 1 }, { ...options, onBadPair })) {
        part.forEach((answer) => moves.push(answer));
        console.log("progress", String(moves.length));
      }
      return moves;
    }
    case "time": {
      const began = process.hrtime.bigint();
      const moves = await client.batch({ board, starts, targets }, options);
      return [process.hrtime.bigint() - began, moves.reduce((sum, answer) => sum + answer, 0)];
    }
    case "field":
      return client.distances({ board, start: square(starts) }, options);
    case "costs":
      return (await client.costs({ board, starts: starts.map(BigInt) }, options)).costs;
    case "tour":
      return (await client.tour({ board, start: square(starts) }, options)).squares;
    case "reach": {
      const parts = [];
      for await (const part of client.reach({ board, starts: starts.map(BigInt) }, options)) parts.push(part.squares);
      return parts.flat();
    }
  }
}

for await (const line of createInterface(process.stdin)) {
  const [command, ...words] = line.trim().split(" ");
  try {
    console.log("ok", Array.from((await run(command, words)) ?? []).join(" "));
  } catch (error) {
    if (error instanceof KnightError) report("error", error);
    else console.log("refused", String(error));
  }
}
