package knight;

import static knight.KnightException.invalid;
import static knight.v1.BatchMinMovesRequest.STARTS_FIELD_NUMBER;
import static knight.v1.BatchMinMovesRequest.TARGETS_FIELD_NUMBER;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import knight.v1.BatchMinMovesRequest;
import knight.v1.BatchMinMovesRequestOrBuilder;
import knight.v1.Board;
import knight.v1.Piece;

/**
 * Pairs of squares on one board, as many as you like. Lists of squares are flat: row, col, layers, and so
 * on. They are not copied, so leave them alone until the answers are in.
 */
public final class Batch {
  /** The most numbers in one list of a request, so that any two lists fit a message. */
  private static final int MOST_NUMBERS = 1 << 18;

  private final BatchMinMovesRequest.Builder heading;
  private final long[] starts;
  private final long[] targets;
  private Consumer<KnightException> onBadPair;

  private Batch(Board board, long[] starts, long[] targets, boolean allPairs) {
    this.heading = BatchMinMovesRequest.newBuilder().setBoard(board).setAllPairs(allPairs);
    this.starts = starts;
    this.targets = targets;
  }

  /** Each start with its own target. A single start or target goes with all the others. */
  public static Batch paired(Board board, long[] starts, long[] targets) {
    return new Batch(board, starts, targets, false);
  }

  /** Every start with every target, answered a start at a time. */
  public static Batch table(Board board, long[] starts, long[] targets) {
    return new Batch(board, starts, targets, true);
  }

  /** Sets another piece than the knight. */
  public Batch piece(Piece piece) {
    heading.setPiece(piece);
    return this;
  }

  /** Sets how many numbers make a square of the infinite board, if not 2. */
  public Batch dimensions(int dimensions) {
    heading.setDimensions(dimensions);
    return this;
  }

  /** Takes the errors of bad pairs, whose answers are then -2. Without it, the first is thrown. */
  public Batch onBadPair(Consumer<KnightException> listener) {
    onBadPair = listener;
    return this;
  }

  /** Returns whether the batch goes on. */
  boolean report(KnightException badPair) {
    if (onBadPair != null) {
      onBadPair.accept(badPair);
    }
    return onBadPair != null;
  }

  /** How many answers it has. It checks the lists, too. */
  long count() {
    int size = squareSize();
    if (starts.length % size != 0 || targets.length % size != 0) {
      String name = starts.length % size == 0 ? "targets" : "starts";
      throw invalid(name, name + " needs " + size + " numbers a square");
    }
    if (!isTable() && starts.length != targets.length) {
      String counts = "there are " + starts.length / size + " starts and " + targets.length / size + " targets";
      throw invalid("targets", counts + "; give as many of each, or just one of either");
    }
    return (long) starts.length / size * cols();
  }

  /** A request for the pairs from {@code first} up to {@code end}. */
  record Block(long first, long end, BatchMinMovesRequest request) {}

  /** The pair at {@code first}, and as many after it as fit a request. */
  Block from(long first) {
    int size = squareSize();
    int most = Math.max(1, MOST_NUMBERS / size);
    int row = (int) (first / cols());
    int col = (int) (first % cols());
    var request = heading.clone();
    var packed = UnknownFieldSet.newBuilder();
    int rows = col > 0 || cols() > most ? 1 : most;
    packed.mergeLengthDelimitedField(STARTS_FIELD_NUMBER, some(starts, row, rows, request::addStarts));
    packed.mergeLengthDelimitedField(TARGETS_FIELD_NUMBER, some(targets, isTable() ? col : row, most, request::addTargets));
    long end = Math.min(count(), first + (long) rows * Math.min(most, cols() - col));
    return new Block(first, end, request.setUnknownFields(packed.build()).build());
  }

  /**
   * Gives the first two of some squares, which route the request, to {@code add}. It returns the rest ready
   * encoded, which is several times quicker than the message's own lists.
   */
  private ByteString some(long[] squares, int first, int count, LongConsumer add) {
    int size = squareSize();
    int end = (int) Math.min(squares.length, ((long) first + count) * size);
    int split = (int) Math.min(end, (first + 2L) * size);
    Arrays.stream(squares, first * size, split).forEach(add);
    int length = 0;
    for (int at = split; at < end; at++) {
      length += CodedOutputStream.computeSInt64SizeNoTag(squares[at]);
    }
    var bytes = new byte[length];
    var output = CodedOutputStream.newInstance(bytes);
    try {
      for (int at = split; at < end; at++) {
        output.writeSInt64NoTag(squares[at]);
      }
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return UnsafeByteOperations.unsafeWrap(bytes);
  }

  /** There is a row for each start: with every target in a table, and otherwise with its own. */
  private int cols() {
    return isTable() ? targets.length / squareSize() : 1;
  }

  private boolean isTable() {
    return heading.getAllPairs() || starts.length == squareSize() || targets.length == squareSize();
  }

  private int squareSize() {
    return squareSize(heading);
  }

  static int squareSize(BatchMinMovesRequestOrBuilder request) {
    Board board = request.getBoard();
    return board.getInfinite() ? Math.max(2, request.getDimensions()) : 2 + board.getLayersCount();
  }
}
