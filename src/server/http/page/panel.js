// Draws the controls, and the answers in words.

import { element, input, show, write } from "./dom.js";
import { HIGHEST_COST, LONGEST_SIDE, MOST_SQUARES, TOOLS, canCount, wholeNumber } from "./puzzle.js";
import { asSentence, farthestPair, returnTime, tourCount } from "./scene.js";

/** @typedef {import("./puzzle.js").Puzzle} Puzzle */
/**
 * All that the page is drawn from, beside the answers. The puzzle is also in the address.
 * @typedef {object} State
 * @property {Puzzle} puzzle
 * @property {Partial<Puzzle>} stroke what a stroke that is under way would change
 * @property {import("./puzzle.js").Tool} tool
 * @property {string} cost as typed
 * @property {{ rows?: string, cols?: string, layers?: string, piece?: string }} typed what may not be fit for the puzzle yet
 * @property {string} focused
 * @property {string} pointed
 * @property {string} notice
 * @property {string} token
 */

/** What asking again would not change. */
const LASTING = ["invalid_argument", "resource_exhausted"];

export const SIDES = /** @type {const} */ (["rows", "cols", "layers"]);
const SIDE_NAMES = { rows: "Rows", cols: "Columns", layers: "Layers" };

/** A tool that the mode has no use for gives way to the start's. @param {State} state */
export const toolOf = ({ puzzle, tool }) => (TOOLS[puzzle.mode].includes(tool) ? tool : "start");

/** Leaves the caret alone. @param {string} id @param {string} text */
function fill(id, text) {
  if (input(id).value !== text) input(id).value = text;
}

/** @param {State} state */
export function drawControls(state) {
  const { puzzle, typed } = state;
  const problems = SIDES.map((id) => {
    const text = typed[id] ?? `${puzzle[id]}`;
    const isValid = wholeNumber(text, 1, LONGEST_SIDE) !== undefined;
    fill(id, text);
    Object.assign(input(id), { min: 1, max: LONGEST_SIDE, ariaInvalid: `${!isValid}` });
    return isValid ? "" : `${SIDE_NAMES[id]} run from 1 to ${LONGEST_SIDE}.`;
  });
  write("size-problem", problems.find(Boolean) ?? "");

  const names = [...element("piece").querySelectorAll("option")].map((option) => option.value);
  const isNamed = typed.piece === undefined && names.includes(puzzle.piece);
  fill("piece", isNamed ? puzzle.piece : "");
  fill("own-piece", typed.piece ?? puzzle.piece);
  show("own-piece-field", !isNamed);

  for (const radio of element("modes").querySelectorAll("input")) radio.checked = radio.value === puzzle.mode;
  for (const radio of element("tools").querySelectorAll("input")) {
    radio.checked = radio.value === toolOf(state);
    radio.parentElement?.toggleAttribute("hidden", !TOOLS[puzzle.mode].some((tool) => tool === radio.value));
  }
  element("grid").classList.toggle("paints", ["blocked", "cost"].includes(toolOf(state)));
  show("cost-field", toolOf(state) === "cost");
  fill("cost", state.cost);
  input("cost").ariaInvalid = `${wholeNumber(state.cost, 0, HIGHEST_COST) === undefined}`;
  show("clear", puzzle.blocked.size + puzzle.costs.size > 0);
}

/** Where the board that is shown is not the puzzle that was given. @param {Puzzle} puzzle @param {Puzzle} shown the same on its board */
function differences(puzzle, shown) {
  const ends = /** @type {const} */ (["start", puzzle.mode === "path" ? "target" : "last"]);
  const moved = ends.filter((end) => puzzle[end] && shown[end] && puzzle[end] !== shown[end]);
  const most = MOST_SQUARES.toLocaleString("en");
  return [
    shown.layers < puzzle.layers && `The page shows up to ${most} squares, so this board has ${shown.layers} of its ${puzzle.layers} layers.`,
    ...moved.map((end) => `${puzzle[end]} is off this board, so ${shown[end]} stands in for it.`),
    puzzle.mode === "open" && puzzle.last && !shown.last && `The last square, ${puzzle.last}, is blocked, so the tour may end anywhere.`,
  ];
}

/**
 * @param {State} state
 * @param {Puzzle} shown its puzzle on the board
 * @param {import("./scene.js").Scene} scene
 * @param {import("./answers.js").Answers} answers
 */
export function drawAnswers(state, shown, { answer, failure, route, paths, isClosed }, answers) {
  const isTour = shown.mode !== "path";
  const isWaiting = !answer && !failure;
  write("notice", [state.notice, ...differences({ ...state.puzzle, ...state.stroke }, shown)].filter(Boolean).join(" "));
  write("answer", isWaiting ? (isTour ? "Looking for a tour…" : "Waiting for the server…") : answer);
  element("answer").classList.toggle("waiting", isWaiting);
  element("grid").ariaBusy = `${isWaiting}`;

  write("problem", failure ? asSentence(failure.message) : "");
  const code = (failure ?? answers.failure("count", "walk", "walled"))?.code;
  show("retry", code && !LASTING.includes(code));
  write("retry", answers.needsToken ? "Enter a token" : "Try again");

  // While the next paths are on their way, the buttons stay, and keep the focus.
  show("stepper", paths || (isWaiting && element("stepper").contains(document.activeElement)));
  write("path-number", paths?.text ?? "");
  element("previous").ariaDisabled = `${!paths || paths.number === 1}`;
  element("next").ariaDisabled = `${!paths || paths.number === paths.last}`;
  element("squares").ariaLive = isTour ? "off" : "polite";
  write("squares", [...route, ...(isClosed ? [route[0]] : [])].join(" "));
  write("return-time", answer && !isTour ? returnTime(answers) : "");
  const farthest = farthestPair(answers);
  show("farthest", farthest && !failure && (answer || document.activeElement === element("farthest")));
  write("farthest", farthest?.text ?? "");
  const isUndecided = answers.whole("tour")?.[0].verdict === "TOUR_VERDICT_UNDECIDED";
  show("another", isTour && (route.length > 0 || isUndecided || (isWaiting && document.activeElement === element("another"))));

  const { text, progress } = tourCount(shown, answers);
  show("counting", isTour);
  show("count", canCount(shown));
  write("count", !shown.count ? "Count the tours" : progress === undefined ? "Hide the count" : "Stop counting");
  write("tours", text);
  show("progress", progress !== undefined);
  element("progress").setAttribute("value", `${progress ?? 0}`);
}
