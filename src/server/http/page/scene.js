// What there is to show and say, given a puzzle and the answers so far.

import { numbersIn, retold } from "./connect.js";
import { LAST_PATH, canCount, squaresOn } from "./puzzle.js";
import { allSquares, fromWire, unpacked } from "./squares.js";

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

/** @param {Puzzle} puzzle */
const fromTo = ({ start, last }) => `from ${start}${last && ` to ${last}`}`;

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
    route: paths[number - 1].path.map(fromWire),
    paths: last > 1 ? { number, last, text } : undefined,
  };
}

/** @param {Puzzle} puzzle @param {Answers} answers @returns {Scene} */
function costScene(puzzle, answers) {
  const reach = answers.whole("reach");
  const costs = reach?.flatMap((part) => part.costs) ?? [];
  const squares = unpacked(reach?.flatMap((part) => part.squares) ?? [], puzzle);
  const numbers = new Map(squares.map((square, at) => [square, Number(costs[at])]));
  /** @type {Scene} */
  const scene = { answer: "", failure: answers.failure("reach", "route"), numbers, meaning: "total cost", route: [] };
  const route = answers.whole("route")?.[0].routes[0];
  if (!route || !reach) return scene;
  if (route.moves === "-1") return { ...scene, answer: unreachable(puzzle) };
  const answer = `The cheapest route costs ${BigInt(route.cost).toLocaleString("en")}, in ${counted(route.moves, "move")}.`;
  return { ...scene, answer, route: [puzzle.start, ...unpacked(route.squares, puzzle)] };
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
    const what = verdict === "TOUR_VERDICT_IMPOSSIBLE" ? `No ${kind} ${isClosed ? `through ${puzzle.start}` : fromTo(puzzle)}` : "Undecided";
    return { ...scene, answer: `${what}: ${retold(sentence) ?? reason}.` };
  }
  const route = answers.tour(puzzle);
  const isAll = route.length === squaresOn(puzzle) - puzzle.blocked.size;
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

/** @param {Answers} answers */
export function returnTime(answers) {
  const [walk, failure] = [answers.whole("walk")?.[0], answers.failure("walk")];
  if (!walk) return failure ? `No return time: ${failure.message}.` : "";
  if (!walk.exact) return "The piece has no move from the start.";
  const mean = walk.exact.includes("/") ? `${walk.exact} ≈ ${walk.meanMoves.toFixed(2)}` : BigInt(walk.exact).toLocaleString("en");
  return `A random walk is back at the start after ${mean} moves, on average.`;
}

/** @param {Answers} answers */
export function farthestPair(answers) {
  const { moves = "0", start, target } = answers.whole("diameter")?.[0] ?? {};
  if (!start || !target || moves === "0") return undefined;
  const ends = { start: fromWire(start), target: fromWire(target) };
  return { ends, text: `Farthest pair: ${ends.start} to ${ends.target}, ${counted(moves, "move")}` };
}

/** @param {Puzzle} puzzle on its board @param {Answers} answers @returns {{ text: string, progress?: number }} */
export function tourCount(puzzle, answers) {
  if (!canCount(puzzle)) return { text: "Tours are counted on boards up to 5x40, 6x12 or 7x7, and in boxes of up to 30 squares." };
  if (!puzzle.count || answers.failure("tour")) return { text: "" };
  const isPart = answers.get("walled") !== undefined;
  const [edges, edgesLeft] = /** @type {const} */ (["walk", "walled"]).map((topic) => answers.whole(topic)?.[0].edges);
  if (answers.failure("walled")?.code === "invalid_argument" || (edges && edgesLeft && edges !== edgesLeft)) {
    return { text: "No count: this piece needs the squares that are out of reach to pass over." };
  }
  const failure = answers.failure("count", "walk", "walled");
  if (failure) return { text: `No count: ${failure.message}.` };
  const { tours = "", progress = 0 } = answers.get("count")?.replies.at(-1) ?? {};
  if (!tours || (isPart && !(edges && edgesLeft))) return { text: "Counting…", progress };
  const all = puzzle.mode === "closed" ? counted(tours, "closed tour") : `${counted(tours, "tour")} ${fromTo(puzzle)}`;
  return { text: `Over every ${isPart ? "square within reach" : "free square"}: ${all}.` };
}
