package dev.thaw.internal.sort;

import dev.thaw.internal.binary.ByteBuilder;
import dev.thaw.internal.binary.ByteReader;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Records in pages of memory, sorted by key and then by arrival. */
final class SortBuffer {
  private static final int FIRST_PAGE_BYTES = 1 << 12;
  // Below half of G1's smallest region, so that pages are ordinary objects.
  private static final int PAGE_BYTES = 1 << 18;
  private static final int HEADER_BYTES = 8;
  private static final int FEW_TIES = 32;
  private static final int MAX_RADIX_DEPTH = 64;

  private final List<ByteBuffer> pages = new ArrayList<>();
  private long pageBytes;
  // A page number in the high half and an offset in the low half, so they ascend with arrival.
  private long[] addresses = new long[64];
  private int count;

  boolean isEmpty() {
    return count == 0;
  }

  /** With the array that sorting will add. */
  long retainedBytes() {
    return pageBytes + 8L * (addresses.length + count);
  }

  void add(ByteBuilder record, int keyLength) {
    int needed = HEADER_BYTES + record.length();
    if (pages.isEmpty() || pages.get(pages.size() - 1).remaining() < needed) {
      int size =
          (int) Math.max(needed, Math.min(PAGE_BYTES, Math.max(FIRST_PAGE_BYTES, pageBytes)));
      pages.add(ByteBuffer.allocate(size));
      pageBytes += size;
    }
    if (count == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * count);
    }
    ByteBuffer page = pages.get(pages.size() - 1);
    addresses[count++] = ((long) (pages.size() - 1) << 32) | page.position();
    page.putInt(keyLength).putInt(record.length()).put(record.array(), 0, record.length());
  }

  Records sorted(boolean lastOfEachKey) {
    long[] prefixes = new long[count];
    sort(prefixes, 0, count, 0);
    return new Records() {
      private int index;

      @Override
      public boolean next() {
        while (lastOfEachKey
            && index + 1 < count
            && prefixes[index] == prefixes[index + 1]
            && compare(addresses[index], addresses[index + 1]) == 0) {
          index++;
        }
        if (index == count) {
          return false;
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

  /**
   * Sorts on eight key bytes from {@code depth}, then each run of ties on the bytes after those.
   */
  private void sort(long[] prefixes, int from, int to, int depth) {
    boolean longerKeys = false;
    for (int i = from; i < to; i++) {
      byte[] page = pageOf(addresses[i]);
      int rest = ByteReader.intAt(page, (int) addresses[i]) - depth;
      prefixes[i] = prefix(page, (int) addresses[i] + HEADER_BYTES + depth, rest);
      longerKeys |= rest > Long.BYTES;
    }
    LongArrays.radixSort(prefixes, addresses, from, to);
    int start = from;
    while (longerKeys && start < to) {
      int end = start + 1;
      while (end < to && prefixes[end] == prefixes[start]) {
        end++;
      }
      if (end - start > FEW_TIES && depth < MAX_RADIX_DEPTH) {
        sort(prefixes, start, end, depth + Long.BYTES);
      } else if (end - start > 1) {
        LongArrays.quickSort(
            addresses,
            start,
            end,
            (left, right) -> {
              int order = compare(left, right);
              return order != 0 ? order : Long.compare(left, right);
            });
      }
      start = end;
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
    return pages.get((int) (address >>> 32)).array();
  }
}
