// A tour of the TypeScript package. Run it with ./run [ADDRESS].

import { at, boardFromGrid, connect, emptyBoard, KnightError } from "knight-solver";

const solver = connect(process.argv[2]);
const options = { timeoutMs: 10_000 };
const [board, corner] = [emptyBoard(8, 8), at(1, 1)];

const reply = await solver.minMoves({ board, start: corner, target: at(4, 5) }, options);
console.log(`moves: ${reply.moves}`);

// The last target is off the board, and fails alone.
const onBadPair = (bad: KnightError) => console.log(`bad pair: ${bad.index}`);
const moves = await solver.batch({ board, starts: [1, 1], targets: [2, 3, 8, 8, 9, 1] }, { ...options, onBadPair });
console.log(`batch: ${moves.join(" ")}`);

const blocked = Array.from({ length: 100 }, () => Array<boolean>(100).fill(false));
blocked[2][1] = true;
const field = await solver.distances({ board: await boardFromGrid({ blocked }), start: corner }, options);
console.log(`field: ${field.length} squares, farthest ${Math.max(...field)}`);

const { squares } = await solver.tour({ board, start: corner, closed: true }, options);
console.log(`tour: ${squares.length / 2} squares from ${squares[0]},${squares[1]}`);

try {
  await solver.minMoves({ board, start: at(0, 1), target: corner }, options);
} catch (error) {
  if (!(error instanceof KnightError)) throw error;
  console.log(`bad request: ${error.field}`);
}
