// Squares go by their chess names, as on the command line: b3 is row 3, column 2. In a box, b3/2 is b3 on the second layer.

/** @typedef {{ row: number, col: number, layer: number }} Place */
/** A plane has one layer. @typedef {{ rows: number, cols: number, layers: number }} Size */
/** The wire has its numbers as strings. @typedef {{ row: string, col: string, layers: string[] }} WireSquare */

/** @param {number} col @returns {string} */
export const fileName = (col) =>
  col < 1 ? "" : fileName(Math.floor((col - 1) / 26)) + String.fromCharCode(97 + ((col - 1) % 26));

/** @param {Place} place */
export const nameOf = ({ row, col, layer }) => `${fileName(col)}${row}${layer > 1 ? `/${layer}` : ""}`;

/** @param {string} name @returns {Place} */
export function placeOf(name) {
  const [, letters = "", row, layer = 1] = /([a-z]+)(\d+)(?:\/(\d+))?/.exec(name) ?? [];
  const col = [...letters].reduce((col, letter) => 26 * col + letter.charCodeAt(0) - 96, 0);
  return { row: Number(row), col, layer: Number(layer) };
}

/** @param {Size} size */
const axes = ({ layers }) => (layers > 1 ? 3 : 2);

/** @param {string} name @param {Size} size */
export function coordinates(name, size) {
  const { row, col, layer } = placeOf(name);
  return [row, col, layer].slice(0, axes(size));
}

/** @param {(number | string)[]} numbers */
const fromCoordinates = ([row, col, layer = 1]) => nameOf({ row: Number(row), col: Number(col), layer: Number(layer) });

/** @param {string} name @param {Size} size */
export function toWire(name, size) {
  const [row, col, ...layers] = coordinates(name, size);
  return { row, col, layers };
}

/** @param {WireSquare} square */
export const fromWire = ({ row, col, layers }) => fromCoordinates([row, col, ...layers]);

/** @param {(number | string)[]} packed each square's coordinates in turn @param {Size} size */
export function unpacked(packed, size) {
  const each = axes(size);
  return Array.from({ length: packed.length / each }, (_, at) => fromCoordinates(packed.slice(each * at, each * (at + 1))));
}

/** @param {number} last */
export const upTo = (last) => Array.from({ length: last }, (_, at) => at + 1);

/** In board order. @param {Size} size */
export const allSquares = ({ rows, cols, layers }) =>
  upTo(rows).flatMap((row) => upTo(cols).flatMap((col) => upTo(layers).map((layer) => nameOf({ row, col, layer }))));

/** The squares on the way from one to the other, both included. Between layers there are none. @param {string} from @param {string} to */
export function between(from, to) {
  const [a, b] = [placeOf(from), placeOf(to)];
  if (a.layer !== b.layer) return [from, to];
  const steps = Math.max(Math.abs(b.row - a.row), Math.abs(b.col - a.col), 1);
  /** @param {"row" | "col"} axis @param {number} step */
  const along = (axis, step) => Math.round(a[axis] + ((b[axis] - a[axis]) * step) / steps);
  return Array.from({ length: steps + 1 }, (_, step) => nameOf({ ...a, row: along("row", step), col: along("col", step) }));
}
