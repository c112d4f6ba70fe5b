import { create } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";

import { type ExceededLimit, type QueryError, QueryErrorSchema } from "./gen/knight/v1/solver_pb.js";

/** Why a call, or one pair of a batch, failed. "No path" and "no tour" are answers. */
export class KnightError extends Error {
  override readonly name = "KnightError";
  readonly code: Code;
  /** The part of the request that is at fault, such as "start.row", or "". */
  readonly field: string;
  /** The limit that the request is past. */
  readonly limit?: ExceededLimit;
  /** How long a busy server asked to be left alone. */
  readonly retryAfterMs: number;

  /** @param index A bad pair's place among its batch's answers, from 0. */
  constructor(
    wire: QueryError,
    readonly index?: number,
  ) {
    super(index === undefined ? wire.message : `pair ${index}: ${wire.message}`);
    this.code = wire.code;
    this.field = wire.field;
    this.limit = wire.exceededLimit;
    this.retryAfterMs = wire.retryAfterMs;
  }
}

export function failure(code: Code, message: string, field = ""): KnightError {
  return new KnightError(create(QueryErrorSchema, { code, message, field }));
}

export function invalid(field: string, message: string): KnightError {
  return failure(Code.InvalidArgument, message, field);
}

export function cutShort(): KnightError {
  return failure(Code.Unavailable, "the stream ended before its last answer");
}

export function asKnightError(thrown: unknown): KnightError {
  if (thrown instanceof KnightError) return thrown;
  const error = ConnectError.from(thrown);
  const [wire = create(QueryErrorSchema)] = error.findDetails(QueryErrorSchema);
  // Connect calls a request that it can't encode, as with a row of 1.5, INTERNAL. That would be retried.
  const code = error.rawMessage.startsWith("serialize binary") ? Code.InvalidArgument : error.code;
  return new KnightError({ ...wire, code, message: error.rawMessage });
}
