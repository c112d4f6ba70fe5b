package knight;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import knight.v1.ExceededLimit;
import knight.v1.QueryError;

/** Why a call, or one pair of a batch, failed. "No path" and "no tour" are answers. */
public final class KnightException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final QueryError wire;
  private final long index;

  KnightException(QueryError wire, long index) {
    super(index < 0 ? wire.getMessage() : "pair " + index + ": " + wire.getMessage());
    this.wire = wire;
    this.index = index;
  }

  KnightException(Status.Code code, String field, String message) {
    this(QueryError.newBuilder().setCode(code.value()).setField(field).setMessage(message).build(), -1);
  }

  static KnightException invalid(String field, String message) {
    return new KnightException(Status.Code.INVALID_ARGUMENT, field, message);
  }

  static KnightException cutShort() {
    return new KnightException(Status.Code.UNAVAILABLE, "", "the stream ended before its last answer");
  }

  /** Reads the error of a generated stub. */
  public static KnightException from(StatusRuntimeException error) {
    var wire = QueryError.newBuilder();
    for (Any detail : StatusProto.fromStatusAndTrailers(error.getStatus(), error.getTrailers()).getDetailsList()) {
      try {
        if (detail.is(QueryError.class)) {
          wire.mergeFrom(detail.getValue());
        }
      } catch (InvalidProtocolBufferException garbled) {
        error.addSuppressed(garbled);
      }
    }
    Status status = error.getStatus();
    String words = Optional.ofNullable(status.getDescription()).orElse(status.getCode().name());
    // For a failed connection, gRPC's own words are only "io exception".
    wire.setMessage(status.getCause() == null ? words : words + ": " + status.getCause());
    var failure = new KnightException(wire.setCode(status.getCode().value()).build(), -1);
    failure.initCause(error);
    return failure;
  }

  /** The gRPC status. */
  public Status.Code code() {
    return Status.fromCodeValue(wire.getCode()).getCode();
  }

  /** The part of the request that is at fault, such as "start.row", or "". */
  public String field() {
    return wire.getField();
  }

  /** The limit that the request is past. */
  public Optional<ExceededLimit> limit() {
    return wire.hasExceededLimit() ? Optional.of(wire.getExceededLimit()) : Optional.empty();
  }

  /** How long a busy server asked to be left alone. */
  public Duration retryAfter() {
    return Duration.ofMillis(wire.getRetryAfterMs());
  }

  /** A bad pair's place among its batch's answers, from 0. */
  public OptionalLong index() {
    return index < 0 ? OptionalLong.empty() : OptionalLong.of(index);
  }
}
