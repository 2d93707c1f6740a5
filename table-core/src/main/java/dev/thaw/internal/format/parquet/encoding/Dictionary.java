package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import java.util.stream.IntStream;
import org.apache.parquet.format.Encoding;

/** The values of a dictionary page. */
public final class Dictionary {
  private static final int IDS_AT_ONCE = 1024;

  private final Vector values;
  private final int[] ids = new int[IDS_AT_ONCE];
  private final int longest;

  public Dictionary(Physical type, int width, ByteSource page, int count) {
    long leastBits = type == Physical.BOOLEAN ? 1 : 8L * (width == 0 ? Integer.BYTES : width);
    MalformedException.check(
        count >= 0 && count <= 8L * page.remaining() / leastBits,
        "a dictionary is shorter than it claims");
    values = type.newVector(count);
    ValueDecoder.of(Encoding.PLAIN, type, width, page, count).read(values, count);
    longest =
        values instanceof BytesVector bytes
            ? IntStream.range(0, count).map(bytes::length).max().orElse(0)
            : width;
  }

  /** Returns a decoder of a data page that refers to this dictionary. */
  public ValueDecoder decoder(ByteSource page) {
    int bitWidth = page.readByte();
    RleDecoder source = new RleDecoder(page, bitWidth);
    return new ValueDecoder() {
      @Override
      public void read(Vector target, int count) {
        for (int left = count; left > 0; left -= IDS_AT_ONCE) {
          int length = Math.min(left, IDS_AT_ONCE);
          source.read(ids, 0, length);
          checkIds(length);
          lookUp(target, length);
        }
      }

      @Override
      public void skip(int count) {
        source.skip(count);
      }

      @Override
      public int expectedWidth() {
        return longest;
      }
    };
  }

  private void checkIds(int count) {
    int last = values.size() - 1;
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= ids[i] | (last - ids[i]);
    }
    MalformedException.check(signs >= 0, "a value is not in its dictionary");
  }

  private void lookUp(Vector target, int count) {
    if (target instanceof IntVector ints) {
      int at = ints.extend(count);
      int[] from = ((IntVector) values).values();
      int[] to = ints.values();
      for (int i = 0; i < count; i++) {
        to[at + i] = from[ids[i]];
      }
    } else if (target instanceof LongVector longs) {
      int at = longs.extend(count);
      long[] from = ((LongVector) values).values();
      long[] to = longs.values();
      for (int i = 0; i < count; i++) {
        to[at + i] = from[ids[i]];
      }
    } else {
      BytesVector from = (BytesVector) values;
      for (int i = 0; i < count; i++) {
        ((BytesVector) target).append(from.data(), from.start(ids[i]), from.length(ids[i]));
      }
    }
  }
}
