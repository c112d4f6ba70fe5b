// Draws the controls, and the answers in words.

import { element, input, show, write } from "./dom.js";
import { HIGHEST_COST, LONGEST_SIDE, TOOLS, canCount, wholeNumber } from "./puzzle.js";
import { asSentence, returnTime, tourCount } from "./scene.js";

/** @typedef {import("./puzzle.js").Puzzle} Puzzle */
/**
 * All that the page is drawn from, beside the answers. The puzzle is also in the address.
 * @typedef {object} State
 * @property {Puzzle} puzzle
 * @property {Partial<Puzzle>} stroke what a stroke that is under way would change
 * @property {import("./puzzle.js").Tool} tool
 * @property {string} cost as typed
 * @property {{ rows?: string, cols?: string, piece?: string }} typed what may not be fit for the puzzle yet
 * @property {string} focused
 * @property {string} pointed
 * @property {string} notice
 * @property {string} token
 */

/** What asking again would not change. */
const LASTING = ["invalid_argument", "resource_exhausted"];

/** A tool that the mode has no use for gives way to the start's. @param {State} state */
export const toolOf = ({ puzzle, tool }) => (TOOLS[puzzle.mode].includes(tool) ? tool : "start");

/** Leaves the caret alone. @param {string} id @param {string} text */
function fill(id, text) {
  if (input(id).value !== text) input(id).value = text;
}

/** @param {State} state */
export function drawControls(state) {
  const { puzzle, typed } = state;
  const problems = /** @type {const} */ (["rows", "cols"]).map((id) => {
    const text = typed[id] ?? `${puzzle[id]}`;
    const isValid = wholeNumber(text, 1, LONGEST_SIDE) !== undefined;
    fill(id, text);
    Object.assign(input(id), { min: 1, max: LONGEST_SIDE, ariaInvalid: `${!isValid}` });
    return isValid ? "" : `${id === "rows" ? "Rows" : "Columns"} run from 1 to ${LONGEST_SIDE}.`;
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

/** @param {Puzzle} puzzle @param {Puzzle} shown the same on its board */
function movedEnds(puzzle, shown) {
  const ends = /** @type {const} */ (["start", puzzle.mode === "path" ? "target" : "last"]);
  const moved = ends.filter((end) => puzzle[end] && shown[end] && puzzle[end] !== shown[end]);
  return moved.map((end) => `${puzzle[end]} is off this board, so ${shown[end]} stands in for it.`);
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
  write("notice", [state.notice, ...movedEnds({ ...state.puzzle, ...state.stroke }, shown)].join(" ").trim());
  write("answer", isWaiting ? (isTour ? "Looking for a tour…" : "Waiting for the server…") : answer);
  element("answer").classList.toggle("waiting", isWaiting);
  element("grid").ariaBusy = `${isWaiting}`;

  const needsToken = failure?.code === "unauthenticated";
  write("problem", needsToken ? "There is no answer without a token." : failure ? asSentence(failure.message) : "");
  const code = (failure ?? answers.failure("count"))?.code;
  show("retry", code && !LASTING.includes(code));
  write("retry", needsToken ? "Enter a token" : "Try again");

  // While the next paths are on their way, the buttons stay, and keep the focus.
  show("stepper", paths || (isWaiting && element("stepper").contains(document.activeElement)));
  write("path-number", paths?.text ?? "");
  element("previous").ariaDisabled = `${!paths || paths.number === 1}`;
  element("next").ariaDisabled = `${!paths || paths.number === paths.last}`;
  element("squares").ariaLive = isTour ? "off" : "polite";
  write("squares", [...route, ...(isClosed ? [route[0]] : [])].join(" "));
  write("return-time", returnTime(answers));

  const { text, progress } = tourCount(shown, answers);
  show("counting", isTour);
  show("count", canCount(shown));
  write("count", !shown.count ? "Count the tours" : progress === undefined ? "Hide the count" : "Stop counting");
  write("tours", text);
  show("progress", progress !== undefined);
  element("progress").setAttribute("value", `${progress ?? 0}`);
}
