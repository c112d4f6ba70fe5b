package example;

import com.google.gson.Gson;
import com.google.gson.reflect.TypeToken;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.BadRequest;
import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import knight.v1.BatchMinMovesRequest;
import knight.v1.Board;
import knight.v1.FindTourRequest;
import knight.v1.KnightSolverGrpc;
import knight.v1.MinMovesRequest;
import knight.v1.Square;
import knight.v1.StreamMinMovesRequest;
import knight.v1.StreamMinMovesResponse;
import knight.v1.TourVerdict;

/** A tour of the Knight Solver API. Run it with {@code ./run [ADDRESS]}. */
public final class Client {
  private static final Board BOARD = Board.newBuilder().setRows(8).setCols(8).build();
  private static final Square CORNER = square(1, 1);
  private static final int DEADLINE_SECONDS = 10;

  private final Channel channel;

  private Client(Channel channel) {
    this.channel = channel;
  }

  public static void main(String[] args) throws IOException {
    // It makes the channel retry UNAVAILABLE.
    var config = Files.readString(Path.of("../service_config.json"));
    var channel =
        Grpc.newChannelBuilder(args[0], InsecureChannelCredentials.create())
            .defaultServiceConfig(new Gson().fromJson(config, new TypeToken<Map<String, ?>>() {}))
            .intercept(affinity(BOARD, CORNER))
            .build();
    try {
      var client = new Client(channel);
      client.oneQuery();
      client.manyQueries();
      client.batch();
      client.tour();
      client.badRequest();
    } finally {
      channel.shutdown();
    }
  }

  /** The header by which a proxy keeps a board and start on the replica that has them cached. */
  private static ClientInterceptor affinity(Board board, Square start) {
    var headers = new Metadata();
    headers.put(
        Metadata.Key.of("knight-affinity", Metadata.ASCII_STRING_MARSHALLER),
        board.getRows() + "x" + board.getCols() + ":" + start.getRow() + ":" + start.getCol());
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }

  private static Square square(long row, long col) {
    return Square.newBuilder().setRow(row).setCol(col).build();
  }

  private static MinMovesRequest.Builder query(Square start, Square target) {
    return MinMovesRequest.newBuilder().setStart(start).setTarget(target);
  }

  private KnightSolverGrpc.KnightSolverBlockingStub solver() {
    return KnightSolverGrpc.newBlockingStub(channel)
        .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS);
  }

  private void oneQuery() {
    var reply = solver().minMoves(query(CORNER, square(4, 5)).setBoard(BOARD).build());
    System.out.println("moves: " + reply.getMoves());
  }

  private void manyQueries() {
    var moves = new LongSummaryStatistics();
    var done = new CompletableFuture<Void>();
    var replies =
        new StreamObserver<StreamMinMovesResponse>() {
          @Override
          public void onNext(StreamMinMovesResponse reply) {
            if (reply.hasError()) {
              System.out.println(
                  "stream: query " + reply.getId() + " failed: " + reply.getError().getMessage());
            } else {
              moves.accept(reply.getAnswer().getMoves());
            }
          }

          @Override
          public void onError(Throwable error) {
            done.completeExceptionally(error);
          }

          @Override
          public void onCompleted() {
            done.complete(null);
          }
        };
    var queries =
        KnightSolverGrpc.newStub(channel)
            .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS)
            .streamMinMoves(replies);
    // Only the first query needs the board. The last is off it, and fails alone.
    for (int id = 0; id < 65; id++) {
      var query = query(CORNER, square(id / 8 + 1, id % 8 + 1));
      if (id == 0) {
        query.setBoard(BOARD);
      }
      queries.onNext(StreamMinMovesRequest.newBuilder().setId(id).setQuery(query).build());
    }
    queries.onCompleted();
    done.join();
    System.out.println("stream: " + moves.getCount() + " answers, farthest " + moves.getMax());
  }

  private void batch() {
    var request =
        BatchMinMovesRequest.newBuilder()
            .setBoard(BOARD)
            .addAllStarts(List.of(1L, 1L))
            .addAllTargets(List.of(1L, 1L, 2L, 3L, 8L, 8L));
    var moves = solver().batchMinMoves(request.build()).getMovesList();
    System.out.println("batch: " + String.join(" ", moves.stream().map(String::valueOf).toList()));
  }

  private void tour() {
    var request = FindTourRequest.newBuilder().setBoard(BOARD).setStart(CORNER).setClosed(true);
    var parts = solver().findTour(request.build());
    var first = parts.next();
    if (first.getVerdict() != TourVerdict.TOUR_VERDICT_FOUND) {
      throw new IllegalStateException("no tour: " + first.getReason());
    }
    var packed = new ArrayList<>(first.getSquaresList());
    parts.forEachRemaining(part -> packed.addAll(part.getSquaresList()));
    System.out.println(
        "tour: " + packed.size() / 2 + " squares from " + packed.get(0) + "," + packed.get(1));
  }

  private void badRequest() throws InvalidProtocolBufferException {
    try {
      solver().minMoves(query(square(0, 1), CORNER).setBoard(BOARD).build());
    } catch (StatusRuntimeException error) {
      var details = StatusProto.fromThrowable(error).getDetailsList().stream();
      var bad = details.filter(any -> any.is(BadRequest.class)).findAny().orElseThrow(() -> error);
      System.out.println(
          "bad request: " + bad.unpack(BadRequest.class).getFieldViolations(0).getField());
    }
  }
}
