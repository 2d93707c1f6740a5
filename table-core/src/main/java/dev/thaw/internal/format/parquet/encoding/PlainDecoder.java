package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;

/** The PLAIN encoding of everything but booleans. */
record PlainDecoder(ByteSource source, int width, @Override int expectedWidth)
    implements ValueDecoder {
  static PlainDecoder of(ByteSource source, int width, int maxCount) {
    return new PlainDecoder(
        source, width, width > 0 ? width : source.remaining() / Math.max(1, maxCount));
  }

  /** BYTE_STREAM_SPLIT is PLAIN, transposed. */
  static PlainDecoder ofSplitStreams(ByteSource source, int width) {
    MalformedException.check(source.remaining() % width == 0, "split streams differ in length");
    int count = source.remaining() / width;
    byte[] streams = source.data();
    byte[] plain = new byte[source.remaining()];
    for (int stream = 0; stream < width && count > 0; stream++) {
      int start = source.take(count);
      for (int i = 0; i < count; i++) {
        plain[i * width + stream] = streams[start + i];
      }
    }
    return of(new ByteSource(plain), width, count);
  }

  @Override
  public void read(Vector target, int count) {
    byte[] data = source.data();
    if (width == 0) {
      BytesVector bytes = (BytesVector) target;
      bytes.reserve((int) Math.min(source.remaining(), (long) count * expectedWidth));
      for (int i = 0; i < count; i++) {
        int length = source.readInt();
        bytes.append(data, source.take(length), length);
      }
      return;
    }
    int start = source.take((long) count * width);
    if (target instanceof IntVector ints) {
      int at = ints.extend(count);
      LittleEndian.view(data, start, count * width).asIntBuffer().get(ints.values(), at, count);
    } else if (target instanceof LongVector longs) {
      int at = longs.extend(count);
      LittleEndian.view(data, start, count * width).asLongBuffer().get(longs.values(), at, count);
    } else {
      for (int i = 0; i < count; i++) {
        ((BytesVector) target).append(data, start + i * width, width);
      }
    }
  }

  @Override
  public void skip(int count) {
    if (width > 0) {
      source.take((long) count * width);
    } else {
      for (int i = 0; i < count; i++) {
        source.take(source.readInt());
      }
    }
  }
}
