package knight;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status.Code;
import io.grpc.stub.MetadataUtils;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import knight.v1.BatchMinMovesRequest;
import knight.v1.Board;
import knight.v1.CountToursRequest;
import knight.v1.FindTourRequest;
import knight.v1.HittingTimeRequest;
import knight.v1.Square;

/** The tries of one call. */
final class Attempts {
  private static final int USUAL_ATTEMPTS = 10;
  private static final long FIRST_BACKOFF_MS = 50;
  private static final long LONGEST_BACKOFF_MS = 2000;
  /** After these, a proxy that hashes would probably only choose the same replica again. */
  private static final int FAILURES_WITH_AFFINITY = 2;
  /** A proxy that loses a replica resets the stream, which arrives as any of these. */
  private static final Set<Code> RESETS = Set.of(Code.CANCELLED, Code.INTERNAL, Code.UNKNOWN);
  private static final Metadata.Key<String> AFFINITY = Metadata.Key.of("knight-affinity", Metadata.ASCII_STRING_MARSHALLER);

  private final ManagedChannel channel;
  private final CallOptions options;
  /** The sooner of the options' deadline and the context's, or null. */
  private final Deadline deadline;
  private int failures;
  private boolean sendsMap;

  Attempts(ManagedChannel channel, CallOptions options) {
    this.channel = channel;
    this.options = options;
    Deadline own = options.getDeadline();
    Deadline inherited = Context.current().getDeadline();
    deadline = own == null || inherited != null && inherited.isBefore(own) ? inherited : own;
  }

  void startAfresh() {
    failures = 0;
    sendsMap = false;
  }

  /** The request as the next try sends it. */
  @SuppressWarnings("unchecked")
  <Q extends Message> Q toSend(Q request) {
    if (sendsMap || !(field(request, "board") instanceof Board board)) {
      return request;
    }
    FieldDescriptor place = request.getDescriptorForType().findFieldByName("board");
    return (Q) request.toBuilder().setField(place, Boards.byHash(board)).build();
  }

  /** Makes the next try. It sends {@code message}, and is routed by {@code request}, which may be a part of that. */
  <Q, R> Replies<R> begin(MethodDescriptor<Q, R> method, Message request, Q message) {
    var headers = new Metadata();
    if (failures < FAILURES_WITH_AFFINITY && field(request, "board") instanceof Board board) {
      headers.put(AFFINITY, affinity(board, request));
    }
    return new Replies<>(MetadataUtils.newAttachHeadersInterceptor(headers).interceptCall(method, options, channel), message);
  }

  /** Waits for the next try. If there is to be none, it throws the error. */
  void pauseAfter(KnightException error) {
    if (error.code() == Code.NOT_FOUND && !sendsMap) {
      sendsMap = true;
      return;
    }
    long backoff = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS << Math.min(failures++, 16));
    long pause = Math.max(error.retryAfter().toMillis(), ThreadLocalRandom.current().nextLong(backoff / 2, backoff));
    boolean hasTries = failures < USUAL_ATTEMPTS;
    boolean isRetried = error.code() == Code.UNAVAILABLE ? hasTries || deadline != null : hasTries && RESETS.contains(error.code());
    boolean isLate = deadline != null && deadline.timeRemaining(MILLISECONDS) < pause;
    if (!isRetried || isLate || channel.isShutdown() || Context.current().isCancelled()) {
      throw error;
    }
    // Or gRPC would wait up to two minutes before it looks for a server that is back.
    channel.resetConnectBackoff();
    try {
      Thread.sleep(pause);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw error; // NOPMD: the call's error says more than the interruption
    }
  }

  /** What the server's cache goes by: the board, the start if any, and a large map. */
  private static String affinity(Board board, Message request) {
    var name = new StringBuilder(board.getInfinite() ? "infinite" : board.getRows() + "x" + board.getCols());
    board.getLayersList().forEach(side -> name.append('x').append(side));
    List<Long> start = new ArrayList<>();
    if (request instanceof BatchMinMovesRequest batch) {
      int size = Batch.squareSize(batch);
      boolean byTarget = batch.getTargetsCount() == size && batch.getStartsCount() > size;
      (byTarget ? batch.getTargetsList() : batch.getStartsList()).stream().limit(size).forEach(start::add);
    } else if (field(request, "start") instanceof Square square
        && !(request instanceof FindTourRequest || request instanceof CountToursRequest || request instanceof HittingTimeRequest)) {
      start.addAll(List.of(square.getRow(), square.getCol()));
      start.addAll(square.getLayersList());
    }
    start.forEach(number -> name.append(':').append(number));
    byte[] hash = board.getBlockedMaskSha256().concat(board.getCostsSha256()).toByteArray();
    return hash.length < 8 ? name.toString() : name + ":" + HexFormat.of().formatHex(hash, 0, 8);
  }

  /** Null if the request has no such field, or it is unset. */
  private static Object field(Message request, String name) {
    FieldDescriptor field = request.getDescriptorForType().findFieldByName(name);
    return field != null && request.hasField(field) ? request.getField(field) : null;
  }
}
