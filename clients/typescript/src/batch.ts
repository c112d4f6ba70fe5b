import { create, type DescMethodServerStreaming, type MessageInitShape } from "@bufbuild/protobuf";
import type { CallOptions, Transport } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";

import { numbers, packed } from "./arrays.js";
import { Attempts, type Token } from "./attempts.js";
import type { Integer } from "./board.js";
import { cutShort, invalid, KnightError } from "./errors.js";
import * as pb from "./gen/knight/v1/solver_pb.js";
import { leavable } from "./streams.js";

/** The most numbers in one list of a request, so that any two lists fit a message. */
const MOST_NUMBERS = 1 << 18;

/** Browsers can't send a stream. With one request, this is the same on the wire. */
const METHOD: DescMethodServerStreaming<typeof pb.StreamBatchMinMovesRequestSchema, typeof pb.StreamBatchMinMovesResponseSchema> = {
  ...pb.KnightSolver.method.streamBatchMinMoves,
  methodKind: "server_streaming",
};

/** A `BatchMinMovesRequest` of any size, whose flat lists of squares may be plain or typed arrays. */
export interface Batch {
  board: MessageInitShape<typeof pb.BoardSchema>;
  piece?: MessageInitShape<typeof pb.PieceSchema>;
  starts: ArrayLike<Integer>;
  targets: ArrayLike<Integer>;
  allPairs?: boolean;
  dimensions?: number;
}

export interface BatchOptions extends Pick<CallOptions, "headers" | "signal" | "timeoutMs"> {
  /** Takes the errors of bad pairs, whose answers are then -2. Without it, the first is thrown. */
  onBadPair?: (error: KnightError) => void;
}

export async function* streamBatch(transport: Transport, batch: Batch, options: BatchOptions, token?: Token): AsyncGenerator<Float64Array> {
  const pairs = new Pairs(batch);
  const attempts = new Attempts(options, token);
  for (let done = 0; done < pairs.count; ) {
    const first = done;
    const { request, start } = pairs.from(first);
    const { board, headers, timeoutMs } = await attempts.prepare(request.board, start);
    const sent = createAsyncIterable([{ batch: { ...request, board } }]);
    const open = async (signal: AbortSignal) => (await transport.stream(METHOD, signal, timeoutMs, headers, sent)).message;
    const replies = async function* () {
      try {
        for await (const reply of leavable(open, options.signal)) {
          if (reply.error) throw new KnightError(reply.error);
          yield reply;
        }
        if (done === first) throw cutShort();
      } catch (error) {
        if (done < pairs.count) await attempts.pauseAfter(error);
      }
    };
    // What is thrown here is not the connection's fault, and so gets no retry.
    for await (const reply of replies()) {
      const moves = numbers([reply.moves]);
      for (const { index, error = create(pb.QueryErrorSchema) } of reply.failed) {
        const badPair = new KnightError(error, first + Number(index));
        if (!options.onBadPair) {
          yield moves.subarray(0, first + Number(index) - done);
          throw badPair;
        }
        options.onBadPair(badPair);
      }
      if (moves.length === 0) continue;
      done += moves.length;
      attempts.startAfresh();
      yield moves;
    }
  }
}

/** A row for each start: with every target in a table, and otherwise with its own. */
export class Pairs {
  readonly count: number;
  readonly #request: pb.BatchMinMovesRequest;
  readonly #size: number;
  readonly #cols: number;
  readonly #isTable: boolean;

  constructor(private readonly batch: Batch) {
    const { board, dimensions } = (this.#request = create(pb.BatchMinMovesRequestSchema, { ...batch, starts: [], targets: [] }));
    const size = (this.#size = board?.infinite ? Math.max(2, dimensions) : 2 + (board?.layers.length ?? 0));
    const [starts, targets] = (["starts", "targets"] as const).map((name) => {
      const { length } = batch[name];
      if (length % size !== 0) throw invalid(name, `${name} needs ${size} numbers a square, and has ${length}`);
      return length / size;
    });
    this.#isTable = batch.allPairs === true || starts === 1 || targets === 1;
    if (!this.#isTable && starts !== targets) {
      throw invalid("targets", `there are ${starts} starts and ${targets} targets; give as many of each, or just one of either`);
    }
    this.#cols = this.#isTable ? targets : 1;
    this.count = starts * this.#cols;
  }

  /** The request for the pair at `first` and as many after it as fit, and the square to route it by. */
  from(first: number): { request: pb.BatchMinMovesRequest; start: Integer[] } {
    const { starts, targets } = this.batch;
    const [size, cols, most] = [this.#size, this.#cols, Math.floor(MOST_NUMBERS / this.#size)];
    const [row, col] = [Math.floor(first / cols), first % cols];
    const some = (name: "starts" | "targets", from: number, count: number) =>
      packed(pb.BatchMinMovesRequestSchema.field[name], this.batch[name], from * size, Math.min(this.batch[name].length, (from + count) * size));
    const $unknown = [some("starts", row, col > 0 || cols > most ? 1 : most), some("targets", this.#isTable ? col : row, most)];
    const start = Array.from({ length: size }, (_, axis) => (targets.length === size && starts.length > size ? targets[axis] : starts[row * size + axis]));
    return { request: { ...this.#request, $unknown }, start };
  }
}
