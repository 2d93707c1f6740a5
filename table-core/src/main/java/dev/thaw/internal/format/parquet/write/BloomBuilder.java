package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.format.parquet.encoding.BloomFilter;
import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import dev.thaw.internal.format.parquet.encoding.XxHash64;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the bloom filter of a column chunk whose size is not known in advance. It keeps hashes
 * until they would outweigh the largest filter allowed, then fills such a filter, and shrinks it at
 * the end.
 */
final class BloomBuilder {
  /** A filter with more of its bits set lets nine in ten absent values pass. */
  private static final double USELESS_FILL = 0.987;

  private static final int HEAP_PER_PAGE = 24;

  private final BloomSettings settings;
  private final int width;
  private final List<long[]> pages = new ArrayList<>();
  private @Nullable BloomFilter filter;
  private long count;

  BloomBuilder(WrittenColumn column, BloomSettings settings) {
    this.settings = settings;
    this.width = column.width();
  }

  /** Adds values in PLAIN encoding. */
  void add(byte[] plain, int values) {
    pages.add(hash(plain, new long[values]));
    count += values;
    if (filter != null || count * Long.BYTES > settings.maxBytes()) {
      drainPages(settings.maxBytes());
    }
  }

  private long[] hash(byte[] plain, long[] hashes) {
    if (width == Long.BYTES) {
      for (int i = 0; i < hashes.length; i++) {
        hashes[i] = XxHash64.ofLong(LittleEndian.getLong(plain, i * Long.BYTES));
      }
    } else if (width == Integer.BYTES) {
      for (int i = 0; i < hashes.length; i++) {
        hashes[i] = XxHash64.ofInt(LittleEndian.getInt(plain, i * Integer.BYTES));
      }
    } else {
      // The length before a value of varying width is not hashed.
      int prefix = width > 0 ? 0 : Integer.BYTES;
      for (int i = 0, at = 0; i < hashes.length; i++) {
        int length = width > 0 ? width : LittleEndian.getInt(plain, at);
        hashes[i] = XxHash64.of(plain, at + prefix, length);
        at += prefix + length;
      }
    }
    return hashes;
  }

  /** Moves the hashes into the filter, which gets this size if it is new. */
  private BloomFilter drainPages(int size) {
    BloomFilter filled = filter == null ? new BloomFilter(size) : filter;
    pages.forEach(filled::addAll);
    pages.clear();
    filter = filled;
    return filled;
  }

  boolean isEmpty() {
    return count == 0;
  }

  boolean isFull() {
    return count >= settings.maxValues();
  }

  long estimatedLength() {
    return count == 0 ? 0 : settings.sizeFor((double) count);
  }

  long heapBytes() {
    return filter == null
        ? Long.BYTES * count + (long) HEAP_PER_PAGE * pages.size()
        : filter.size();
  }

  /** Returns null if a filter would not help. */
  @Nullable BloomFilter finish() {
    if (count == 0) {
      return null;
    }
    int size = settings.sizeFor((double) count);
    BloomFilter whole = drainPages(size).shrunkTo(size);
    filter = null;
    double fill = whole.fill();
    // Values may repeat. The share of bits that are set tells how many are distinct.
    double distinct = -size * Math.log1p(-fill);
    return fill > USELESS_FILL ? null : whole.shrunkTo(Math.min(size, settings.sizeFor(distinct)));
  }
}
