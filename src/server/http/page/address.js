// A puzzle as the part of the address after the #.

import { HIGHEST_COST, LAST_PATH, LONGEST_SIDE, wholeNumber } from "./puzzle.js";
import { nameOf, placeOf } from "./squares.js";

/** @typedef {import("./puzzle.js").Puzzle} Puzzle */

/** `e4` or `e4/2`, or row, column and perhaps layer, as in `4,5,2`. @param {string} text */
function square(text) {
  const [, row, col, layer = 1] = /^\(?(\d{1,2}),\s*(\d{1,2})(?:,\s*(\d{1,2}))?\)?$/.exec(text) ?? [];
  const isNamed = /^[a-z]{1,2}\d{1,2}(\/\d{1,2})?$/i.test(text);
  const place = isNamed ? placeOf(text.toLowerCase()) : { row: Number(row), col: Number(col), layer: Number(layer) };
  return Object.values(place).every((at) => at >= 1 && at <= LONGEST_SIDE) ? nameOf(place) : undefined;
}

/** The items of a list. Semicolons, spaces and commas part them, except for a comma between two coordinates. @param {string} text */
const items = (text) => text.match(/\(?\d+(,\s*\d+)+\)?[^;,\s]*|[^;,\s]+/g) ?? [];

/** @param {string} text @returns {[string, number] | undefined} */
function cost(text) {
  const [where, amount = ""] = text.split(":");
  const [name, number] = [square(where), wholeNumber(amount, 0, HIGHEST_COST)];
  return name && number !== undefined ? [name, number] : undefined;
}

/** What makes no sense is replaced by a default, and named in the notice. @param {string} address */
export function readAddress(address) {
  // A + is a sum of pieces, and no space.
  const query = new URLSearchParams(address.replaceAll("+", "%2B"));
  /** @type {string[]} */
  const ignored = [];
  /** @template T @param {string} key @param {string} text @param {(text: string) => T | undefined} parse @param {string} form */
  const read = (key, text, parse, form) => {
    const value = parse(text.trim());
    if (value === undefined) ignored.push(`The address has ${key}=${text.slice(0, 20)}, but ${form}.`);
    return value;
  };
  /** @template T @param {string} key @param {(text: string) => T | undefined} parse @param {string} form */
  const one = (key, parse, form) => (query.has(key) ? read(key, query.get(key) ?? "", parse, form) : undefined);
  /** @template T @param {string} key @param {(text: string) => T | undefined} parse @param {string} form */
  const many = (key, parse, form) =>
    items(query.getAll(key).join(";"))
      .map((item) => read(key, item, parse, form))
      .filter((value) => value !== undefined);
  /** @param {string} key @param {number} most */
  const number = (key, most) => one(key, (text) => wholeNumber(text, 1, most), `that runs from 1 to ${most}`);
  const squareForm = `a square is written e4 or 4,5, or in a box e4/2 or 4,5,2, with numbers up to ${LONGEST_SIDE}`;

  /** @type {Puzzle} */
  const puzzle = {
    rows: number("rows", LONGEST_SIDE) ?? 8,
    cols: number("cols", LONGEST_SIDE) ?? 8,
    layers: number("layers", LONGEST_SIDE) ?? 1,
    piece: query.get("piece")?.trim() || "knight",
    mode: query.has("closed") ? "closed" : query.has("tour") ? "open" : "path",
    start: one("start", square, squareForm) ?? "a1",
    target: one("target", square, squareForm) ?? "",
    last: one("last", square, squareForm) ?? "",
    blocked: new Set(many("blocked", square, squareForm)),
    costs: new Map(many("costs", cost, `a cost is written e4:9, up to ${HIGHEST_COST}`)),
    path: number("path", LAST_PATH) ?? 1,
    seed: one("seed", (text) => wholeNumber(text, 0, Number.MAX_SAFE_INTEGER), "that is a whole number") ?? 0,
    count: query.has("count"),
  };
  return { puzzle, notice: ignored.slice(0, 3).join(" ") };
}

/** @param {Puzzle} puzzle */
export function writeAddress({ rows, cols, layers, piece, mode, start, target, last, blocked, costs, path, seed, count }) {
  const values = {
    rows,
    cols,
    layers: layers > 1 && layers,
    piece: encodeURIComponent(piece),
    start,
    target,
    last,
    blocked: [...blocked].join(";"),
    costs: [...costs].map((entry) => entry.join(":")).join(";"),
    path: path > 1 && path,
    tour: mode !== "path",
    closed: mode === "closed",
    seed: mode !== "path" && seed,
    count,
  };
  const given = Object.entries(values).filter(([, value]) => value);
  return given.map(([key, value]) => (value === true ? key : `${key}=${value}`)).join("&");
}
