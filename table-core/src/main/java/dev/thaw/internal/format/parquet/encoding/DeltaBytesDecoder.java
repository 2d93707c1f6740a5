package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Vector;
import org.jspecify.annotations.Nullable;

/** Decodes DELTA_LENGTH_BYTE_ARRAY and, with shared prefixes, DELTA_BYTE_ARRAY. */
final class DeltaBytesDecoder implements ValueDecoder {
  private final @Nullable DeltaDecoder prefixLengths;
  private final DeltaDecoder suffixLengths;
  private final ByteSource suffixes;
  private final ByteBuilder current = new ByteBuilder();
  private final int width;
  private final int expectedWidth;

  DeltaBytesDecoder(ByteSource source, boolean prefixed, int width, int maxCount) {
    prefixLengths = prefixed ? new DeltaDecoder(source.duplicate(), maxCount) : null;
    int longestPrefix = prefixed ? consumeLengths(source, maxCount) : 0;
    suffixLengths = new DeltaDecoder(source.duplicate(), maxCount);
    consumeLengths(source, maxCount);
    suffixes = source;
    this.width = width;
    expectedWidth =
        Math.min(longestPrefix, source.remaining()) + source.remaining() / Math.max(1, maxCount);
  }

  /** Decodes the lengths to find where the next section starts, and returns the greatest. */
  private static int consumeLengths(ByteSource source, int maxCount) {
    DeltaDecoder lengths = new DeltaDecoder(source, maxCount);
    int greatest = 0;
    for (int i = 0; i < lengths.total(); i++) {
      greatest = Math.max(greatest, (int) lengths.next());
    }
    return greatest;
  }

  private void advance() {
    int prefix = prefixLengths == null ? 0 : (int) prefixLengths.next();
    int suffix = (int) suffixLengths.next();
    MalformedException.check(
        prefix >= 0 && prefix <= current.length(), "a prefix is longer than the value before it");
    current.truncate(prefix);
    current.put(suffixes.data(), suffixes.take(suffix), suffix);
    MalformedException.check(
        width == 0 || current.length() == width, "a fixed value has the wrong length");
  }

  @Override
  public void read(Vector target, int count) {
    for (int i = 0; i < count; i++) {
      advance();
      ((BytesVector) target).append(current.array(), 0, current.length());
    }
  }

  @Override
  public void skip(int count) {
    for (int i = 0; i < count; i++) {
      advance();
    }
  }

  @Override
  public int expectedWidth() {
    return expectedWidth;
  }
}
