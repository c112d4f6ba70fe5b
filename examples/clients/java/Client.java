import static knight.Boards.at;

import java.time.Duration;
import java.util.Arrays;
import knight.Batch;
import knight.Boards;
import knight.KnightClient;
import knight.KnightException;
import knight.v1.Board;
import knight.v1.DistanceFieldRequest;
import knight.v1.FindTourRequest;

/** A tour of the Java package. Run it with ./run [ADDRESS]. */
public final class Client {
  private Client() {}

  public static void main(String[] arguments) {
    try (var solver = KnightClient.connect(arguments[0]).withTimeout(Duration.ofSeconds(10))) {
      Board board = Boards.empty(8, 8);
      System.out.println("moves: " + solver.minMoves(board, at(1, 1), at(4, 5)));

      // The last target is off the board, and fails alone.
      var batch = Batch.paired(board, new long[] {1, 1}, new long[] {2, 3, 8, 8, 9, 1});
      long[] moves = solver.batch(batch.onBadPair(bad -> System.out.println("bad pair: " + bad.index().orElseThrow())));
      System.out.printf("batch: %d %d %d%n", moves[0], moves[1], moves[2]);

      var blocked = new boolean[100][100];
      blocked[2][1] = true;
      Board level = Boards.fromGrid(blocked, null);
      long[] field = solver.distances(DistanceFieldRequest.newBuilder().setBoard(level).setStart(at(1, 1)).build());
      System.out.printf("field: %d squares, farthest %d%n", field.length, Arrays.stream(field).max().orElseThrow());

      long[] tour = solver.tour(FindTourRequest.newBuilder().setBoard(board).setStart(at(1, 1)).setClosed(true).build()).squares();
      System.out.printf("tour: %d squares from %d,%d%n", tour.length / 2, tour[0], tour[1]);

      try {
        solver.minMoves(board, at(0, 1), at(1, 1));
      } catch (KnightException error) {
        System.out.println("bad request: " + error.field());
      }
    }
  }
}
