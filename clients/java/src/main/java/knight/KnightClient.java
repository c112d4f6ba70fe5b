package knight;

import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import knight.v1.Board;
import knight.v1.CostFieldRequest;
import knight.v1.CostFieldResponse;
import knight.v1.DistanceFieldRequest;
import knight.v1.DistanceFieldResponse;
import knight.v1.FindTourRequest;
import knight.v1.FindTourResponse;
import knight.v1.KnightSolverGrpc;
import knight.v1.MinMovesRequest;
import knight.v1.Square;
import knight.v1.StreamBatchMinMovesRequest;
import knight.v1.StreamBatchMinMovesResponse;

/**
 * A connection to a server or a proxy, which threads may share. It names large maps by hash, sets the
 * {@code knight-affinity} header, and retries until its timeout. Calls throw {@link KnightException}.
 */
public final class KnightClient implements AutoCloseable {
  private final ManagedChannel channel;
  private final Duration timeout;

  /** A whole cost field, with the fields of its replies joined. */
  public record Field(long[] costs, long[] nextMoves, List<Integer> offsets) {}

  /** A tour's first reply, which has the verdict, and all its squares, packed. */
  public record Tour(FindTourResponse heading, long[] squares) {}

  private KnightClient(ManagedChannel channel, Duration timeout) {
    this.channel = channel;
    this.timeout = timeout;
  }

  /** A client for {@code HOST:PORT}, {@code https://HOST:PORT} or {@code unix:PATH}. It connects at the first call. */
  public static KnightClient connect(String address) {
    return connect(address, null);
  }

  /** The same with a bearer token, as in {@link Channels#builder}. */
  public static KnightClient connect(String address, Supplier<String> token) {
    return on(Channels.builder(address, token, null).build());
  }

  /** A client on your own channel, which it closes in the end. See {@link Channels#builder}. */
  public static KnightClient on(ManagedChannel channel) {
    return new KnightClient(channel, null);
  }

  /** A client on the same connection whose calls each take this long at most, with their retries. Closing either closes both. */
  public KnightClient withTimeout(Duration limit) {
    return new KnightClient(channel, limit);
  }

  /** For the generated stubs, which also make the calls that send streams. They get the token and nothing else. */
  public ManagedChannel channel() {
    return channel;
  }

  /** The knight's fewest moves, or -1. */
  public long minMoves(Board board, Square start, Square target) {
    var request = MinMovesRequest.newBuilder().setBoard(board).setStart(start).setTarget(target).build();
    return call(KnightSolverGrpc.getMinMovesMethod(), request).getMoves();
  }

  /** Makes any call with one reply, such as {@code KnightSolverGrpc.getFindRoutesMethod()}. */
  public <Q extends Message, R> R call(MethodDescriptor<Q, R> method, Q request) {
    if (method.getType() != MethodDescriptor.MethodType.UNARY) {
      throw new IllegalArgumentException(method.getBareMethodName() + " has a stream");
    }
    return whole(method, request).get(0);
  }

  /** Makes any call with one request, and gives all its replies. It starts again after a break at any point. */
  public <Q extends Message, R> List<R> replies(MethodDescriptor<Q, R> method, Q request) {
    var attempts = attempts();
    while (true) {
      try (Replies<R> replies = attempts.begin(method, request, attempts.toSend(request))) {
        List<R> all = new ArrayList<>();
        while (replies.hasNext()) {
          all.add(replies.next());
        }
        if (replies.error() == null) {
          return all;
        }
        attempts.pauseAfter(replies.error());
      }
    }
  }

  /** The same for replies that are wanted as they come. It is retried only until the first of them. */
  public <Q extends Message, R> void stream(MethodDescriptor<Q, R> method, Q request, Consumer<R> listener) {
    var attempts = attempts();
    while (true) {
      try (Replies<R> replies = attempts.begin(method, request, attempts.toSend(request))) {
        boolean hasBegun = false;
        while (replies.hasNext()) {
          hasBegun = true;
          listener.accept(replies.next());
        }
        if (replies.error() == null) {
          return;
        } else if (hasBegun) {
          throw replies.error();
        }
        attempts.pauseAfter(replies.error());
      }
    }
  }

  /** A whole distance field: the moves to each square in board order, or -1. */
  public long[] distances(DistanceFieldRequest request) {
    var parts = whole(KnightSolverGrpc.getDistanceFieldMethod(), request.toBuilder().setRaw(true).build());
    return IntArrays.joined(parts, DistanceFieldResponse::getRawMoves);
  }

  /** A whole cost field. */
  public Field costs(CostFieldRequest request) {
    var parts = whole(KnightSolverGrpc.getCostFieldMethod(), request);
    long[] costs = IntArrays.joined(parts, CostFieldResponse::getCosts);
    return new Field(costs, IntArrays.joined(parts, CostFieldResponse::getNextMoves), parts.get(0).getOffsetsList());
  }

  /** A whole tour, or the reason why there is none. */
  public Tour tour(FindTourRequest request) {
    var parts = whole(KnightSolverGrpc.getFindTourMethod(), request.toBuilder().setRaw(true).build());
    return new Tour(parts.get(0).toBuilder().clearRawSquares().build(), IntArrays.joined(parts, FindTourResponse::getRawSquares));
  }

  /** The fewest moves, or -1, for each pair. */
  public long[] batch(Batch batch) {
    var moves = LongBuffer.allocate(Math.toIntExact(batch.count()));
    streamBatch(batch, moves::put);
    return moves.array();
  }

  /** Gives a batch's answers in order, some at a time. It goes on from its last answer after a break. */
  public void streamBatch(Batch batch, Consumer<long[]> listener) {
    var attempts = attempts();
    long count = batch.count();
    long done = 0;
    Batch.Block next = null;
    while (done < count) {
      long first = done;
      Batch.Block block = next != null && next.first() == first ? next : batch.from(first);
      var request = StreamBatchMinMovesRequest.newBuilder().setBatch(attempts.toSend(block.request())).build();
      try (var replies = attempts.begin(KnightSolverGrpc.getStreamBatchMinMovesMethod(), block.request(), request)) {
        // It is encoded while the server works on this one.
        next = block.end() < count ? batch.from(block.end()) : block;
        KnightException error = null;
        while (replies.hasNext()) {
          StreamBatchMinMovesResponse reply = replies.next();
          error = reply.hasError() ? new KnightException(reply.getError(), -1) : null;
          long[] moves = IntArrays.joined(List.of(reply), StreamBatchMinMovesResponse::getMoves);
          for (var failed : reply.getFailedList()) {
            var badPair = new KnightException(failed.getError(), first + failed.getIndex());
            if (!batch.report(badPair)) {
              listener.accept(Arrays.copyOf(moves, (int) (first + failed.getIndex() - done)));
              throw badPair;
            }
          }
          if (moves.length > 0) {
            done += moves.length;
            attempts.startAfresh();
            listener.accept(moves);
          }
        }
        error = error == null ? replies.error() : error;
        if (done < count && (error != null || done == first)) {
          attempts.pauseAfter(error == null ? KnightException.cutShort() : error);
        }
      }
    }
  }

  /** Ends the connection and its calls. */
  @Override
  public void close() {
    channel.shutdownNow();
  }

  private <Q extends Message, R> List<R> whole(MethodDescriptor<Q, R> method, Q request) {
    List<R> parts = replies(method, request);
    if (parts.isEmpty()) {
      throw KnightException.cutShort();
    }
    return parts;
  }

  private Attempts attempts() {
    return new Attempts(channel, timeout == null ? CallOptions.DEFAULT : CallOptions.DEFAULT.withDeadlineAfter(timeout));
  }
}
