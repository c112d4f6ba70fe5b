package knight;

import static knight.KnightException.invalid;

import com.google.protobuf.ByteString;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.BitSet;
import knight.v1.Board;
import knight.v1.Square;

/** Makes boards and squares. Squares count from 1, row first. */
public final class Boards {
  /** A longer mask, or array of costs, is named by its hash. */
  private static final int MOST_INLINE_BYTES = 1024;

  private Boards() {}

  /** The square in a row and a column and, in a box, in its layers. */
  public static Square at(long row, long col, long... layers) {
    return Square.newBuilder().setRow(row).setCol(col).addAllLayers(Arrays.stream(layers).boxed().toList()).build();
  }

  /** A rectangle or a box with no obstacles. */
  public static Board empty(long rows, long cols, long... layers) {
    return Board.newBuilder().setRows(rows).setCols(cols).addAllLayers(Arrays.stream(layers).boxed().toList()).build();
  }

  /**
   * Packs and hashes a map, so make each board once. Square (r, c) is {@code [r - 1][c - 1]}.
   *
   * @param blocked true for an obstacle; or null
   * @param costs from 0 to 255; or null. A 0 needs blocked, which says whether it is a wall or costs nothing
   * @param layers the further sides of a box, whose rows then list their squares in board order
   */
  public static Board fromGrid(boolean[][] blocked, int[][] costs, long... layers) {
    int[] ofBlocked = blocked == null ? null : Arrays.stream(blocked).mapToInt(row -> row.length).toArray();
    int[] widths = costs == null ? ofBlocked : Arrays.stream(costs).mapToInt(row -> row.length).toArray();
    boolean isAlike = blocked == null || Arrays.equals(ofBlocked, widths);
    if (widths == null || !isAlike || Arrays.stream(widths).distinct().count() != 1) {
      throw invalid("board", "a map needs blocked, costs or both, in one shape, with rows of one length");
    }
    int width = widths[0];
    long depth = Arrays.stream(layers).reduce(1, Math::multiplyExact);
    if (depth < 1 || width % depth != 0) {
      throw invalid("board.layers", "rows of " + width + " squares can't have the layers " + Arrays.toString(layers));
    }
    int squares = Math.multiplyExact(widths.length, width);
    var walls = new BitSet();
    var prices = new byte[costs == null ? 0 : squares];
    for (int row = 0; row < widths.length; row++) {
      for (int col = 0; col < width; col++) {
        if (blocked != null && blocked[row][col]) {
          walls.set(row * width + col);
        }
        if (costs != null) {
          prices[row * width + col] = cost(costs[row][col], blocked != null);
        }
      }
    }
    byte[] mask = Arrays.copyOf(walls.toByteArray(), blocked == null ? 0 : (squares + 7) / 8);
    return empty(widths.length, width / depth, layers).toBuilder()
        .setBlockedMask(ByteString.copyFrom(mask))
        .setBlockedMaskSha256(hashIfLarge(mask))
        .setCosts(ByteString.copyFrom(prices))
        .setCostsSha256(hashIfLarge(prices))
        .build();
  }

  /** Leaves out the bytes that the board also names by hash. */
  static Board byHash(Board board) {
    return board.toBuilder()
        .setBlockedMask(board.getBlockedMaskSha256().isEmpty() ? board.getBlockedMask() : ByteString.EMPTY)
        .setCosts(board.getCostsSha256().isEmpty() ? board.getCosts() : ByteString.EMPTY)
        .build();
  }

  private static byte cost(int cost, boolean mayBeZero) {
    if (cost < 0 || cost > 255) {
      throw invalid("board.costs", "costs must be from 0 to 255, not " + cost);
    }
    if (cost == 0 && !mayBeZero) {
      throw invalid("board.costs", "a cost of 0 may mean a wall or a square that costs nothing; give blocked to say which");
    }
    return (byte) cost;
  }

  private static ByteString hashIfLarge(byte[] content) {
    try {
      boolean isLarge = content.length > MOST_INLINE_BYTES;
      return isLarge ? ByteString.copyFrom(MessageDigest.getInstance("SHA-256").digest(content)) : ByteString.EMPTY;
    } catch (NoSuchAlgorithmException missing) {
      throw new IllegalStateException("every Java platform has SHA-256", missing);
    }
  }
}
