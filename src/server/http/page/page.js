// The page's state lives in the URL. Every answer comes from the server, over the Connect protocol.

/** @typedef {{ row: number, col: number }} Square */
/** @typedef {{ rows: number, cols: number, piece: string, start: Square, target: Square, blocked: Square[], tour: boolean }} State */
/** @typedef {{ row: string, col: string }} WireSquare */

const LONGEST_SIDE = 40;
const PIECES = new Map([
  ["knight", "1,2"],
  ["camel", "1,3"],
  ["giraffe", "1,4"],
  ["zebra", "2,3"],
  ["antelope", "3,4"],
  ["wazir", "0,1"],
  ["king", "0,1+1,1"],
]);
/** From the start to the farthest square. */
const RAMP = ["#fff7bc", "#a1dab4", "#41b6c4", "#2c70b4", "#1e2a78"];

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @param {Square} square */
const name = ({ row, col }) => `${row},${col}`;
/** @param {Square} a @param {Square} b */
const same = (a, b) => a.row === b.row && a.col === b.col;
/** @param {string | number} count @param {string} noun */
const counted = (count, noun) => `${BigInt(count).toLocaleString("en")} ${noun}${`${count}` === "1" ? "" : "s"}`;

/** Anything in the URL that makes no sense is replaced by a default. @param {string} hash @returns {State} */
function stateFrom(hash) {
  const query = new URLSearchParams(hash.slice(1));
  /** @param {string} key */
  const side = (key) => Math.min(Math.max(Math.trunc(Number(query.get(key) ?? 8)) || 8, 1), LONGEST_SIDE);
  const [rows, cols] = [side("rows"), side("cols")];
  /** @param {string} key @returns {Square[]} */
  const squares = (key) =>
    [...(query.get(key) ?? "").matchAll(/(\d+),(\d+)/g)]
      .map((match) => ({ row: Number(match[1]), col: Number(match[2]) }))
      .filter(({ row, col }) => row >= 1 && row <= rows && col >= 1 && col <= cols);
  const start = squares("start")[0] ?? { row: 1, col: 1 };
  const target = squares("target")[0] ?? { row: rows, col: cols };
  const blocked = squares("blocked").filter((square) => !same(square, start) && !same(square, target));
  return { rows, cols, piece: query.get("piece") ?? "knight", start, target, blocked, tour: query.has("tour") };
}

let state = stateFrom(location.hash);
let asking = new AbortController();
/** In board order. @type {HTMLElement[]} */
let cells = [];

/** @param {Partial<State>} changes */
function change(changes) {
  const { rows, cols, piece, start, target, blocked, tour } = { ...state, ...changes };
  const parts = [`rows=${rows}&cols=${cols}&piece=${encodeURIComponent(piece)}`];
  parts.push(`start=${name(start)}&target=${name(target)}`);
  if (blocked.length > 0) parts.push(`blocked=${blocked.map(name).join(";")}`);
  if (tour) parts.push("tour");
  history.replaceState(null, "", `#${parts.join("&")}`);
  void show();
}

/** @param {string} text */
function leaps(text) {
  const spelled = text.split("+").map((part) => PIECES.get(part.trim().toLowerCase()) ?? part);
  return spelled
    .flatMap((part) => part.split("+"))
    .map((part) => {
      const legs = /^\s*\(?(\d{1,9})\s*,\s*(\d{1,9})\)?\s*$/.exec(part);
      if (!legs) throw new Error(`"${part}" is no piece; pick a name, or write a leap such as 2,3`);
      return { a: Number(legs[1]), b: Number(legs[2]) };
    });
}

/** @param {string} method @param {string} type @param {BodyInit} body @param {AbortSignal} signal */
function post(method, type, body, signal) {
  const headers = new Headers({ "content-type": type, "connect-protocol-version": "1" });
  if (input("token").value) headers.set("authorization", `Bearer ${input("token").value}`);
  return fetch(`knight.v1.KnightSolver/${method}`, { method: "POST", headers, body, signal });
}

/** @param {{ code: string, message: string }} error */
function failure({ code, message }) {
  if (code === "unauthenticated") element("token-field").hidden = false;
  return new Error(message);
}

/** @template Reply @param {string} method @param {object} request @param {AbortSignal} signal @returns {Promise<Reply>} */
async function call(method, request, signal) {
  const response = await post(method, "application/json", JSON.stringify(request), signal);
  const reply = await response.json();
  if (!response.ok) throw failure(reply);
  return reply;
}

/**
 * Each message of a stream follows a flag byte and its length; flag 2 marks the end.
 * @template Reply @param {string} method @param {object} request @param {AbortSignal} signal @returns {Promise<Reply[]>}
 */
async function stream(method, request, signal) {
  const json = new TextEncoder().encode(JSON.stringify(request));
  const header = new DataView(new ArrayBuffer(5));
  header.setUint32(1, json.length);
  const response = await post(method, "application/connect+json", new Blob([header, json]), signal);
  const bytes = new DataView(await response.arrayBuffer());
  const replies = [];
  for (let at = 0; ; at += 5 + bytes.getUint32(at + 1)) {
    const message = JSON.parse(new TextDecoder().decode(new DataView(bytes.buffer, at + 5, bytes.getUint32(at + 1))));
    if (bytes.getUint8(at) !== 2) replies.push(message);
    else if (message.error) throw failure(message.error);
    else return replies;
  }
}

/** @param {number} index @returns {Square} */
const squareAt = (index) => ({ row: Math.floor(index / state.cols) + 1, col: (index % state.cols) + 1 });
/** @param {Square} square */
const cellAt = ({ row, col }) => cells[(row - 1) * state.cols + col - 1];

/** @param {string} role @param {(Node | string)[]} children */
function box(role, ...children) {
  const made = document.createElement(role ? "div" : "span");
  if (role) made.role = role;
  made.append(...children);
  return made;
}

/** Keeps the cells, and so the focus, unless the size has changed. */
function layOutBoard() {
  const { rows, cols } = state;
  const viewBox = `0.5 0.5 ${cols} ${rows}`;
  if (element("route").getAttribute("viewBox") === viewBox) return;
  element("route").setAttribute("viewBox", viewBox);
  element("board").style.setProperty("--rows", `${rows}`);
  element("board").style.setProperty("--cols", `${cols}`);
  cells = Array.from({ length: rows * cols }, () => box("gridcell", box("")));
  cells.forEach((cell, index) => (cell.tabIndex = index === 0 ? 0 : -1));
  const lines = Array.from({ length: rows }, (_, row) => box("row", ...cells.slice(row * cols, (row + 1) * cols)));
  element("grid").replaceChildren(...lines);
  const isCrowded = Math.max(rows, cols) > 16;
  /** @param {number} length */
  const labels = (length) => Array.from({ length }, (_, at) => box("", isCrowded && at > 0 && at % 5 < 4 ? "" : `${at + 1}`));
  element("row-labels").replaceChildren(...labels(rows));
  element("col-labels").replaceChildren(...labels(cols));
}

/** Writes a number in each cell that has one, and shades it. @param {number[]} numbers @param {string} meaning @param {number} most */
function paint(numbers, meaning, most = Math.max(1, ...numbers)) {
  const blocked = new Set(state.blocked.map(name));
  cells.forEach((cell, index) => {
    const [square, number] = [squareAt(index), numbers[index] ?? -1];
    const roles = { start: same(square, state.start), target: !state.tour && same(square, state.target), blocked: blocked.has(name(square)) };
    const has = Object.entries(roles).flatMap(([role, applies]) => (applies ? [role] : []));
    const along = (4 * number) / most;
    const stop = Math.min(Math.floor(along), 3);
    cell.className = [...has, along > 2.5 ? "dark" : "", state.tour && number > 0 ? "toured" : ""].join(" ");
    const shade = `color-mix(in srgb, ${RAMP[stop]}, ${RAMP[stop + 1]} ${100 * (along - stop)}%)`;
    cell.style.setProperty("--shade", number < 0 ? "" : shade);
    cell.children[0].textContent = roles.start ? "♞\ufe0e" : number >= 0 ? `${number}` : roles.target ? "×" : "";
    cell.ariaLabel = [`row ${square.row}, column ${square.col}`, ...has, ...(number < 0 ? [] : [`${meaning} ${number}`])].join(", ");
  });
}

/** @param {Square[]} squares */
function drawRoute(squares) {
  element("route").children[0].setAttribute("points", squares.map(({ row, col }) => `${col},${row}`).join(" "));
}

/** @param {object} question @param {AbortSignal} signal */
async function showPath(question, signal) {
  /** @type {[{ moves: number[] }[], { moves: string, path: WireSquare[], numberOfPaths: string }]} */
  const [field, { moves, path, numberOfPaths }] = await Promise.all([
    stream("DistanceField", question, signal),
    call("ShortestPath", { ...question, target: state.target, countPaths: true }, signal),
  ]);
  const squares = path.map(({ row, col }) => ({ row: Number(row), col: Number(col) }));
  paint(field.flatMap((part) => part.moves), "distance");
  drawRoute(squares);
  squares.forEach((square) => cellAt(square).classList.add("on-route"));
  element("answer").textContent =
    moves === "-1" ? "The target can't be reached." : `${counted(moves, "move")}, by ${counted(numberOfPaths, "shortest path")}.`;
}

/** @param {object} question @param {AbortSignal} signal */
async function showTour(question, signal) {
  element("answer").textContent = "Looking for a tour…";
  paint([], "");
  drawRoute([]);
  /** @type {{ verdict: string, reason: string, squares: string[] }[]} */
  const parts = await stream("FindTour", { ...question, reachableOnly: true }, signal);
  if (parts[0].verdict !== "TOUR_VERDICT_FOUND") {
    const verdict = parts[0].verdict === "TOUR_VERDICT_IMPOSSIBLE" ? "No tour" : "Undecided";
    element("answer").textContent = `${verdict}: ${parts[0].reason}.`;
    return;
  }
  const packed = parts.flatMap((part) => part.squares).map(Number);
  const tour = Array.from({ length: packed.length / 2 }, (_, at) => ({ row: packed[2 * at], col: packed[2 * at + 1] }));
  element("answer").textContent = `A tour of the ${counted(tour.length, "square")} within reach.`;
  const duration = matchMedia("(prefers-reduced-motion)").matches ? 1 : Math.min(100 * tour.length, 10_000);
  const began = performance.now();
  for (let shown = 0; shown < tour.length && !signal.aborted; await new Promise(requestAnimationFrame)) {
    shown = Math.min(tour.length, 1 + Math.floor((tour.length * (performance.now() - began)) / duration));
    const steps = cells.map(() => -1);
    tour.slice(0, shown).forEach(({ row, col }, step) => (steps[(row - 1) * state.cols + col - 1] = step + 1));
    paint(steps, "step", tour.length);
    drawRoute(tour.slice(0, shown));
  }
}

/** @param {object} question @param {AbortSignal} signal */
async function showReturnTime(question, signal) {
  /** @type {{ exact: string, meanMoves: number }} */
  const { exact, meanMoves } = await call("ReturnTime", question, signal);
  const mean = exact.includes("/") ? `${exact} ≈ ${meanMoves.toFixed(2)}` : exact;
  element("return-time").textContent = exact
    ? `A random walk is back at the start after ${mean} moves, on average.`
    : "The piece has no move from the start.";
}

async function show() {
  asking.abort();
  const { signal } = (asking = new AbortController());
  state = stateFrom(location.hash);
  const { rows, cols, piece, start, blocked, tour } = state;
  for (const [id, value] of Object.entries({ rows, cols, piece })) input(id).value = `${value}`;
  element("tour").ariaPressed = `${tour}`;
  element("problem").textContent = "";
  layOutBoard();
  try {
    const question = { board: { rows, cols, blocked }, piece: { leaps: leaps(piece) }, start };
    await Promise.all([(tour ? showTour : showPath)(question, signal), showReturnTime(question, signal)]);
  } catch (error) {
    if (signal.aborted) return;
    asking.abort();
    element("problem").textContent = error instanceof Error ? error.message : `${error}`;
    element("answer").textContent = element("return-time").textContent = "";
    paint([], "");
    drawRoute([]);
  }
}

/** @param {Square} square */
function focus(square) {
  cells.forEach((cell) => (cell.tabIndex = cell === cellAt(square) ? 0 : -1));
  cellAt(square).focus();
}

/** @param {Square} square @param {unknown} tool */
function use(square, tool = new FormData(/** @type {HTMLFormElement} */ (element("controls"))).get("tool")) {
  const others = state.blocked.filter((blocked) => !same(blocked, square));
  if (tool === "start") change({ start: square, blocked: others });
  else if (tool === "target") change({ target: square, blocked: others, tour: false });
  else if (others.length < state.blocked.length) change({ blocked: others });
  else if (!same(square, state.start) && !same(square, state.target)) change({ blocked: [...others, square] });
}

/** @param {Event} event */
const squareOf = ({ target }) => squareAt(Math.max(0, cells.findIndex((cell) => target instanceof Node && cell.contains(target))));

element("grid").addEventListener("click", (event) => {
  focus(squareOf(event));
  use(squareOf(event));
});
element("grid").addEventListener("keydown", (event) => {
  const [square, key] = [squareOf(event), event.key.toLowerCase()];
  const step = { arrowup: [-1, 0], arrowdown: [1, 0], arrowleft: [0, -1], arrowright: [0, 1] }[key];
  const tool = { s: "start", t: "target", b: "blocked" }[key];
  if (event.ctrlKey || event.metaKey || event.altKey || !(step || tool || key === "enter" || key === " ")) return;
  event.preventDefault();
  /** @param {number} at @param {number} side */
  const within = (at, side) => Math.min(Math.max(at, 1), side);
  if (step) focus({ row: within(square.row + step[0], state.rows), col: within(square.col + step[1], state.cols) });
  else use(square, tool);
});
for (const id of ["rows", "cols", "piece", "token"]) {
  input(id).addEventListener("change", () =>
    change({ rows: input("rows").valueAsNumber, cols: input("cols").valueAsNumber, piece: input("piece").value }),
  );
}
element("controls").addEventListener("submit", (event) => event.preventDefault());
element("tour").addEventListener("click", () => change({ tour: !state.tour }));
element("clear").addEventListener("click", () => change({ blocked: [] }));
element("pieces").append(...[...PIECES.keys()].map((piece) => new Option(piece)));
addEventListener("hashchange", () => void show());
void show();
