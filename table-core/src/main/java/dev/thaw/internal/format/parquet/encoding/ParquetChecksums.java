package dev.thaw.internal.format.parquet.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.data.encoding.ByteBuilder;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.zip.CRC32C;

/**
 * CRC-32C checksums of what Parquet does not check: the footer, page headers, page indexes and
 * bloom filters. They are stored just before the footer. No offset points there, so other readers
 * ignore them. A tool that rewrites the file drops them, whereas it would copy a key-value entry
 * and leave it stale.
 *
 * <p>The layout is little-endian: for each header, index and filter in offset order, its offset (8
 * bytes) and checksum (4); their count (4); the checksum of that count and the footer (4); a
 * signature.
 */
public record ParquetChecksums(ByteSource entries, boolean isPresent) {
  private static final byte[] SIGNATURE = "Thaw-CRC32C:".getBytes(UTF_8);
  private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;

  /** The bytes between the last entry and the footer. */
  public static final int ENDING_BYTES = 2 * Integer.BYTES + SIGNATURE.length;

  /** For a file without checksums. */
  public static final ParquetChecksums NONE =
      new ParquetChecksums(new ByteSource(new byte[0]), false);

  /**
   * Verifies the footer, if the file has checksums.
   *
   * @param ending the {@link #ENDING_BYTES} before the footer
   * @param before gives this many bytes before those
   */
  public static ParquetChecksums read(
      ByteSource ending, ByteSource footer, IntFunction<ByteSource> before) {
    ByteSource count = ending.slice(Integer.BYTES);
    int expected = ending.readInt();
    int start = ending.position();
    if (!Arrays.equals(
        ending.data(), start, start + SIGNATURE.length, SIGNATURE, 0, SIGNATURE.length)) {
      return NONE;
    }
    MalformedException.check(crcOf(count, footer) == expected, "its footer fails its checksum");
    return new ParquetChecksums(
        before.apply(Math.multiplyExact(count.readInt(), ENTRY_BYTES)), true);
  }

  /**
   * Verifies the page header, page index or bloom filter that starts at this offset of the file.
   */
  public void verify(long offset, ByteSource bytes, String problem) {
    int low = 0;
    int high = entries.remaining() / ENTRY_BYTES - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int at = entries.position() + middle * ENTRY_BYTES;
      long found = LittleEndian.getLong(entries.data(), at);
      if (found == offset) {
        MalformedException.check(
            LittleEndian.getInt(entries.data(), at + Long.BYTES) == crcOf(bytes), problem);
        return;
      } else if (found < offset) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    MalformedException.check(!isPresent, problem);
  }

  private static int crcOf(ByteSource... parts) {
    CRC32C crc = new CRC32C();
    for (ByteSource part : parts) {
      crc.update(part.data(), part.position(), part.remaining());
    }
    return (int) crc.getValue();
  }

  /** Collects the checksums of a file while it is written. */
  public static final class Builder {
    private final ByteBuilder out = new ByteBuilder();

    /** Offsets must ascend. */
    public void add(long offset, byte[] bytes) {
      int at = out.extend(Long.BYTES);
      LittleEndian.putLong(out.array(), at, offset);
      LittleEndian.appendInt(out, crcOf(new ByteSource(bytes)));
    }

    public int size() {
      return out.length();
    }

    /** The bytes to write right before this footer. */
    public byte[] finish(byte[] footer) {
      int countAt = out.length();
      LittleEndian.appendInt(out, countAt / ENTRY_BYTES);
      LittleEndian.appendInt(
          out, crcOf(new ByteSource(out.array(), countAt, Integer.BYTES), new ByteSource(footer)));
      out.put(SIGNATURE, 0, SIGNATURE.length);
      return out.toArray();
    }
  }
}
