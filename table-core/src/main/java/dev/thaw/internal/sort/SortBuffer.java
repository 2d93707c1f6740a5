package dev.thaw.internal.sort;

import dev.thaw.internal.binary.ByteBuilder;
import dev.thaw.internal.binary.ByteReader;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Records in pages of memory, sorted by key and then by arrival. */
final class SortBuffer {
  private static final int FIRST_PAGE_BYTES = 1 << 12;
  // Below half of G1's smallest region, so that pages are ordinary objects.
  private static final int PAGE_BYTES = 1 << 18;
  private static final int HEADER_BYTES = 8;
  private static final int FEW_TIES = 32;
  private static final int MAX_RADIX_DEPTH = 64;
  private static final int PREFETCHED_RECORDS = 256;
  private static final int CACHE_LINE_BYTES = 64;

  private byte[][] pages = new byte[8][];
  private int pageCount;
  private long pageBytes;
  private ByteBuffer open = ByteBuffer.allocate(0);
  // A page number in the high half and an offset in the low half, so they ascend with arrival.
  private long[] addresses = new long[64];
  private int count;
  private int longestKey;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads.
  private int touched;

  /** With the three arrays that sorting will add. */
  long retainedBytes() {
    return pageBytes + Long.BYTES * (addresses.length + 3L * count);
  }

  void add(ByteBuilder record, int keyLength) {
    int needed = HEADER_BYTES + record.length();
    if (open.remaining() < needed) {
      addPage((int) Math.max(needed, Math.min(PAGE_BYTES, Math.max(FIRST_PAGE_BYTES, pageBytes))));
    }
    if (count == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * count);
    }
    addresses[count++] = ((long) (pageCount - 1) << 32) | open.position();
    open.putInt(keyLength).putInt(record.length()).put(record.array(), 0, record.length());
    longestKey = Math.max(longestKey, keyLength);
  }

  private void addPage(int size) {
    if (pageCount == pages.length) {
      pages = Arrays.copyOf(pages, 2 * pageCount);
    }
    open = ByteBuffer.allocate(size);
    pages[pageCount++] = open.array();
    pageBytes += size;
  }

  Records sorted(boolean lastOfEachKey) {
    long[] prefixes = new long[count];
    sort(prefixes, 0, count, 0);
    if (lastOfEachKey) {
      dropSuperseded(prefixes);
    }
    return new Records() {
      private int index;

      @Override
      public boolean next() {
        if (index == count) {
          return false;
        } else if (index % PREFETCHED_RECORDS == 0) {
          prefetch(index);
        }
        long address = addresses[index++];
        array = pageOf(address);
        keyLength = ByteReader.intAt(array, (int) address);
        length = ByteReader.intAt(array, (int) address + Integer.BYTES);
        keyStart = (int) address + HEADER_BYTES;
        return true;
      }
    };
  }

  private void dropSuperseded(long[] prefixes) {
    boolean prefixesAreKeys = longestKey <= Long.BYTES;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (!prefixesAreKeys && i % PREFETCHED_RECORDS == 0) {
        prefetch(i);
      }
      if (i + 1 == count
          || prefixes[i] != prefixes[i + 1]
          || (!prefixesAreKeys && compare(addresses[i], addresses[i + 1]) != 0)) {
        addresses[kept++] = addresses[i];
      }
    }
    count = kept;
  }

  /**
   * Loads the next records into the processor's cache. In a loop this tight, the waits for memory
   * overlap.
   */
  private void prefetch(int from) {
    int sum = 0;
    for (int i = from; i < Math.min(count, from + PREFETCHED_RECORDS); i++) {
      byte[] page = pageOf(addresses[i]);
      int start = (int) addresses[i];
      sum += page[start] + page[Math.min(page.length - 1, start + CACHE_LINE_BYTES)];
    }
    touched = sum;
  }

  /**
   * Sorts on eight key bytes from {@code depth}, then each run of ties on the bytes after those.
   */
  private void sort(long[] prefixes, int from, int to, int depth) {
    for (int i = from; i < to; i++) {
      byte[] page = pageOf(addresses[i]);
      int rest = ByteReader.intAt(page, (int) addresses[i]) - depth;
      prefixes[i] = prefix(page, (int) addresses[i] + HEADER_BYTES + depth, rest);
    }
    RadixSort.sort(prefixes, addresses, from, to);
    int prefetched = from;
    for (int start = from, end; longestKey > depth + Long.BYTES && start < to; start = end) {
      end = start + 1;
      while (end < to && prefixes[end] == prefixes[start]) {
        end++;
      }
      if (end - start > FEW_TIES && depth < MAX_RADIX_DEPTH) {
        sort(prefixes, start, end, depth + Long.BYTES);
      } else if (end - start > 1) {
        if (end > prefetched && to - start > PREFETCHED_RECORDS) {
          prefetch(start);
          prefetched = start + PREFETCHED_RECORDS;
        }
        LongArrays.quickSort(addresses, start, end, this::compareStably);
      }
    }
  }

  /** Padding with zeros confuses no keys, because none begins another. */
  private static long prefix(byte[] page, int start, int available) {
    long prefix = 0;
    if (available >= Long.BYTES) {
      prefix = ByteReader.longAt(page, start);
    } else {
      for (int i = 0; i < available; i++) {
        prefix |= (page[start + i] & 0xFFL) << (56 - 8 * i);
      }
    }
    return prefix ^ Long.MIN_VALUE;
  }

  private int compareStably(long left, long right) {
    int order = compare(left, right);
    return order != 0 ? order : Long.compare(left, right);
  }

  private int compare(long left, long right) {
    byte[] leftPage = pageOf(left);
    byte[] rightPage = pageOf(right);
    int leftStart = (int) left + HEADER_BYTES;
    int rightStart = (int) right + HEADER_BYTES;
    return Arrays.compareUnsigned(
        leftPage,
        leftStart,
        leftStart + ByteReader.intAt(leftPage, (int) left),
        rightPage,
        rightStart,
        rightStart + ByteReader.intAt(rightPage, (int) right));
  }

  private byte[] pageOf(long address) {
    return pages[(int) (address >>> 32)];
  }
}
