// One state, tied to the address. Every event changes it, and the page is drawn from it and its answers.

import { readAddress, writeAddress } from "./address.js";
import { Answers } from "./answers.js";
import { drawBoard, keepingFocus } from "./board.js";
import { element } from "./dom.js";
import { watchBoard } from "./gestures.js";
import { SIDES, drawAnswers, drawControls, toolOf } from "./panel.js";
import { HIGHEST_COST, LONGEST_SIDE, TOOLS, onBoard, used, wholeNumber } from "./puzzle.js";
import { farthestPair, sceneOf } from "./scene.js";
import { askForToken, watchToken } from "./token.js";

/** @typedef {import("./puzzle.js").Puzzle} Puzzle */
/** @typedef {import("./panel.js").State} State */

/** Milliseconds that drawing waits for quick answers, so that the board does not blink. */
const GRACE = 100;

const fromAddress = () => ({ ...readAddress(location.hash.slice(1) || location.search), typed: {}, stroke: {} });

/** @type {State} */
let state = { ...fromAddress(), tool: "target", cost: "5", ...history.state, focused: "", pointed: "", token: "" };
const answers = new Answers(drawSoon);
/** The field that made the newest entry of the history, and the puzzle before that. More typing in it makes no other. */
let typing = { field: "", before: state.puzzle };
/** When the oldest change that is not drawn yet was made. @type {number | undefined} */
let undrawnSince;
/** The token that a person was last asked to replace. @type {string | undefined} */
let refused;

/** A stroke is only drawn until it ends, and not asked about. */
function scene() {
  const now = matchMedia("(prefers-reduced-motion)").matches ? Infinity : performance.now();
  return sceneOf(onBoard(state.puzzle), answers, now);
}

function draw() {
  const [puzzle, current] = [onBoard({ ...state.puzzle, ...state.stroke }), scene()];
  // A shorter answer must not pull a scrolled page, and the board with it, back.
  document.documentElement.style.minHeight = scrollY > 0 ? `${scrollY + innerHeight}px` : "";
  drawBoard(puzzle, current, { ...state, showsCosts: toolOf(state) === "cost" });
  keepingFocus(() => drawAnswers(state, puzzle, current, answers));
  if (current.drawn !== undefined) drawSoon();
  if (answers.needsToken && !answers.isWaiting && refused !== state.token) {
    refused = state.token;
    askForToken(state.token !== "");
  }
}

function drawSoon() {
  if (undrawnSince !== undefined) return;
  undrawnSince = performance.now();
  requestAnimationFrame(function frame() {
    const { answer, failure } = scene();
    if (!answer && !failure && performance.now() < (undrawnSince ?? 0) + GRACE) {
      requestAnimationFrame(frame);
      return;
    }
    undrawnSince = undefined;
    draw();
  });
}

/** @param {Partial<State>} changes */
function update(changes) {
  const before = state.puzzle;
  state = { ...state, ...changes };
  // The history keeps the tool for a person who leaves the page and comes back.
  const { tool, cost } = state;
  if (history.state?.tool !== tool || history.state?.cost !== cost) history.replaceState({ tool, cost }, "");
  answers.ask(onBoard(state.puzzle), state.token);
  keepingFocus(() => drawControls(state));
  // The next click must find the squares where they will be.
  if (SIDES.some((side) => before[side] !== state.puzzle[side]) || before.mode !== state.puzzle.mode) draw();
  drawSoon();
}

/** Changes the puzzle, as a step that Back undoes. @param {Partial<Puzzle>} changes @param {string} field */
function edit(changes, field = "") {
  const changed = { ...state.puzzle, ...changes };
  const isSame = writeAddress(changed) === writeAddress(state.puzzle);
  const puzzle = isSame ? changed : { ...changed, path: changes.path ?? 1 };
  if (!isSame) {
    const goesOn = field !== "" && field === typing.field;
    history[goesOn ? "replaceState" : "pushState"](history.state, "", `#${writeAddress(puzzle)}`);
    if (!goesOn) typing = { field, before: state.puzzle };
  }
  answers.dropFailures();
  update({ puzzle, stroke: {}, notice: "" });
}

/** @param {string[]} stroke @param {import("./puzzle.js").Tool} tool */
function effect(stroke, tool) {
  const cost = wholeNumber(state.cost, 0, HIGHEST_COST);
  if (tool === "cost" && cost === undefined) return { notice: `A cost runs from 0 to ${HIGHEST_COST}.`, changes: {} };
  const isOnStart = tool === "blocked" && stroke.length === 1 && stroke[0] === onBoard(state.puzzle).start;
  return { notice: isOnStart ? "The start can't be blocked." : "", changes: used(state.puzzle, tool, stroke, cost ?? 1) };
}

watchBoard({
  point: (pointed) => pointed === state.pointed || update({ pointed }),
  focus: (focused) => update({ focused, pointed: focused }),
  drag: (stroke) => update({ stroke: stroke.length > 0 ? effect(stroke, toolOf(state)).changes : {} }),
  finish(stroke, tools = [toolOf(state)]) {
    const tool = tools.find((tool) => TOOLS[state.puzzle.mode].includes(tool));
    if (!tool) return;
    const { changes, notice } = effect(stroke, tool);
    edit(changes);
    update({ notice });
  },
});

/** @param {string} id @param {string} type @param {(value: string) => void} handle */
const on = (id, type, handle) =>
  element(id).addEventListener(type, ({ target }) => handle(/** @type {HTMLInputElement} */ (target).value));

for (const id of SIDES) {
  on(id, "input", (text) => {
    update({ typed: { ...state.typed, [id]: text } });
    // The 10 on the way to 1000 was never meant.
    const before = typing.field === id ? typing.before : state.puzzle;
    edit({ [id]: wholeNumber(text, 1, LONGEST_SIDE) ?? before[id] }, id);
  });
  on(id, "blur", () => (typing.field = ""));
}
on("piece", "change", (piece) => {
  update({ typed: { ...state.typed, piece: piece ? undefined : state.puzzle.piece } });
  if (piece) edit({ piece });
});
on("own-piece", "input", (piece) => update({ typed: { ...state.typed, piece } }));
on("own-piece", "change", (piece) => edit({ piece: piece.trim() || "knight" }));
on("modes", "change", (mode) => edit({ mode: /** @type {Puzzle["mode"]} */ (mode) }));
on("tools", "change", (tool) => update({ tool: /** @type {State["tool"]} */ (tool) }));
on("cost", "input", (cost) => update({ cost }));
on("count", "click", () => edit({ count: !state.puzzle.count }));
on("another", "click", () => edit({ seed: state.puzzle.seed + 1 }));
on("farthest", "click", () => {
  // An obstacle under the old start would come back, and change the distances.
  const blocked = new Set(state.puzzle.blocked);
  blocked.delete(onBoard(state.puzzle).start);
  edit({ ...farthestPair(answers)?.ends, blocked });
});
on("clear", "click", () => edit({ blocked: new Set(), costs: new Map() }));
for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
  on(id, "click", () => {
    const { number = 0, last = 0 } = scene().paths ?? {};
    if (number + step >= 1 && number + step <= last) edit({ path: number + step }, "path");
  });
}
on("retry", "click", () => {
  if (answers.needsToken) return askForToken(state.token !== "");
  answers.dropFailures();
  update({});
});
watchToken((token) => {
  refused = undefined;
  answers.dropFailures();
  update({ token });
});
addEventListener("popstate", () => {
  typing.field = "";
  answers.dropFailures();
  update(fromAddress());
});
addEventListener("resize", drawSoon);
update({});
draw();
