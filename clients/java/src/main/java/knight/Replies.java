package knight;

import io.grpc.ClientCall;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.util.Iterator;

/** The replies to one attempt. Its error is kept and not thrown, so that it is never mixed up with a listener's. */
final class Replies<R> implements AutoCloseable {
  private final ClientCall<?, R> call;
  private final Iterator<R> iterator;
  private boolean isOver;
  private KnightException error;

  <Q> Replies(ClientCall<Q, R> call, Q request) {
    this.call = call;
    iterator = ClientCalls.blockingServerStreamingCall(call, request);
  }

  boolean hasNext() {
    try {
      isOver = !iterator.hasNext();
    } catch (StatusRuntimeException ending) {
      isOver = true;
      error = KnightException.from(ending);
    }
    return !isOver;
  }

  R next() {
    return iterator.next();
  }

  /** Null unless the call has failed. */
  KnightException error() {
    return error;
  }

  @Override
  public void close() {
    if (!isOver) {
      call.cancel("the caller left", null);
    }
  }
}
