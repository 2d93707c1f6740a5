package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.Vector;

/** Booleans in either of their encodings. */
record BooleanDecoder(RleDecoder bits) implements ValueDecoder {
  /** PLAIN booleans are one bit-packed run without its header. */
  static BooleanDecoder plain(ByteSource source) {
    ByteSink run = new ByteSink();
    run.writeVarLong(((long) source.remaining() << 1) | 1);
    run.write(source.data(), source.position(), source.remaining());
    return new BooleanDecoder(new RleDecoder(new ByteSource(run.data(), 0, run.size()), 1));
  }

  static BooleanDecoder rle(ByteSource source) {
    return new BooleanDecoder(new RleDecoder(source.slice(source.readInt()), 1));
  }

  @Override
  public void read(Vector target, int count) {
    IntVector ints = (IntVector) target;
    int at = ints.extend(count);
    bits.read(ints.values(), at, count);
  }

  @Override
  public void skip(int count) {
    bits.skip(count);
  }

  @Override
  public int expectedWidth() {
    return Integer.BYTES;
  }
}
