// What the page asks about, and what the tools do to it.

import { nameOf, placeOf } from "./squares.js";

/**
 * Squares that a smaller board leaves out are kept, and come back with it.
 * @typedef {object} Puzzle
 * @property {number} rows
 * @property {number} cols
 * @property {number} layers 1 for a plane
 * @property {string} piece
 * @property {"path" | "open" | "closed"} mode a path, or a kind of tour
 * @property {string} start
 * @property {string} target empty for the far corner
 * @property {string} last of an open tour; empty for any
 * @property {Set<string>} blocked
 * @property {Map<string, number>} costs those other than 1
 * @property {number} path which of the shortest paths is shown, from 1
 * @property {number} seed which tour is shown, from 0
 * @property {boolean} count whether the tours are counted
 */
/** @typedef {"start" | "target" | "last" | "blocked" | "cost"} Tool */

export const LONGEST_SIDE = 40;
export const MOST_SQUARES = LONGEST_SIDE ** 2;
export const HIGHEST_COST = 255;
/** The server lists paths from the first, so a later one takes longer. */
export const LAST_PATH = 10_000;

/** @type {Record<Puzzle["mode"], Tool[]>} */
export const TOOLS = {
  path: ["start", "target", "blocked", "cost"],
  open: ["start", "last", "blocked"],
  closed: ["start", "blocked"],
};

/** @param {string} text @param {number} least @param {number} most */
export function wholeNumber(text, least, most) {
  const number = text.trim() === "" ? NaN : Number(text);
  return Number.isInteger(number) && number >= least && number <= most ? number : undefined;
}

/** @param {import("./squares.js").Size} size */
export const squaresOn = ({ rows, cols, layers }) => rows * cols * layers;

/** The part of a puzzle that is on its board. Ends that are off it move to the edge. @param {Puzzle} puzzle @returns {Puzzle} */
export function onBoard(puzzle) {
  const { rows, cols } = puzzle;
  const layers = Math.min(puzzle.layers, Math.floor(MOST_SQUARES / (rows * cols)));
  /** @param {string} square */
  const nearest = (square) => {
    const { row, col, layer } = placeOf(square);
    return nameOf({ row: Math.min(row, rows), col: Math.min(col, cols), layer: Math.min(layer, layers) });
  };
  const start = nearest(puzzle.start);
  return {
    ...puzzle,
    layers,
    start,
    target: puzzle.target ? nearest(puzzle.target) : nameOf({ row: rows, col: cols, layer: layers }),
    last: puzzle.mode === "open" && puzzle.last && !puzzle.blocked.has(nearest(puzzle.last)) ? nearest(puzzle.last) : "",
    blocked: new Set([...puzzle.blocked].filter((square) => square === nearest(square) && square !== start)),
    costs: new Map([...puzzle.costs].filter(([square]) => puzzle.mode === "path" && square === nearest(square))),
  };
}

/** The knight's counts on larger boards run into the server's limit on time. @param {Puzzle} board */
export function canCount(board) {
  const [width, free] = [Math.min(board.rows, board.cols), squaresOn(board) - board.blocked.size];
  return board.layers > 1 ? free <= 30 : width <= 5 || free <= (width === 6 ? 72 : 49);
}

/**
 * The changes from using a tool on the squares of one stroke. A stroke that starts on what it would
 * paint erases.
 * @param {Puzzle} puzzle @param {Tool} tool @param {string[]} stroke @param {number} cost @returns {Partial<Puzzle>}
 */
export function used(puzzle, tool, stroke, cost) {
  const shown = onBoard(puzzle);
  const blocked = new Set(puzzle.blocked);
  if (tool === "cost") {
    const costs = new Map(puzzle.costs);
    const erases = cost === 1 || costs.get(stroke[0]) === cost;
    stroke.forEach((square) => (erases ? costs.delete(square) : costs.set(square, cost)));
    return { costs };
  }
  if (tool === "blocked") {
    const erases = shown.blocked.has(stroke[0]);
    stroke.forEach((square) => (erases || square === shown.start ? blocked.delete(square) : blocked.add(square)));
    return { blocked };
  }
  const square = stroke[stroke.length - 1];
  blocked.delete(square);
  return { blocked, [tool]: tool === "last" && square === shown.last ? "" : square };
}
