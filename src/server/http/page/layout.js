// Makes the board's cells and labels, with a box's layers side by side. Positions are in squares, from the top left.

import { element } from "./dom.js";
import { fileName, nameOf, upTo } from "./squares.js";

/** Each square's cell, its position, and what was last drawn in it. @type {Map<string, { cell: HTMLElement, x: number, y: number, look: string }>} */
export const cells = new Map();
/** What the cells were made for. */
let made = "";

/** The least side of a square and the width of the labels, in pixels, as board.css has them at the usual size of text. */
const [LEAST, MARGIN] = [23, 26];

/** @param {string} square */
export const cellOf = (square) => cells.get(square)?.cell;

/** The next square in a direction, which may be on the layer beyond a gap. @param {string} square @param {number[]} direction */
export function beside(square, [right, down]) {
  const { x = 0, y = 0 } = cells.get(square) ?? {};
  /** @param {number} steps */
  const after = (steps) => [...cells].find(([, own]) => own.x === x + steps * right && own.y === y + steps * down)?.[0];
  return after(1) ?? after(2);
}

/** @param {string} tag @param {object} properties @param {(Node | string)[]} children */
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Keeps the cells, and so the focus, unless the layout has changed. Returns whether it has. @param {import("./squares.js").Size} size */
export function layOut({ rows, cols, layers }) {
  // The layers make a block that is about square, unless that would be wider than the view.
  const fitting = Math.floor(((element("view").clientWidth - MARGIN) / LEAST + 1) / (cols + 1));
  const across = Math.max(1, Math.min(layers, fitting, Math.ceil(Math.sqrt((layers * (rows + 1)) / (cols + 1)))));
  const wanted = [rows, cols, layers, across].join();
  if (made === wanted) return false;
  made = wanted;

  const title = layers > 1 ? [""] : [];
  const ranks = upTo(rows).reverse();
  const rowLabels = upTo(Math.ceil(layers / across)).flatMap(() => [...title, ...ranks]);
  const colLabels = upTo(across).flatMap(() => ["", ...upTo(cols).map(fileName)]).slice(1);
  element("row-labels").replaceChildren(...rowLabels.map((label) => make("span", {}, `${label}`)));
  element("col-labels").replaceChildren(...colLabels.map((label) => make("span", {}, label)));
  element("route").setAttribute("viewBox", `-0.5 -0.5 ${colLabels.length} ${rowLabels.length}`);
  element("window").style.setProperty("--rows", `${rowLabels.length}`);
  element("window").style.setProperty("--cols", `${colLabels.length}`);

  cells.clear();
  /** @param {number} layer */
  const newLayer = (layer) => {
    const [left, top] = [((layer - 1) % across) * (cols + 1), Math.floor((layer - 1) / across) * (rows + 1) + title.length];
    /** @param {number} row @param {number} col */
    const newCell = (row, col) => {
      const cell = make("div", { role: "gridcell" }, make("span", {}));
      cell.dataset.square = nameOf({ row, col, layer });
      cells.set(cell.dataset.square, { cell, x: left + col - 1, y: top + rows - row, look: "" });
      return cell;
    };
    const lines = ranks.map((row) => make("div", { role: "row" }, ...upTo(cols).map((col) => newCell(row, col))));
    const group = make("div", { role: "rowgroup", ariaLabel: layers > 1 ? `Layer ${layer}` : null }, ...lines);
    group.style.setProperty("--left", `${left}`);
    group.style.setProperty("--top", `${top}`);
    return group;
  };
  element("grid").replaceChildren(...upTo(layers).map(newLayer));
  return true;
}

/** Scrolls the board, and not the page, to a square that is out of sight. @param {string} square */
export function reveal(square) {
  const frame = element("window");
  const [view, cell] = [frame, /** @type {HTMLElement} */ (cellOf(square))].map((own) => own.getBoundingClientRect());
  const [left, top] = [cell.left - view.left, cell.top - view.top];
  if (left < 0 || top < -cell.height || left > frame.clientWidth || top > frame.clientHeight - element("col-labels").offsetHeight) {
    frame.scrollBy(left - frame.clientWidth / 2, top - frame.clientHeight / 2);
  }
}
