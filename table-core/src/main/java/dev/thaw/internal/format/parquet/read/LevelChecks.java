package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.internal.format.parquet.encoding.RleDecoder;
import dev.thaw.internal.format.parquet.encoding.RleEncoder;
import org.apache.parquet.format.Encoding;

/**
 * Detects pages that were written for an optional field which the footer declares required. One
 * flipped bit can cause that, and the levels would then be read as values. Some writers pad their
 * pages, so extra bytes prove nothing: a page is rejected only if it parses exactly as optional.
 */
final class LevelChecks {
  private static final String PROBLEM =
      "a page's bytes do not fit the column: they were written for an optional field, which the"
          + " footer calls required";

  private LevelChecks() {}

  /** For a version 1 page of a column that has no levels. */
  static void checkOnlyValues(
      ByteSource content, StoredColumn column, Encoding encoding, int count) {
    MalformedException.check(
        holdsJustValues(content.duplicate(), column, encoding, count)
            || !startsWithLevels(content.duplicate(), count),
        PROBLEM);
  }

  /** Levels above the maximum are detected when they are read, unless they need an extra bit. */
  static void checkWidth(ByteSource definitions, int max, int count) {
    int width = RleEncoder.bitWidth(max);
    MalformedException.check(
        RleEncoder.bitWidth(max + 1) == width
            || holdsJustLevels(definitions.duplicate(), width, count)
            || !holdsJustLevels(definitions.duplicate(), width + 1, count),
        PROBLEM);
  }

  static void checkNoNulls(long nullCount) {
    MalformedException.check(nullCount <= 0, "a required column has nulls");
  }

  private static boolean holdsJustValues(
      ByteSource content, StoredColumn column, Encoding encoding, int count) {
    if (column.physical() == Physical.BOOLEAN) {
      return encoding == Encoding.PLAIN
          ? content.remaining() == (count + 7L) / Byte.SIZE
          : skipPrefixed(content) && content.remaining() == 0;
    } else if (encoding != Encoding.PLAIN && encoding != Encoding.BYTE_STREAM_SPLIT) {
      // The headers of dictionary and delta encodings do not look like levels.
      return false;
    } else if (column.width() > 0) {
      return content.remaining() == (long) count * column.width();
    }
    int values = 0;
    while (values < count && skipPrefixed(content)) {
      values++;
    }
    return values == count && content.remaining() == 0;
  }

  private static boolean startsWithLevels(ByteSource content, int count) {
    int length = prefixedLength(content);
    return length > 0 && holdsJustLevels(content.slice(length), 1, count);
  }

  private static boolean holdsJustLevels(ByteSource levels, int width, int count) {
    try {
      new RleDecoder(levels, width).skip(count);
      return levels.remaining() == 0;
    } catch (MalformedException notLevels) {
      return false;
    }
  }

  private static boolean skipPrefixed(ByteSource content) {
    int length = prefixedLength(content);
    content.take(Math.max(0, length));
    return length >= 0;
  }

  /** Consumes a length and returns it, or a negative number if fewer bytes follow. */
  private static int prefixedLength(ByteSource content) {
    int length = content.remaining() < Integer.BYTES ? -1 : content.readInt();
    return length <= content.remaining() ? length : -1;
  }
}
