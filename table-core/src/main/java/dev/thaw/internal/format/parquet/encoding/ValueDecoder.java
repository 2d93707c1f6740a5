package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.Vector;
import org.apache.parquet.format.Encoding;

/** The non-null values of one page, as they are stored. */
public interface ValueDecoder {
  /** Appends values to a vector of the kind that {@link Physical#newVector} makes. */
  void read(Vector target, int count);

  void skip(int count);

  /** Bytes per value: the maximum if the encoding can expand greatly, otherwise the mean. */
  int expectedWidth();

  /**
   * Returns a decoder of a page that uses no dictionary.
   *
   * @param width as {@link Physical#width} gives it
   * @param maxCount the page's values, nulls included
   */
  static ValueDecoder of(
      Encoding encoding, Physical type, int width, ByteSource source, int maxCount) {
    boolean bool = type == Physical.BOOLEAN;
    if (encoding == Encoding.PLAIN) {
      return bool ? BooleanDecoder.plain(source) : PlainDecoder.of(source, width, maxCount);
    } else if (encoding == Encoding.RLE && bool) {
      return BooleanDecoder.rle(source);
    } else if (encoding == Encoding.DELTA_BINARY_PACKED
        && (type == Physical.INT32 || type == Physical.INT64)) {
      return new DeltaDecoder(source, maxCount);
    } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && type.isBytes()) {
      return new DeltaBytesDecoder(source, false, width, maxCount);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY && type.isBytes()) {
      return new DeltaBytesDecoder(source, true, width, maxCount);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT && width > 0 && !bool) {
      return PlainDecoder.ofSplitStreams(source, width);
    }
    throw new MalformedException("a page of " + type + " values has the encoding " + encoding);
  }

  /** Booleans in either of their encodings. */
  record BooleanDecoder(RleDecoder bits) implements ValueDecoder {
    /** PLAIN booleans are one bit-packed run without its header. */
    static BooleanDecoder plain(ByteSource source) {
      ByteBuilder run = new ByteBuilder();
      RleEncoder.writeHeader(((long) source.remaining() << 1) | 1, run);
      run.put(source.data(), source.position(), source.remaining());
      return new BooleanDecoder(new RleDecoder(new ByteSource(run.array(), 0, run.length()), 1));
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
}
