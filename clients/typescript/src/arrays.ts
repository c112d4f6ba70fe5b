// Numbers to and from the wire, without a bigint for each.

import { WireType } from "@bufbuild/protobuf/wire";
import type { DescField, UnknownField } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";

import { int64, type Integer } from "./board.js";
import { failure } from "./errors.js";
import type { IntArray } from "./gen/knight/v1/solver_pb.js";

/** The numbers of some raw arrays, joined. One past 2^53 is an error, since it would be rounded. */
export function numbers(arrays: readonly (IntArray | undefined)[]): Float64Array {
  const given = arrays.filter((array) => array !== undefined).filter(({ width }) => width > 0);
  const joined = new Float64Array(given.reduce((size, { width, data }) => size + data.length / width, 0));
  let filled = 0;
  for (const { width, data } of given) {
    // The copy is aligned. Typed arrays are little-endian wherever browsers and Node.js are in use.
    const { buffer } = new Uint8Array(data);
    const Narrow = width === 1 ? Int8Array : width === 2 ? Int16Array : Int32Array;
    joined.set(width === 8 ? Float64Array.from(new BigInt64Array(buffer), exactly) : new Narrow(buffer), filled);
    filled += data.length / width;
  }
  return joined;
}

function exactly(wide: bigint): number {
  if (Number.isSafeInteger(Number(wide))) return Number(wide);
  throw failure(Code.OutOfRange, `${wide} is past 2^53; the generated calls give it as a bigint`);
}

/** A stretch of a list, ready encoded as a field of packed `sint64`s. */
export function packed(field: DescField, list: ArrayLike<Integer>, from: number, to: number): UnknownField {
  const LENGTH_BYTES = 4;
  const bytes = new Uint8Array(LENGTH_BYTES + 10 * (to - from));
  let end = LENGTH_BYTES;
  for (let index = from; index < to; index++) {
    const given = list[index];
    if (typeof given === "number" && (given | 0) === given) {
      let rest = (given << 1) ^ (given >> 31);
      for (; rest >>> 7; rest >>>= 7) bytes[end++] = rest | 0x80;
      bytes[end++] = rest;
    } else {
      let rest = (int64(given) << 1n) ^ (int64(given) >> 63n);
      for (; rest >> 7n; rest >>= 7n) bytes[end++] = Number(rest & 0x7fn) | 0x80;
      bytes[end++] = Number(rest);
    }
  }
  // A varint may be padded, so the length has its place before it is known.
  for (let digit = 0; digit < LENGTH_BYTES; digit++) {
    bytes[digit] = (((end - LENGTH_BYTES) >> (7 * digit)) & 0x7f) | (digit < LENGTH_BYTES - 1 ? 0x80 : 0);
  }
  return { no: field.number, wireType: WireType.LengthDelimited, data: bytes.subarray(0, end) };
}
