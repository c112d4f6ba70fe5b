import { type CallOptions, Code } from "@connectrpc/connect";

import { byHash, type Integer } from "./board.js";
import { asKnightError, failure } from "./errors.js";
import type { Board, Square } from "./gen/knight/v1/solver_pb.js";

const USUAL_ATTEMPTS = 10;
const FIRST_BACKOFF_MS = 50;
const LONGEST_BACKOFF_MS = 2000;
/** After these, a proxy that hashes would probably only choose the same replica again. */
const FAILURES_WITH_AFFINITY = 2;
/** A proxy that loses a replica resets the stream, which arrives as any of these. */
const RESETS = [Code.Aborted, Code.Canceled, Code.Internal, Code.Unknown];

export type Token = string | (() => string | Promise<string>);

/** The tries of one call. */
export class Attempts {
  readonly #deadline: number;
  #failures = 0;
  #sendsMap = false;

  constructor(
    private readonly options: CallOptions,
    private readonly token?: Token,
  ) {
    // As in Connect, a timeout of 0 is none.
    this.#deadline = performance.now() + (options.timeoutMs || Infinity);
  }

  startAfresh(): void {
    this.#failures = 0;
    this.#sendsMap = false;
  }

  /** The board, headers and timeout of the next try. */
  async prepare(board?: Board, start: ArrayLike<Integer> = []): Promise<{ board?: Board; headers: Headers; timeoutMs?: number }> {
    const headers = new Headers(this.options.headers);
    const token = typeof this.token === "function" ? await this.token() : this.token;
    if (token !== undefined) headers.set("authorization", `Bearer ${token.trim()}`);
    if (board && !headers.has("knight-affinity") && this.#failures < FAILURES_WITH_AFFINITY) {
      headers.set("knight-affinity", affinity(board, start));
    }
    const left = Math.max(1, Math.ceil(this.#deadline - performance.now()));
    return { board: board && !this.#sendsMap ? byHash(board) : board, headers, timeoutMs: left < Infinity ? left : undefined };
  }

  /** Waits for the next try. If there is to be none, it throws the call's error. */
  async pauseAfter(thrown: unknown): Promise<void> {
    const error = asKnightError(thrown);
    if (error.code === Code.NotFound && !this.#sendsMap) {
      this.#sendsMap = true;
      return;
    }
    const backoff = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** this.#failures++);
    const pause = Math.max(error.retryAfterMs, (backoff * (1 + Math.random())) / 2);
    const hasTries = this.#failures < USUAL_ATTEMPTS;
    const isRetried = error.code === Code.Unavailable ? hasTries || this.#deadline < Infinity : hasTries && RESETS.includes(error.code);
    const { signal } = this.options;
    if (!isRetried || signal?.aborted || performance.now() + pause > this.#deadline) throw error;
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, pause);
      signal?.addEventListener("abort", wake);
    });
    if (signal?.aborted) throw failure(Code.Canceled, "the call was aborted");
  }

  /** Makes a call of one request until it succeeds. */
  async retry<Request extends { $typeName: string; board?: Board; start?: Square }, Result>(
    request: Request,
    attempt: (sent: Request, options: CallOptions) => Promise<Result>,
  ): Promise<Result> {
    // The start of a tour or a hitting time is no part of what the server keeps.
    const start = /Tour|HittingTime/.test(request.$typeName) ? undefined : request.start;
    for (;;) {
      const { board, ...options } = await this.prepare(request.board, start && [start.row, start.col, ...start.layers]);
      try {
        return await attempt({ ...request, board }, { ...this.options, ...options });
      } catch (error) {
        await this.pauseAfter(error);
      }
    }
  }
}

/** What the server's cache goes by: the board, the start if any, and a large map. */
function affinity(board: Board, start: ArrayLike<Integer>): string {
  const name = board.infinite ? "infinite" : [board.rows, board.cols, ...board.layers].join("x");
  const hash = board.blockedMaskSha256.length ? board.blockedMaskSha256 : board.costsSha256;
  const digest = Array.from(hash.subarray(0, 8), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return [name, ...Array.from(start), ...(digest ? [digest] : [])].join(":");
}
