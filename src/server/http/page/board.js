// Draws the board, its key and the readout of one square.

import { element, show, write } from "./dom.js";
import { GRADIENT, shade } from "./shades.js";
import { fileName, nameOf, placeOf } from "./squares.js";

/** @typedef {import("./puzzle.js").Puzzle} Puzzle */
/** @typedef {import("./scene.js").Scene} Scene */

const MEANINGS = {
  distance: "Numbers are the fewest moves from the start.",
  "total cost": "Numbers are the least cost from the start.",
  step: "Numbers are the steps of the tour.",
  cost: "Numbers are what it costs to land on a square. The others cost 1.",
};

/** Each square's cell, and what was last drawn in it. @type {Map<string, { cell: HTMLElement, look: string }>} */
const cells = new Map();

/** @param {string} square */
export const cellOf = (square) => cells.get(square)?.cell;

/** Moves the focus to the board if drawing hides the button that has it. @param {() => void} draw */
export function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  const tabStop = element("grid").querySelector("[tabindex='0']");
  if (focused?.closest("[hidden]") && tabStop instanceof HTMLElement) tabStop.focus({ preventScroll: true });
}

/** @param {string} tag @param {object} properties @param {(Node | string)[]} children */
function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Keeps the cells, and so the focus, unless the size has changed. Returns whether the focus was lost. @param {Puzzle} puzzle */
function layOut({ rows, cols }) {
  const viewBox = `0.5 0.5 ${cols} ${rows}`;
  if (element("route").getAttribute("viewBox") === viewBox) return false;
  const hadFocus = element("grid").contains(document.activeElement);
  element("route").setAttribute("viewBox", viewBox);
  element("window").style.setProperty("--rows", `${rows}`);
  element("window").style.setProperty("--cols", `${cols}`);
  const ranks = Array.from({ length: rows }, (_, line) => rows - line);
  const files = Array.from({ length: cols }, (_, at) => at + 1);
  cells.clear();
  /** @param {string} square */
  const newCell = (square) => {
    const cell = make("div", { role: "gridcell" }, make("span", {}));
    cell.dataset.square = square;
    cells.set(square, { cell, look: "" });
    return cell;
  };
  const lines = ranks.map((row) => make("div", { role: "row" }, ...files.map((col) => newCell(nameOf({ row, col })))));
  element("grid").replaceChildren(...lines);
  element("row-labels").replaceChildren(...ranks.map((row) => make("span", {}, `${row}`)));
  element("col-labels").replaceChildren(...files.map((col) => make("span", {}, fileName(col))));
  return hadFocus;
}

/** What the board was last scrolled for. */
let lastView = "";

/** Scrolls the board, and not the page, to a square that is out of sight. @param {string} square */
function reveal(square) {
  const [frame, cell] = [element("window"), /** @type {HTMLElement} */ (cellOf(square))];
  const [left, top] = [cell.offsetLeft - frame.scrollLeft, cell.offsetTop - frame.scrollTop];
  if (left < 0 || top < -cell.offsetHeight || left > frame.clientWidth || top > frame.clientHeight - element("col-labels").offsetHeight) {
    frame.scrollTo(cell.offsetLeft - frame.clientWidth / 2, cell.offsetTop - frame.clientHeight / 2);
  }
}

/** @param {Puzzle} puzzle */
const endOf = ({ mode, target, last }) => (mode === "path" ? { end: target, name: "target" } : { end: last, name: "last square" });

/** @param {string} square @param {Puzzle} puzzle @param {Scene} scene */
function facts(square, puzzle, { numbers, meaning, answer }) {
  const { end, name } = endOf(puzzle);
  const isOutOfReach = answer && meaning !== "step" && !numbers.has(square) && !puzzle.blocked.has(square);
  return [
    square === puzzle.start && "start",
    square === end && name,
    puzzle.blocked.has(square) && "blocked",
    puzzle.costs.has(square) && `costs ${puzzle.costs.get(square)}`,
    numbers.has(square) && `${meaning} ${numbers.get(square)}`,
    isOutOfReach && "out of reach",
  ].filter(Boolean);
}

/** @param {Puzzle} puzzle @param {Scene} scene */
function drawRoute({ rows }, { route, drawn, isClosed }) {
  const points = route.slice(0, drawn).map(placeOf).map(({ row, col }) => [col, rows + 1 - row]);
  const [line, closing] = element("route").children;
  line.setAttribute("points", points.join(" "));
  const ends = isClosed && drawn === undefined ? [...points[points.length - 1], ...points[0]] : [0, 0, 0, 0];
  ["x1", "y1", "x2", "y2"].forEach((name, at) => closing.setAttribute(name, `${ends[at]}`));
}

/**
 * @param {Puzzle} puzzle on its board
 * @param {Scene} scene
 * @param {{ showsCosts: boolean, focused: string, pointed: string }} view
 */
export function drawBoard(puzzle, scene, { showsCosts, focused, pointed }) {
  const lostFocus = layOut(puzzle);
  const numbers = showsCosts ? puzzle.costs : scene.numbers;
  const [least, most] = scene.range ?? [0, Math.max(0, ...numbers.values())];
  // Three letters fit the least square. Its size must not wait for an answer, or it would change under the pointer.
  const isTour = puzzle.mode !== "path";
  const digits = isTour && puzzle.rows * puzzle.cols > 999 ? 4 : 0;
  element("window").style.setProperty("--digits", `${digits}`);
  /** @param {number} number */
  const brief = (number) => (isTour || number < 1000 ? `${number}` : `${Math.floor(number / 1000)}k`);
  const { end, name } = endOf(puzzle);
  const onRoute = new Set(!isTour && !showsCosts ? scene.route : []);
  const tabStop = cells.has(focused) ? focused : puzzle.start;
  for (const [square, kept] of cells) {
    const { row, col } = placeOf(square);
    const number = puzzle.blocked.has(square) ? undefined : numbers.get(square);
    const classes = {
      square: true,
      dark: (row + col) % 2 === 0,
      start: square === puzzle.start,
      end: square === end,
      blocked: puzzle.blocked.has(square),
      costly: puzzle.costs.has(square),
      "on-route": onRoute.has(square),
    };
    const properties = {
      className: Object.entries(classes).flatMap(([name, applies]) => (applies ? [name] : [])).join(" "),
      ariaLabel: [square, ...facts(square, puzzle, scene)].join(", "),
      tabIndex: square === tabStop ? 0 : -1,
    };
    const look = JSON.stringify([properties, number, most]);
    if (look === kept.look) continue;
    kept.look = look;
    const { ground = "", ink = "" } = number === undefined ? {} : shade((number - least) / (most - least || 1));
    Object.assign(kept.cell, properties);
    kept.cell.style.setProperty("--shade", ground);
    kept.cell.style.setProperty("--ink", ink);
    kept.cell.children[0].textContent = classes.start ? "♞\ufe0e" : number === undefined ? "" : brief(number);
  }
  drawRoute(puzzle, scene);
  const view = [puzzle.rows, puzzle.cols, digits, puzzle.start].join();
  if (view !== lastView) reveal(puzzle.start);
  lastView = view;
  if (lostFocus) cellOf(tabStop)?.focus();

  const { row, col } = placeOf(pointed);
  const readout = [`${pointed} (row ${row}, column ${col})`, ...facts(pointed, puzzle, scene)].join(", ");
  write("readout", cells.has(pointed) ? readout : "");
  show("scale", numbers.size > 0);
  write("least", `${least}`);
  write("most", `${most}`);
  element("ramp").style.background = GRADIENT;
  const closing = scene.isClosed ? " The dashed move closes it." : "";
  write("meaning", numbers.size > 0 || showsCosts ? MEANINGS[showsCosts ? "cost" : scene.meaning] + closing : "");
  write("end-name", name);
  show("end-key", puzzle.mode !== "closed");
  show("cost-key", puzzle.costs.size > 0);
}
