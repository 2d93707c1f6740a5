package dev.thaw.internal.data.encoding;

import java.util.Arrays;

/**
 * A Bloom filter that saves encoding and looking up most absent keys. If it is given more keys than
 * it can hold, it accepts every key.
 */
public final class KeyFilter {
  /** A filter of up to this size stays in the CPU cache. */
  public static final long CACHED_BYTES = 2 << 20;

  private static final int KEYS_PER_WORD = 4;
  private static final int MAX_KEYS_PER_WORD = 12;

  private final long[] words;
  private long added;

  public KeyFilter(long expectedKeys, long maxBytes) {
    long wanted = Math.min(expectedKeys / KEYS_PER_WORD, maxBytes / Long.BYTES);
    words = new long[(int) Math.max(1, wanted)];
  }

  public long retainedBytes() {
    return (long) Long.BYTES * words.length;
  }

  /** Adds the keys of these rows. */
  public void add(KeyColumns keys, int[] rows) {
    added += rows.length;
    if (!isOverfull()) {
      long[] hashes = keys.hashes();
      for (int row : rows) {
        words[wordOf(hashes[row])] |= bitsOf(hashes[row]);
      }
    }
  }

  /** Returns the rows whose keys may have been added. */
  public int[] candidates(KeyColumns keys, int[] rows) {
    if (isOverfull()) {
      return rows;
    }
    long[] hashes = keys.hashes();
    int[] kept = new int[rows.length];
    int count = 0;
    for (int row : rows) {
      kept[count] = row;
      count += (bitsOf(hashes[row]) & ~words[wordOf(hashes[row])]) == 0 ? 1 : 0;
    }
    return Arrays.copyOf(kept, count);
  }

  private boolean isOverfull() {
    return added > (long) MAX_KEYS_PER_WORD * words.length;
  }

  private int wordOf(long hash) {
    return KeyHash.part((int) (hash >>> 32), words.length);
  }

  /** A shift takes only the low six bits of its distance. */
  private static long bitsOf(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12);
  }
}
