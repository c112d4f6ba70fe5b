// Calls to the server over the Connect protocol. Each ends with its replies, or a failure in plain words.

import { fromWire } from "./squares.js";

/** @typedef {{ parts: { words?: string, square?: import("./squares.js").WireSquare }[] }} Sentence */
/** @typedef {{ method: string, request: object, patience?: number }} Call */
/** @typedef {{ width: number, data: string }} IntArray */

const STREAMS = ["ListPaths", "DistanceField", "Reach", "CostField", "FindTour", "CountTours", "HittingTimeField"];
/** Seconds of silence before a call is given up, unless it has its own `patience`. */
const PATIENCE = 10;

export class Failure extends Error {
  /** @param {string} code as Connect names it @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** With its squares as the page names them. @param {Sentence | undefined} sentence */
export const retold = (sentence) => sentence?.parts.map(({ words, square }) => (square ? fromWire(square) : words)).join("");

/** @param {{ code?: unknown, message?: unknown, details?: { type: string, debug?: Sentence }[] } | undefined} error @param {number} status */
function failure(error, status) {
  if (typeof error?.code !== "string" || typeof error.message !== "string") {
    return new Failure("unavailable", `something in front of the server answered in its place, with HTTP ${status}`);
  }
  if (error.code === "unauthenticated") return new Failure(error.code, "there is no answer without a token");
  const sentence = error.details?.find(({ type }) => type === "knight.v1.Sentence")?.debug;
  // A flag is of use only to the server's owner.
  return new Failure(error.code, retold(sentence) ?? error.message.replace(/ \(--[a-z-]+\)$/, ""));
}

/** The page's boards are too small for numbers of eight bytes. @param {IntArray | undefined} array @returns {number[]} */
export function numbersIn(array) {
  if (!array) return [];
  const { buffer } = Uint8Array.from(atob(array.data), (letter) => letter.charCodeAt(0));
  return [...(array.width === 1 ? new Int8Array(buffer) : array.width === 2 ? new Int16Array(buffer) : new Int32Array(buffer))];
}

/** A stream's message follows a flag byte and its length. @param {string} json */
function framed(json) {
  const bytes = new TextEncoder().encode(json);
  const header = new DataView(new ArrayBuffer(5));
  header.setUint32(1, bytes.length);
  return new Blob([header, bytes]);
}

/** @param {ReadableStream<Uint8Array>} body @returns {AsyncGenerator<object>} */
async function* messages(body) {
  const reader = body.getReader();
  let bytes = new Uint8Array();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const joined = new Uint8Array(bytes.length + part.value.length);
    joined.set(bytes);
    joined.set(part.value, bytes.length);
    bytes = joined;
    while (bytes.length >= 5) {
      const end = 5 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(1);
      if (bytes.length < end) break;
      const message = JSON.parse(new TextDecoder().decode(bytes.subarray(5, end)));
      // Flag 2 marks the end.
      if (bytes[0] === 2 && message.error) throw failure(message.error, 200);
      if (bytes[0] === 2) return;
      yield message;
      bytes = bytes.subarray(end);
    }
  }
  throw new Failure("unavailable", "the server's answer was cut off");
}

/**
 * Gives `take` each reply as it comes. Rejects only with a `Failure`.
 * @param {Call} call @param {string} token @param {AbortSignal} unwanted @param {(reply: object) => void} take
 */
export async function send({ method, request, patience = PATIENCE }, token, unwanted, take) {
  const isStream = STREAMS.includes(method);
  const type = isStream ? "application/connect+json" : "application/json";
  const headers = new Headers({ "content-type": type, "connect-protocol-version": "1" });
  if (token) headers.set("authorization", `Bearer ${token}`);
  const json = JSON.stringify(request);
  const silence = new AbortController();
  const wait = () => setTimeout(() => silence.abort(), 1000 * patience);
  let timer = wait();
  try {
    const signal = AbortSignal.any([unwanted, silence.signal]);
    const body = isStream ? framed(json) : json;
    const response = await fetch(`knight.v1.KnightSolver/${method}`, { method: "POST", headers, body, signal });
    if (!response.ok || !response.body || !response.headers.get("content-type")?.startsWith(type)) {
      throw failure(await response.json().catch(() => undefined), response.status);
    }
    for await (const reply of isStream ? messages(response.body) : [await response.json()]) {
      clearTimeout(timer);
      timer = wait();
      take(reply);
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (silence.signal.aborted) throw new Failure("deadline_exceeded", `the server did not answer in ${patience} seconds`);
    throw new Failure("unavailable", "the server can't be reached");
  } finally {
    clearTimeout(timer);
  }
}
