// What there is to show and say, given a puzzle and the answers so far.

import { numbersIn } from "./connect.js";
import { LAST_PATH, canCount } from "./puzzle.js";
import { allSquares, nameOf, unpacked } from "./squares.js";

/** @typedef {import("./puzzle.js").Puzzle} Puzzle */
/** @typedef {import("./answers.js").Answers} Answers */
/**
 * @typedef {object} Scene
 * @property {string} answer empty until it is known
 * @property {import("./connect.js").Failure} [failure]
 * @property {Map<string, number>} numbers
 * @property {"distance" | "total cost" | "step"} meaning of the numbers
 * @property {[number, number]} [range] of the numbers, where some are still to be shown
 * @property {string[]} route
 * @property {number} [drawn] how many of its squares, where that is not yet all
 * @property {boolean} [isClosed]
 * @property {{ number: number, last: number, text: string }} [paths] where there are several to step through
 */

const MILLISECONDS = { step: 100, tour: 8000 };

/** @param {string | number} count @param {string} noun */
const counted = (count, noun) => `${BigInt(count).toLocaleString("en")} ${noun}${`${count}` === "1" ? "" : "s"}`;

/** @param {Puzzle} puzzle */
const unreachable = ({ blocked, target }) =>
  blocked.has(target) ? `The target, ${target}, is blocked.` : "The target can't be reached.";

/** @param {Puzzle} puzzle @param {Answers} answers @returns {Scene} */
function pathScene(puzzle, answers) {
  const squares = allSquares(puzzle);
  const field = answers.whole("field")?.flatMap((part) => numbersIn(part.rawMoves)) ?? [];
  const numbers = new Map(field.flatMap((moves, at) => (moves < 0 ? [] : [[squares[at], moves]])));
  const failure = answers.failure("field", "shortest", "paths");
  /** @type {Scene} */
  const scene = { answer: "", failure, numbers, meaning: "distance", route: [] };
  const [shortest, paths] = [answers.whole("shortest")?.[0], answers.whole("paths")];
  if (!shortest || !paths || field.length === 0) return scene;
  if (shortest.moves === "-1") return { ...scene, answer: unreachable(puzzle) };
  const [number, total] = [Math.min(puzzle.path, paths.length), BigInt(shortest.numberOfPaths)];
  const last = Math.min(Number(total), LAST_PATH);
  const text = `Path ${number.toLocaleString("en")} of ${total > last ? "the first " : ""}${last.toLocaleString("en")}`;
  return {
    ...scene,
    answer: `${counted(shortest.moves, "move")}, by ${counted(shortest.numberOfPaths, "shortest path")}.`,
    route: paths[number - 1].path.map(nameOf),
    paths: last > 1 ? { number, last, text } : undefined,
  };
}

/** @param {Puzzle} puzzle @param {Answers} answers @returns {Scene} */
function costScene(puzzle, answers) {
  const reach = answers.whole("reach");
  const costs = reach?.flatMap((part) => part.costs) ?? [];
  const squares = unpacked(reach?.flatMap((part) => part.squares) ?? []);
  const numbers = new Map(squares.map((square, at) => [square, Number(costs[at])]));
  /** @type {Scene} */
  const scene = { answer: "", failure: answers.failure("reach", "route"), numbers, meaning: "total cost", route: [] };
  const route = answers.whole("route")?.[0].routes[0];
  if (!route || !reach) return scene;
  if (route.moves === "-1") return { ...scene, answer: unreachable(puzzle) };
  const answer = `The cheapest route costs ${route.cost}, in ${counted(route.moves, "move")}.`;
  return { ...scene, answer, route: [puzzle.start, ...unpacked(route.squares)] };
}

/** @param {Puzzle} puzzle @param {Answers} answers @param {number} now @returns {Scene} */
function tourScene(puzzle, answers, now) {
  /** @type {Scene} */
  const scene = { answer: "", failure: answers.failure("tour"), numbers: new Map(), meaning: "step", route: [] };
  const parts = answers.whole("tour");
  if (!parts) return scene;
  const [{ verdict, reason, sentence }] = parts;
  const isClosed = puzzle.mode === "closed";
  const kind = isClosed ? "closed tour" : "tour";
  if (verdict !== "TOUR_VERDICT_FOUND") {
    const why = sentence?.parts.map(({ words, square }) => (square ? nameOf(square) : words)).join("") ?? reason;
    return { ...scene, answer: `${verdict === "TOUR_VERDICT_IMPOSSIBLE" ? `No ${kind}` : "Undecided"}: ${why}.` };
  }
  const route = unpacked(parts.flatMap((part) => numbersIn(part.rawSquares)));
  const isAll = route.length === puzzle.rows * puzzle.cols - puzzle.blocked.size;
  const duration = Math.min(MILLISECONDS.step * route.length, MILLISECONDS.tour);
  const drawn = 1 + Math.floor((route.length * (now - (answers.get("tour")?.endedAt ?? 0))) / duration);
  return {
    ...scene,
    answer: `A ${kind} of ${counted(route.length, "square")}${isAll ? "" : ", which is all within reach"}.`,
    numbers: new Map(route.slice(0, drawn).map((square, at) => [square, at + 1])),
    range: [1, route.length],
    route,
    drawn: drawn < route.length ? drawn : undefined,
    isClosed,
  };
}

/** @param {Puzzle} puzzle on its board @param {Answers} answers @param {number} now how far a tour has come */
export function sceneOf(puzzle, answers, now) {
  if (puzzle.mode !== "path") return tourScene(puzzle, answers, now);
  return (puzzle.costs.size > 0 ? costScene : pathScene)(puzzle, answers);
}

/** @param {string} text */
export const asSentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** A piece that can't undo its moves has no such time. @param {Answers} answers */
export function returnTime(answers) {
  const walk = answers.whole("walk")?.[0];
  if (!walk) return "";
  if (!walk.exact) return "The piece has no move from the start.";
  const mean = walk.exact.includes("/") ? `${walk.exact} ≈ ${walk.meanMoves.toFixed(2)}` : walk.exact;
  return `A random walk is back at the start after ${mean} moves, on average.`;
}

/** @param {Puzzle} puzzle on its board @param {Answers} answers @returns {{ text: string, progress?: number }} */
export function tourCount(puzzle, answers) {
  const count = answers.get("count");
  if (!canCount(puzzle)) return { text: "Tours are counted on boards up to 5x40, 6x12 or 7x7." };
  if (!count) return { text: "" };
  if (count.failure) return { text: `No count: ${count.failure.message}.` };
  const { tours = "", progress = 0 } = count.replies.at(-1) ?? {};
  if (!tours) return { text: "Counting…", progress };
  const ends = `from ${puzzle.start}${puzzle.last && ` to ${puzzle.last}`}`;
  const all = puzzle.mode === "closed" ? counted(tours, "closed tour") : `${counted(tours, "tour")} ${ends}`;
  return { text: `Over every free square: ${all}.` };
}
