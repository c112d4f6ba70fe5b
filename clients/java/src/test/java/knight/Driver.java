package knight;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import knight.v1.Board;
import knight.v1.CostFieldRequest;
import knight.v1.DistanceFieldRequest;
import knight.v1.ExceededLimit;
import knight.v1.FindTourRequest;
import knight.v1.KnightSolverGrpc;
import knight.v1.ReachRequest;
import knight.v1.Square;

/** Lets the shared scenarios and the benchmark use this package. tests/interop/driver.py describes its commands. */
public final class Driver {
  private KnightClient connection = KnightClient.connect("127.0.0.1:50051");
  private Duration timeout = Duration.ofMinutes(1);
  private Board board;
  private long[] starts;
  private long[] targets;
  private long answered;

  private Driver() {}

  public static void main(String[] arguments) throws IOException {
    var driver = new Driver();
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      try {
        long[] numbers = driver.run(line.split(" "));
        System.out.println("ok " + Arrays.stream(numbers).mapToObj(Long::toString).collect(Collectors.joining(" ")));
      } catch (KnightException error) {
        report("error", error);
      } catch (IllegalArgumentException error) {
        System.out.println("refused " + error.getMessage());
      }
    }
  }

  private static void report(String kind, KnightException error) {
    String limit = error.limit().map(ExceededLimit::getName).orElse("");
    String text = String.join("|", error.field(), limit, error.getMessage().replace('\n', ' '));
    System.out.println(kind + " " + error.code().value() + " " + error.index().orElse(-1) + " " + text);
  }

  private long[] run(String... words) {
    if ("connect".equals(words[0])) {
      KnightClient last = connection;
      connection = KnightClient.connect(words[1], words.length > 2 ? () -> words[2] : null);
      last.close();
      return new long[0];
    }
    long[] given = Arrays.stream(words).skip(1).mapToLong(Long::parseLong).toArray();
    switch (words[0]) {
      case "timeout" -> timeout = Duration.ofMillis(given[0]);
      case "empty" -> board = Boards.empty(given[0], given[1]);
      case "map" -> board = map((int) given[0], (int) given[1], given);
      case "starts" -> starts = given;
      case "targets" -> targets = given;
      default -> {
        return ask(connection.withTimeout(timeout), words[0], given);
      }
    }
    return new long[0];
  }

  private static Board map(int rows, int cols, long... given) {
    var blocked = new boolean[rows][cols];
    var costs = new int[rows][cols];
    for (int place = 0; place < rows * cols; place++) {
      costs[place / cols][place % cols] = (int) given[2 + place];
      blocked[place / cols][place % cols] = given[2 + place] == 0;
    }
    return Boards.fromGrid(blocked, costs);
  }

  private long[] ask(KnightClient client, String command, long... given) {
    var numbers = LongStream.builder();
    switch (command) {
      case "moves" -> numbers.add(client.minMoves(board, square(starts), square(targets)));
      case "batch" -> {
        Batch batch = given[0] == 1 ? Batch.table(board, starts, targets) : Batch.paired(board, starts, targets);
        answered = 0;
        client.streamBatch(given[1] == 1 ? batch.onBadPair(error -> report("bad", error)) : batch, part -> {
          Arrays.stream(part).forEach(numbers);
          answered += part.length;
          System.out.println("progress " + answered);
        });
      }
      case "time" -> {
        long began = System.nanoTime();
        long[] moves = client.batch(Batch.paired(board, starts, targets));
        numbers.add(System.nanoTime() - began).add(Arrays.stream(moves).sum());
      }
      case "field" -> {
        return client.distances(DistanceFieldRequest.newBuilder().setBoard(board).setStart(square(starts)).build());
      }
      case "costs" -> {
        return client.costs(CostFieldRequest.newBuilder().setBoard(board).addAllStarts(listedStarts()).build()).costs();
      }
      case "tour" -> {
        return client.tour(FindTourRequest.newBuilder().setBoard(board).setStart(square(starts)).build()).squares();
      }
      default -> {
        var request = ReachRequest.newBuilder().setBoard(board).addAllStarts(listedStarts()).build();
        client.stream(KnightSolverGrpc.getReachMethod(), request, part -> part.getSquaresList().forEach(numbers::add));
      }
    }
    return numbers.build().toArray();
  }

  private List<Long> listedStarts() {
    return Arrays.stream(starts).boxed().toList();
  }

  private static Square square(long... list) {
    return Boards.at(list[0], list[1]);
  }
}
