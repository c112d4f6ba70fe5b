import { asKnightError } from "./errors.js";

/** A call's replies. Unlike Connect's own stream, it ends the call when its reader leaves, and throws `KnightError`. */
export async function* leavable<Reply>(
  open: (signal: AbortSignal) => AsyncIterable<Reply> | Promise<AsyncIterable<Reply>>,
  signal?: AbortSignal,
): AsyncGenerator<Reply, void> {
  const leaving = new AbortController();
  let replies: AsyncIterator<Reply> | undefined;
  try {
    replies = (await open(signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal))[Symbol.asyncIterator]();
    for (let reply = await replies.next(); !reply.done; reply = await replies.next()) yield reply.value;
  } catch (error) {
    throw asKnightError(error);
  } finally {
    leaving.abort();
    // Connect stops its deadline's timer, which keeps a process alive, only at a read that ends or fails.
    while (await replies?.next().then(({ done }) => !done, () => false));
  }
}
