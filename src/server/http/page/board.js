// Draws the board, its key and the readout of one square.

import { element, show, write } from "./dom.js";
import { cellOf, cells, layOut, reveal } from "./layout.js";
import { squaresOn } from "./puzzle.js";
import { GRADIENT, shade } from "./shades.js";
import { placeOf } from "./squares.js";

/** @typedef {import("./puzzle.js").Puzzle} Puzzle */
/** @typedef {import("./scene.js").Scene} Scene */

const MEANINGS = {
  distance: "Numbers are the fewest moves from the start.",
  "total cost": "Numbers are the least cost from the start.",
  step: "Numbers are the steps of the tour.",
  cost: "Numbers are what it costs to land on a square. The others cost 1.",
};

/** Moves the focus to the board if drawing hides the button that has it. @param {() => void} draw */
export function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  const tabStop = element("grid").querySelector("[tabindex='0']");
  if (focused?.closest("[hidden]") && tabStop instanceof HTMLElement) tabStop.focus({ preventScroll: true });
}

/** What the board was last scrolled for. */
let lastView = "";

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

/** @param {Scene} scene */
function drawRoute({ route, drawn, isClosed }) {
  /** A move between layers is an arc, so that those along one line don't hide each other. @param {string[]} ends */
  const line = (...ends) => {
    const [from, to] = ends.map((square) => cells.get(square) ?? { x: 0, y: 0 });
    const isFlat = placeOf(ends[0]).layer === placeOf(ends[1]).layer;
    const bend = [(from.x + to.x) / 2 + (to.y - from.y) / 8, (from.y + to.y) / 2 - (to.x - from.x) / 8];
    return { isFlat, path: `M${from.x},${from.y} ${isFlat ? "L" : `Q${bend} `}${to.x},${to.y}` };
  };
  const moves = route.slice(1, drawn).map((square, at) => line(route[at], square));
  const lines = {
    "flat-moves": moves.filter((move) => move.isFlat),
    "layer-moves": moves.filter((move) => !move.isFlat),
    "closing-move": isClosed && drawn === undefined ? [line(route[route.length - 1], route[0])] : [],
  };
  for (const [id, own] of Object.entries(lines)) element(id).setAttribute("d", own.map((move) => move.path).join(" "));
}

/** No number on the board has more. It must not wait for an answer, or squares would change size under the pointer. @param {Puzzle} puzzle */
function mostDigits(puzzle) {
  const everySquare = [...puzzle.costs.values()].reduce((total, cost) => total + cost - 1, squaresOn(puzzle));
  return `${everySquare}`.length;
}

/**
 * @param {Puzzle} puzzle on its board
 * @param {Scene} scene
 * @param {{ showsCosts: boolean, focused: string, pointed: string }} view
 */
export function drawBoard(puzzle, scene, { showsCosts, focused, pointed }) {
  const hadFocus = element("grid").contains(document.activeElement);
  const isNew = layOut(puzzle);
  const numbers = showsCosts ? puzzle.costs : scene.numbers;
  const [least, most] = scene.range ?? [0, Math.max(0, ...numbers.values())];
  const isTour = puzzle.mode !== "path";
  // Three digits fit the least square.
  const digits = isTour || (puzzle.costs.size > 0 && !showsCosts) ? mostDigits(puzzle) : 0;
  element("window").style.setProperty("--digits", `${digits > 3 ? digits : 0}`);
  const { end, name } = endOf(puzzle);
  const onRoute = new Set(isTour ? [] : scene.route);
  const tabStop = cells.has(focused) ? focused : puzzle.start;
  for (const [square, kept] of cells) {
    const { row, col, layer } = placeOf(square);
    const number = puzzle.blocked.has(square) ? undefined : numbers.get(square);
    const classes = {
      square: true,
      dark: (row + col + layer) % 2 === 1,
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
    kept.cell.children[0].textContent = classes.start ? "♞\ufe0e" : `${number ?? ""}`;
  }
  element("route").classList.toggle("tour", isTour);
  drawRoute(scene);
  const view = [digits, puzzle.start].join();
  if (isNew || view !== lastView) reveal(puzzle.start);
  lastView = view;
  if (isNew && hadFocus) cellOf(tabStop)?.focus();

  const { row, col, layer } = placeOf(pointed);
  const where = `row ${row}, column ${col}${puzzle.layers > 1 ? `, layer ${layer}` : ""}`;
  const readout = [`${pointed} (${where})`, ...facts(pointed, puzzle, scene)].join(", ");
  write("readout", cells.has(pointed) ? readout : "");
  show("scale", numbers.size > 0);
  write("least", `${least}`);
  write("most", `${most}`);
  element("ramp").style.background = GRADIENT;
  const closing = scene.isClosed ? " The dashed move closes it." : "";
  write("meaning", numbers.size > 0 || showsCosts ? MEANINGS[showsCosts ? "cost" : scene.meaning] + closing : "");
  write("end-name", name);
  show("end-key", puzzle.mode !== "closed");
  show("box-key", puzzle.layers > 1);
  show("cost-key", puzzle.costs.size > 0);
}
