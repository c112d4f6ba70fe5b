// The calls that a puzzle needs, and their replies so far. No reply outlives the question it answers.

import { numbersIn, send } from "./connect.js";
import { canCount } from "./puzzle.js";
import { allSquares, coordinates, toWire, unpacked } from "./squares.js";

/** @typedef {import("./connect.js").Call} Call */
/** @typedef {import("./connect.js").Failure} Failure */
/** @typedef {import("./connect.js").IntArray} IntArray */
/** @typedef {import("./puzzle.js").Puzzle} Puzzle */
/** @typedef {import("./squares.js").WireSquare} WireSquare */
/**
 * @typedef {object} Replies
 * @property {{ rawMoves?: IntArray }} field
 * @property {{ moves: string, numberOfPaths: string }} shortest
 * @property {{ path: WireSquare[] }} paths
 * @property {{ squares: string[], costs: string[] }} reach
 * @property {{ routes: { cost: string, moves: string, squares: string[] }[] }} route
 * @property {{ verdict: string, reason: string, rawSquares?: IntArray, sentence?: import("./connect.js").Sentence }} tour
 * @property {{ progress: number, tours: string }} count
 * @property {{ exact: string, meanMoves: number, edges: string }} walk
 * @property {{ edges: string }} walled the walk once every square out of reach is blocked
 * @property {{ moves: string, start: WireSquare, target: WireSquare }} diameter
 */
/** @typedef {keyof Replies} Topic */
/** @template Reply @typedef {{ question: string, replies: Reply[], endedAt?: number, failure?: Failure, stop: AbortController }} Answer */

/** Paths are listed this many at a time. */
const PATHS = 200;
/** A server searches for a tour for 30 seconds, unless it is set otherwise. */
const TOUR_PATIENCE = 40;

/** @param {Puzzle} puzzle @param {string[]} blocked */
function graphOf(puzzle, blocked = [...puzzle.blocked]) {
  const { rows, cols, layers } = puzzle;
  const board = { rows, cols, layers: layers > 1 ? [layers] : [], blocked: blocked.map((square) => toWire(square, puzzle)) };
  return { board, piece: { name: puzzle.piece } };
}

/** @param {Puzzle} puzzle */
const endsOf = (puzzle) => ({ start: toWire(puzzle.start, puzzle), end: puzzle.last ? toWire(puzzle.last, puzzle) : undefined });

/** @param {Puzzle} puzzle on its board @returns {Partial<Record<Topic, Call>>} */
function callsFor(puzzle) {
  const graph = graphOf(puzzle);
  if (puzzle.mode !== "path") {
    const request = { ...graph, ...endsOf(puzzle), closed: puzzle.mode === "closed", seed: puzzle.seed, reachableOnly: true, raw: true };
    return { tour: { method: "FindTour", request, patience: TOUR_PATIENCE } };
  }
  const fromStart = { ...graph, start: toWire(puzzle.start, puzzle) };
  const walk = { method: "ReturnTime", request: fromStart };
  if (puzzle.costs.size > 0) {
    const costs = btoa(String.fromCharCode(...allSquares(puzzle).map((square) => puzzle.costs.get(square) ?? 1)));
    const request = { ...graph, board: { ...graph.board, costs }, starts: coordinates(puzzle.start, puzzle) };
    return {
      reach: { method: "Reach", request },
      route: { method: "FindRoutes", request: { ...request, targets: coordinates(puzzle.target, puzzle) } },
      walk,
    };
  }
  const target = toWire(puzzle.target, puzzle);
  return {
    field: { method: "DistanceField", request: { ...fromStart, raw: true } },
    shortest: { method: "ShortestPath", request: { ...fromStart, target, countPaths: true } },
    paths: { method: "ListPaths", request: { ...fromStart, target, limit: PATHS * Math.ceil(puzzle.path / PATHS) } },
    diameter: { method: "Diameter", request: graph },
    walk,
  };
}

/**
 * A count is of every free square, so those that the tour leaves out are blocked for it. That takes moves from a
 * piece that can't jump, which the two walks' numbers of edges then show.
 * @param {Puzzle} puzzle @param {Set<string>} toured empty if there is no tour @returns {Partial<Record<Topic, Call>>}
 */
function countCalls(puzzle, toured) {
  const others = allSquares(puzzle).filter((square) => toured.size > 0 && !toured.has(square) && !puzzle.blocked.has(square));
  const [graph, walled, ends] = [graphOf(puzzle), graphOf(puzzle, [...puzzle.blocked, ...others]), endsOf(puzzle)];
  const count = { method: "CountTours", request: { ...walled, ...(puzzle.mode === "closed" ? { closed: true } : ends) } };
  /** @param {object} own */
  const walk = (own) => ({ method: "ReturnTime", request: { ...own, start: ends.start } });
  return others.length > 0 ? { count, walk: walk(graph), walled: walk(walled) } : { count };
}

export class Answers {
  /** @type {Map<string, Answer<object>>} */
  #byTopic = new Map();
  /** Some calls depend on the answers to others. */
  #askAgain = () => {};
  /** The last tour's squares, which another seed does not change. @type {{ question: string, squares: Set<string> } | undefined} */
  #toured;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** Drops the answers to other questions, and asks what is new. @param {Puzzle} puzzle @param {string} token */
  ask(puzzle, token) {
    this.#askAgain = () => this.ask(puzzle, token);
    const first = callsFor(puzzle);
    const question = JSON.stringify({ ...first.tour?.request, seed: 0 });
    if (this.whole("tour") && this.get("tour")?.question === JSON.stringify(first.tour)) {
      this.#toured = { question, squares: new Set(this.tour(puzzle)) };
    }
    const counts = puzzle.count && canCount(puzzle) && this.#toured?.question === question ? countCalls(puzzle, this.#toured.squares) : {};
    const calls = new Map(Object.entries({ ...first, ...counts }));
    this.#drop((answer, topic) => answer.question !== JSON.stringify(calls.get(topic)));
    for (const [topic, call] of calls) {
      if (this.#byTopic.has(topic)) continue;
      /** @type {Answer<object>} */
      const answer = { question: JSON.stringify(call), replies: [], stop: new AbortController() };
      this.#byTopic.set(topic, answer);
      /** @param {object} reply */
      const take = (reply) => {
        answer.replies.push(reply);
        this.changed();
      };
      send(call, token, answer.stop.signal, take)
        .then(() => (answer.endedAt = performance.now()))
        .catch((failure) => (answer.failure = failure))
        .finally(() => this.#askAgain())
        .finally(this.changed);
    }
  }

  /** So that they are asked again. */
  dropFailures() {
    this.#drop((answer) => answer.failure !== undefined);
  }

  /** @param {(answer: Answer<object>, topic: string) => boolean} isStale */
  #drop(isStale) {
    for (const [topic, answer] of this.#byTopic) {
      if (!isStale(answer, topic)) continue;
      answer.stop.abort();
      this.#byTopic.delete(topic);
    }
  }

  /** @template {Topic} T @param {T} topic */
  get(topic) {
    return /** @type {Answer<Replies[T]> | undefined} */ (this.#byTopic.get(topic));
  }

  /** All the replies, once the last has come. @template {Topic} T @param {T} topic */
  whole(topic) {
    const answer = this.get(topic);
    return answer?.endedAt === undefined ? undefined : answer.replies;
  }

  /** The squares of the tour, if one has come. @param {Puzzle} puzzle */
  tour(puzzle) {
    return unpacked(this.whole("tour")?.flatMap((part) => numbersIn(part.rawSquares)) ?? [], puzzle);
  }

  get needsToken() {
    return [...this.#byTopic.values()].some((answer) => answer.failure?.code === "unauthenticated");
  }

  get isWaiting() {
    return [...this.#byTopic.values()].some((answer) => answer.endedAt === undefined && !answer.failure);
  }

  /** The first failure on these topics. @param {Topic[]} topics */
  failure(...topics) {
    return topics.map((topic) => this.get(topic)?.failure).find(Boolean);
  }
}
