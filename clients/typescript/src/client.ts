import { create, type DescMessage, type DescMethod, type MessageInitShape } from "@bufbuild/protobuf";
import { type CallOptions, type Client as Generated, createClient, makeAnyClient, type Transport } from "@connectrpc/connect";

import { numbers } from "./arrays.js";
import { Attempts, type Token } from "./attempts.js";
import { type Batch, type BatchOptions, Pairs, streamBatch } from "./batch.js";
import { asKnightError, cutShort } from "./errors.js";
import * as pb from "./gen/knight/v1/solver_pb.js";
import { leavable } from "./streams.js";

export interface ClientOptions {
  /** The bearer token, or a function that gives the present one. */
  token?: Token;
}

/** A whole `CostField`, with the fields of its replies joined. */
export interface Field {
  costs: Float64Array;
  nextMoves: Float64Array;
  offsets: number[];
}

/** `FindTour` as one reply, with all its squares. */
export type Tour = Pick<pb.FindTourResponse, "verdict" | "reason" | "sentence" | "method" | "length"> & { squares: Float64Array };

/**
 * A method for each call of the service, and a few that join a stream's replies. All of them throw
 * `KnightError`. The three calls that send streams are not retried, and send the board as it is.
 */
export interface Client extends Generated<typeof pb.KnightSolver> {
  /** The fewest moves, or -1, in order and some at a time. It goes on from its last answer after a break. */
  streamBatch(batch: Batch, options?: BatchOptions): AsyncGenerator<Float64Array>;
  /** `streamBatch` with all the answers in one array. */
  batch(batch: Batch, options?: BatchOptions): Promise<Float64Array>;
  /** A whole `DistanceField`: the moves to each square in board order, or -1. */
  distances(request: MessageInitShape<typeof pb.DistanceFieldRequestSchema>, options?: CallOptions): Promise<Float64Array>;
  costs(request: MessageInitShape<typeof pb.CostFieldRequestSchema>, options?: CallOptions): Promise<Field>;
  tour(request: MessageInitShape<typeof pb.FindTourRequestSchema>, options?: CallOptions): Promise<Tour>;
}

/** A client on your own transport, which must use the binary format. */
export function clientOn(transport: Transport, { token }: ClientOptions = {}): Client {
  const bare = createClient(pb.KnightSolver, transport);

  /** Gives one or more. It starts again after a break at any point. */
  function allReplies<Request extends Parameters<Attempts["retry"]>[0], Reply>(
    call: (request: NoInfer<Request>, options: CallOptions) => AsyncIterable<Reply>,
    request: Request,
    options: CallOptions = {},
  ): Promise<Reply[]> {
    return new Attempts(options, token).retry(request, async (sent, own) => {
      const parts = [];
      for await (const part of call(sent, own)) parts.push(part);
      if (parts.length === 0) throw cutShort();
      return parts;
    });
  }

  return {
    ...makeAnyClient(pb.KnightSolver, (method) => retrying(method, bare[method.localName as keyof typeof bare] as Call<unknown>, token)) as typeof bare,
    streamBatch: (batch, options = {}) => streamBatch(transport, batch, options, token),
    async batch(batch, options = {}) {
      const moves = new Float64Array(new Pairs(batch).count);
      let filled = 0;
      for await (const part of streamBatch(transport, batch, options, token)) {
        moves.set(part, filled);
        filled += part.length;
      }
      return moves;
    },
    async distances(request, options) {
      const parts = await allReplies(bare.distanceField, { ...create(pb.DistanceFieldRequestSchema, request), raw: true }, options);
      return numbers(parts.map((part) => part.rawMoves));
    },
    async costs(request, options) {
      const parts = await allReplies(bare.costField, create(pb.CostFieldRequestSchema, request), options);
      const [costs, nextMoves] = (["costs", "nextMoves"] as const).map((name) => numbers(parts.map((part) => part[name])));
      return { costs, nextMoves, offsets: parts[0].offsets };
    },
    async tour(request, options) {
      const parts = await allReplies(bare.findTour, { ...create(pb.FindTourRequestSchema, request), raw: true }, options);
      const { verdict, reason, sentence, method, length } = parts[0];
      return { verdict, reason, sentence, method, length, squares: numbers(parts.map((part) => part.rawSquares)) };
    },
  };
}

/** A generated method, whatever its messages. */
type Call<Result> = (request: unknown, options: CallOptions) => Result;

/** Wraps a generated method. A server's stream is retried until its first reply. */
function retrying(method: DescMethod, call: Call<unknown>, token?: Token): Call<unknown> {
  const message = (request: unknown) => create(method.input, request as MessageInitShape<DescMessage>);
  const reply = (request: unknown, options: CallOptions) => (call(request, options) as Promise<unknown>).catch(rethrow);
  const replies = (request: unknown, options: CallOptions) =>
    leavable((signal) => call(request, { ...options, signal }) as AsyncIterable<unknown>, options.signal);
  const withToken = async (options: CallOptions) => ({ ...options, ...(await new Attempts(options, token).prepare()) });
  switch (method.methodKind) {
    case "unary":
      return async (request, options = {}) => new Attempts(options, token).retry(message(request), reply);
    case "server_streaming":
      return async function* (request, options = {}) {
        const { first, rest } = await new Attempts(options, token).retry(message(request), async (sent, own) => {
          const rest = replies(sent, own);
          return { first: await rest.next(), rest };
        });
        try {
          if (!first.done) yield first.value;
          yield* rest;
        } finally {
          await rest.return();
        }
      };
    case "client_streaming":
      return async (requests, options = {}) => reply(requests, await withToken(options));
    case "bidi_streaming":
      return async function* (requests, options = {}) {
        yield* replies(requests, await withToken(options));
      };
  }
}

function rethrow(error: unknown): never {
  throw asKnightError(error);
}

/** The URL of an address. Without TLS, a token goes only to this machine or to `http://`. */
export function baseUrl(address: string, { token }: ClientOptions): string {
  if (/^https?:\/\//.test(address)) return address;
  if (token !== undefined && !/^(localhost|127(\.\d+){3}|\[::1\]):\d+$/.test(address)) {
    throw new TypeError(`the token would go to ${address} in the clear; write https://${address} for TLS, or http://${address} to allow that`);
  }
  return `http://${address}`;
}
