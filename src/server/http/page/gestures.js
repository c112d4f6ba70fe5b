// Turns the pointer and the keys on the board into strokes: the squares that were passed over, in order.

import { element } from "./dom.js";
import { beside, cellOf } from "./layout.js";
import { between } from "./squares.js";

/** @type {Record<string, [number, number]>} */
const STEPS = { arrowup: [0, -1], arrowdown: [0, 1], arrowleft: [-1, 0], arrowright: [1, 0] };
/** These go as far as they can. @type {Record<string, string>} */
const JUMPS = { pageup: "arrowup", pagedown: "arrowdown", home: "arrowleft", end: "arrowright" };
/** @type {Record<string, import("./puzzle.js").Tool[]>} */
const SHORTCUTS = { s: ["start"], t: ["target", "last"], b: ["blocked"], c: ["cost"] };
/** Milliseconds for which a finger rests before it paints on a board that scrolls. */
const HOLD = 300;

/** @param {EventTarget | null} target */
const squareOf = (target) =>
  (target instanceof Element && target.closest("[data-square]")?.getAttribute("data-square")) || "";

/**
 * @param {object} on
 * @param {(square: string) => void} on.point
 * @param {(square: string) => void} on.focus
 * @param {(stroke: string[]) => void} on.drag the stroke so far, which is empty if it was called off
 * @param {(stroke: string[], tools?: import("./puzzle.js").Tool[]) => void} on.finish with any tools that a key asks for
 */
export function watchBoard(on) {
  const grid = element("grid");
  /** @type {{ pointer: number, stroke: string[], isOutside: boolean, since: number } | undefined} */
  let drag;
  /** A finger's events all go to the cell that it first touched. @param {PointerEvent} event */
  const under = ({ clientX, clientY }) => squareOf(document.elementFromPoint(clientX, clientY));

  grid.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary || !under(event)) return;
    drag = { pointer: event.pointerId, stroke: [under(event)], isOutside: false, since: event.timeStamp };
    on.point(under(event));
    // A finger may be about to scroll.
    if (event.pointerType === "mouse") on.drag(drag.stroke);
  });
  addEventListener("pointermove", (event) => {
    const square = under(event);
    if (square) on.point(square);
    if (drag?.pointer !== event.pointerId) return;
    const { stroke, isOutside } = drag;
    const last = stroke[stroke.length - 1];
    drag.isOutside = !square;
    if (!square || square === last) return;
    // A quick pointer skips squares, but one that went round the board passed none.
    stroke.push(...(isOutside ? [square] : between(last, square).slice(1)));
    on.drag(drag.stroke);
  });
  addEventListener("pointerup", (event) => {
    if (drag?.pointer !== event.pointerId) return;
    const { stroke } = drag;
    drag = undefined;
    on.finish(stroke);
  });
  addEventListener("pointercancel", (event) => {
    if (drag?.pointer !== event.pointerId) return;
    drag = undefined;
    on.drag([]);
  });
  /** @param {TouchEvent} event */
  const paintOrScroll = (event) => {
    if (!drag || event.touches.length > 1 || !grid.classList.contains("paints")) return;
    const frame = element("window");
    const scrolls = frame.scrollWidth > frame.clientWidth || frame.scrollHeight > frame.clientHeight;
    if (!scrolls || event.timeStamp - drag.since > HOLD) event.preventDefault();
  };
  grid.addEventListener("touchmove", paintOrScroll, { passive: false });
  // A screen reader clicks without a pointer.
  grid.addEventListener("click", ({ detail, target }) => detail === 0 && squareOf(target) && on.finish([squareOf(target)]));

  grid.addEventListener("focusin", ({ target }) => on.focus(squareOf(target)));
  grid.addEventListener("keydown", (event) => {
    const [square, key] = [squareOf(event.target), event.key.toLowerCase()];
    const [step, tools] = [STEPS[JUMPS[key] ?? key], SHORTCUTS[key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || tools || key === "enter" || key === " ")) return;
    event.preventDefault();
    if (!step) return on.finish([square], tools);
    /** @param {string} from @returns {string} */
    const moved = (from) => {
      const next = beside(from, step);
      return !next ? from : JUMPS[key] ? moved(next) : next;
    };
    cellOf(moved(square))?.focus();
  });
}
