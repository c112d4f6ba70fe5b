// Squares go by their chess names, as on the command line: b3 is row 3, column 2.

/** @typedef {{ row: number, col: number }} Place */

/** @param {number} col @returns {string} */
export const fileName = (col) =>
  col < 1 ? "" : fileName(Math.floor((col - 1) / 26)) + String.fromCharCode(97 + ((col - 1) % 26));

/** The wire has its numbers as strings. @param {{ row: number | string, col: number | string }} place */
export const nameOf = ({ row, col }) => `${fileName(Number(col))}${row}`;

/** @param {string} name @returns {Place} */
export function placeOf(name) {
  const letters = [...name.replace(/\d+/, "")];
  const col = letters.reduce((col, letter) => 26 * col + letter.charCodeAt(0) - 96, 0);
  return { row: Number(name.slice(letters.length)), col };
}

/** @param {(number | string)[]} packed rows and columns in turn */
export const unpacked = (packed) =>
  Array.from({ length: packed.length / 2 }, (_, at) => nameOf({ row: packed[2 * at], col: packed[2 * at + 1] }));

/** In board order. @param {{ rows: number, cols: number }} size */
export const allSquares = ({ rows, cols }) =>
  Array.from({ length: rows * cols }, (_, at) => nameOf({ row: Math.floor(at / cols) + 1, col: (at % cols) + 1 }));

/** The squares on the way from one to the other, both included. @param {string} from @param {string} to */
export function between(from, to) {
  const [a, b] = [placeOf(from), placeOf(to)];
  const steps = Math.max(Math.abs(b.row - a.row), Math.abs(b.col - a.col), 1);
  /** @param {"row" | "col"} axis @param {number} step */
  const along = (axis, step) => Math.round(a[axis] + ((b[axis] - a[axis]) * step) / steps);
  return Array.from({ length: steps + 1 }, (_, step) => nameOf({ row: along("row", step), col: along("col", step) }));
}
