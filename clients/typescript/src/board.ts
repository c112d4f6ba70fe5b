import { create } from "@bufbuild/protobuf";

import { invalid } from "./errors.js";
import { type Board, BoardSchema, type Square, SquareSchema } from "./gen/knight/v1/solver_pb.js";

/** A longer mask, or array of costs, is named by its hash. */
const MOST_INLINE_BYTES = 1024;

export type Integer = number | bigint;

/** A map, in which square (r, c) is `[r - 1][c - 1]`. */
export interface Grid {
  /** True for an obstacle. */
  blocked?: readonly (readonly boolean[])[];
  /** From 0 to 255. A 0 needs `blocked`, which says whether it is a wall or costs nothing. */
  costs?: readonly ArrayLike<number>[];
  /** The further sides of a box, whose rows then list their squares in board order. */
  layers?: readonly number[];
}

/** The square in a row and a column, from 1, and in a box's layers. */
export function at(row: Integer, col: Integer, ...layers: Integer[]): Square {
  return create(SquareSchema, { row: int64(row), col: int64(col), layers: layers.map(int64) });
}

/** A rectangle or a box with no obstacles. */
export function emptyBoard(rows: Integer, cols: Integer, ...layers: Integer[]): Board {
  return create(BoardSchema, { rows: int64(rows), cols: int64(cols), layers: layers.map(int64) });
}

/** Packs and hashes a map, so make each board once. */
export async function boardFromGrid({ blocked, costs, layers = [] }: Grid): Promise<Board> {
  const [rows, width] = [(blocked ?? costs)?.length, (blocked ?? costs)?.[0]?.length];
  const fits = (grid?: readonly ArrayLike<unknown>[]) => !grid || (grid.length === rows && grid.every((row) => row.length === width));
  if (!rows || !width || !fits(blocked) || !fits(costs)) {
    throw invalid("board", "a map needs blocked, costs or both, in one shape, with rows of one length");
  }
  const cols = layers.reduce((left, side) => left / side, width);
  if (!Number.isInteger(cols)) throw invalid("board.layers", `rows of ${width} squares can't have the layers ${layers.join(" x ")}`);
  const blockedMask = new Uint8Array(blocked ? Math.ceil((rows * width) / 8) : 0);
  const bytes = new Uint8Array(costs ? rows * width : 0);
  for (let row = 0, place = 0; row < rows; row++) {
    for (let col = 0; col < width; col++, place++) {
      const isBlocked = blocked ? blocked[row][col] : false;
      // People write walls as 0 and as 1, so numbers are ambiguous.
      if (typeof isBlocked !== "boolean") throw invalid("board.blocked_mask", "a map must be boolean, true where blocked");
      if (isBlocked) blockedMask[place >> 3] |= 1 << (place & 7);
      if (!costs) continue;
      bytes[place] = costs[row][col];
      if (bytes[place] !== costs[row][col]) throw invalid("board.costs", "costs must be whole numbers from 0 to 255");
    }
  }
  if (!blocked && bytes.includes(0)) {
    throw invalid("board.costs", "a cost of 0 may mean a wall or a square that costs nothing; give blocked to say which");
  }
  const [blockedMaskSha256, costsSha256] = await Promise.all([blockedMask, bytes].map(hashIfLarge));
  return { ...emptyBoard(rows, cols, ...layers), blockedMask, blockedMaskSha256, costs: bytes, costsSha256 };
}

/** A browser has `subtle` only on HTTPS and loopback. Elsewhere each call carries the map. */
async function hashIfLarge(content: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  return new Uint8Array(content.length > MOST_INLINE_BYTES && crypto.subtle ? await crypto.subtle.digest("SHA-256", content) : []);
}

/** Leaves out the bytes that the board also names by hash. */
export function byHash(board: Board): Board {
  const unlessHashed = (content: Uint8Array, hash: Uint8Array) => (hash.length ? new Uint8Array() : content);
  const blockedMask = unlessHashed(board.blockedMask, board.blockedMaskSha256);
  return { ...board, blockedMask, costs: unlessHashed(board.costs, board.costsSha256) };
}

export function int64(given: Integer): bigint {
  if (typeof given === "bigint" ? BigInt.asIntN(64, given) === given : Number.isSafeInteger(given)) return BigInt(given);
  throw invalid("", `${given} is no 64-bit integer, or is past 2^53 and no bigint`);
}
