package dev.thaw.internal.data.spill;

import static dev.thaw.internal.data.spill.Records.HEADER_BYTES;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;

/** Records in pages of memory, sorted by key and then by arrival. */
final class SortBuffer {
  private static final int FIRST_PAGE_BYTES = 1 << 12;
  // Below half of G1's smallest region, so that pages are ordinary objects.
  private static final int PAGE_BYTES = 1 << 18;
  private static final int FEW_TIES = 32;
  private static final int MAX_RADIX_DEPTH = 64;
  private static final int PREFETCHED_RECORDS = 256;
  private static final int CACHE_LINE_BYTES = 64;

  private byte[][] pages = new byte[8][];
  private int pageCount;
  private long pageBytes;
  private ByteBuffer open = ByteBuffer.allocate(0);
  // A page number in the high half and an offset in the low half, so they grow in arrival order.
  private long[] addresses = new long[64];
  private int count;
  private int longestKey;
  // How many leading bytes all keys have in common.
  private int sharedBytes;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the loads.
  private int touched;

  /** Includes the three arrays that sorting will allocate. */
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
    sharedBytes = count == 1 ? keyLength : sharedWithFirstKey(record.array(), keyLength);
  }

  private int sharedWithFirstKey(byte[] key, int keyLength) {
    int mismatch =
        sharedBytes == 0
            ? 0
            : Arrays.mismatch(
                pages[0],
                HEADER_BYTES,
                HEADER_BYTES + sharedBytes,
                key,
                0,
                Math.min(sharedBytes, keyLength));
    return mismatch < 0 ? sharedBytes : mismatch;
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
    BitSet tiedWithNext = new BitSet();
    if (longestKey > sharedBytes + Long.BYTES) {
      sortUpToTies(prefixes, 0, count, sharedBytes, tiedWithNext);
    } else {
      // The prefix covers all bytes in which keys differ, and the stable sort leaves no ties.
      sortOnPrefixes(prefixes, 0, count, sharedBytes);
      if (lastOfEachKey) {
        dropSuperseded(prefixes);
      }
    }
    return new Sorted(tiedWithNext, lastOfEachKey);
  }

  /** Resolves ties while iterating, so that each record is loaded from memory only once. */
  private final class Sorted extends Records {
    private final BitSet tiedWithNext;
    private final boolean lastOfEachKey;
    private int index;
    private int endOfTies;

    Sorted(BitSet tiedWithNext, boolean lastOfEachKey) {
      this.tiedWithNext = tiedWithNext;
      this.lastOfEachKey = lastOfEachKey;
    }

    @Override
    public boolean next() {
      while (index < count) {
        if (index % PREFETCHED_RECORDS == 0) {
          prefetch(index);
        }
        if (index >= endOfTies && tiedWithNext.get(index)) {
          endOfTies = tiedWithNext.nextClearBit(index) + 1;
          LongArrays.quickSort(addresses, index, endOfTies, SortBuffer.this::compareStably);
        }
        long address = addresses[index++];
        if (!lastOfEachKey || index >= endOfTies || compare(address, addresses[index]) != 0) {
          pointAtStored(pageOf(address), (int) address);
          return true;
        }
      }
      return false;
    }
  }

  /** The prefixes must distinguish all keys. */
  private void dropSuperseded(long[] prefixes) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      addresses[kept] = addresses[i];
      kept += i + 1 == count || prefixes[i] != prefixes[i + 1] ? 1 : 0;
    }
    count = kept;
  }

  /** Loads the next records into the CPU cache. In so tight a loop, the cache misses overlap. */
  private void prefetch(int from) {
    int sum = 0;
    for (int i = from; i < Math.min(count, from + PREFETCHED_RECORDS); i++) {
      byte[] page = pageOf(addresses[i]);
      int start = (int) addresses[i];
      int last = page.length - 1;
      sum +=
          page[start]
              + page[Math.min(last, start + CACHE_LINE_BYTES)]
              + page[Math.min(last, start + 2 * CACHE_LINE_BYTES)];
    }
    touched = sum;
  }

  /** Sorts on the eight key bytes from {@code depth}. */
  private void sortOnPrefixes(long[] prefixes, int from, int to, int depth) {
    for (int i = from; i < to; i++) {
      byte[] page = pageOf(addresses[i]);
      int rest = ByteReader.intAt(page, (int) addresses[i]) - depth;
      prefixes[i] = prefix(page, (int) addresses[i] + HEADER_BYTES + depth, rest);
    }
    RadixSort.sort(prefixes, addresses, from, to);
  }

  /** Sorts each long run of ties on the next eight bytes, and marks the ties that remain. */
  private void sortUpToTies(long[] prefixes, int from, int to, int depth, BitSet tiedWithNext) {
    sortOnPrefixes(prefixes, from, to, depth);
    boolean canGoDeeper = depth + Long.BYTES < Math.min(longestKey, sharedBytes + MAX_RADIX_DEPTH);
    for (int start = from, end; start < to; start = end) {
      end = start + 1;
      while (end < to && prefixes[end] == prefixes[start]) {
        end++;
      }
      if (end - start > FEW_TIES && canGoDeeper) {
        sortUpToTies(prefixes, start, end, depth + Long.BYTES, tiedWithNext);
      } else {
        tiedWithNext.set(start, end - 1);
      }
    }
  }

  /** Padding with zeros is safe, because no key is a prefix of another. */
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
