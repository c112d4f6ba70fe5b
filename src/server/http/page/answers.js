// The calls that a puzzle needs, and their replies so far. No reply outlives the question it answers.

import { send } from "./connect.js";
import { canCount } from "./puzzle.js";
import { allSquares, placeOf } from "./squares.js";

/** @typedef {import("./connect.js").Call} Call */
/** @typedef {import("./connect.js").Failure} Failure */
/** @typedef {import("./connect.js").IntArray} IntArray */
/** @typedef {{ row: string, col: string }} WireSquare */
/**
 * @typedef {object} Replies
 * @property {{ rawMoves?: IntArray }} field
 * @property {{ moves: string, numberOfPaths: string }} shortest
 * @property {{ path: WireSquare[] }} paths
 * @property {{ squares: string[], costs: string[] }} reach
 * @property {{ routes: { cost: string, moves: string, squares: string[] }[] }} route
 * @property {{ verdict: string, reason: string, rawSquares?: IntArray, sentence?: { parts: { words?: string, square?: WireSquare }[] } }} tour
 * @property {{ progress: number, tours: string }} count
 * @property {{ exact: string, meanMoves: number }} walk
 */
/** @typedef {keyof Replies} Topic */
/** @template Reply @typedef {{ question: string, replies: Reply[], endedAt?: number, failure?: Failure, stop: AbortController }} Answer */

/** Paths are listed this many at a time. */
const PATHS = 200;
/** A server searches for a tour for 30 seconds, unless it is set otherwise. */
const TOUR_PATIENCE = 40;

/** @param {import("./puzzle.js").Puzzle} puzzle on its board @returns {Partial<Record<Topic, Call>>} */
function callsFor(puzzle) {
  const { rows, cols, mode } = puzzle;
  const anywhere = { board: { rows, cols, blocked: [...puzzle.blocked].map(placeOf) }, piece: { name: puzzle.piece } };
  const fromStart = { ...anywhere, start: placeOf(puzzle.start) };
  const target = placeOf(puzzle.target);
  if (mode !== "path") {
    const tours = { ...fromStart, closed: mode === "closed", end: puzzle.last ? placeOf(puzzle.last) : undefined };
    const count = { method: "CountTours", request: mode === "closed" ? { ...anywhere, closed: true } : tours };
    return {
      tour: { method: "FindTour", request: { ...tours, reachableOnly: true, raw: true }, patience: TOUR_PATIENCE },
      ...(puzzle.count && canCount(puzzle) && { count }),
    };
  }
  const walk = { method: "ReturnTime", request: fromStart };
  if (puzzle.costs.size > 0) {
    const costs = btoa(String.fromCharCode(...allSquares(puzzle).map((square) => puzzle.costs.get(square) ?? 1)));
    const request = { ...anywhere, board: { ...anywhere.board, costs }, starts: [fromStart.start.row, fromStart.start.col] };
    return {
      reach: { method: "Reach", request },
      route: { method: "FindRoutes", request: { ...request, targets: [target.row, target.col] } },
      walk,
    };
  }
  return {
    field: { method: "DistanceField", request: { ...fromStart, raw: true } },
    shortest: { method: "ShortestPath", request: { ...fromStart, target, countPaths: true } },
    paths: { method: "ListPaths", request: { ...fromStart, target, limit: PATHS * Math.ceil(puzzle.path / PATHS) } },
    walk,
  };
}

export class Answers {
  /** @type {Map<string, Answer<object>>} */
  #byTopic = new Map();

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /** Drops the answers to other questions, and asks what is new. @param {import("./puzzle.js").Puzzle} puzzle @param {string} token */
  ask(puzzle, token) {
    const calls = new Map(Object.entries(callsFor(puzzle)));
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

  get isWaiting() {
    return [...this.#byTopic.values()].some((answer) => answer.endedAt === undefined && !answer.failure);
  }

  /** The first failure on these topics. @param {Topic[]} topics */
  failure(...topics) {
    return topics.map((topic) => this.get(topic)?.failure).find(Boolean);
  }
}
