package knight;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Function;
import knight.v1.IntArray;

/** Reads raw arrays. */
public final class IntArrays {
  private IntArrays() {}

  /** The numbers of one raw array from each reply, joined. */
  public static <R> long[] joined(List<R> replies, Function<R, IntArray> field) {
    List<IntArray> arrays = replies.stream().map(field).toList();
    var numbers = new long[Math.toIntExact(arrays.stream().mapToLong(IntArrays::length).sum())];
    int filled = 0;
    for (IntArray array : arrays) {
      ByteBuffer data = array.getData().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
      while (data.hasRemaining()) {
        numbers[filled++] =
            switch (array.getWidth()) {
              case 1 -> data.get();
              case 2 -> data.getShort();
              case 4 -> data.getInt();
              default -> data.getLong();
            };
      }
    }
    return numbers;
  }

  private static int length(IntArray array) {
    return array.getData().size() / Math.max(1, array.getWidth());
  }
}
