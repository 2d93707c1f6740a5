package dev.thaw.internal.data.spill;

import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * A least-significant-byte radix sort of numbers with payloads. Unlike fastutil's it is stable, so
 * it never compares payloads, and it skips the bytes that are equal in all numbers.
 */
final class RadixSort {
  private static final int FEW = 128;
  private static final int DIGITS = 256;

  private RadixSort() {}

  /** The payloads must be ascending. Those of equal numbers stay so. */
  static void sort(long[] numbers, long[] payloads, int from, int to) {
    int count = to - from;
    if (count < FEW) {
      LongArrays.quickSort(numbers, payloads, from, to);
      return;
    }
    long differing = 0;
    for (int i = from; i < to; i++) {
      differing |= numbers[i] ^ numbers[from];
    }
    if (differing == 0) {
      return;
    }
    long[] sortedNumbers = new long[count];
    long[] sortedPayloads = new long[count];
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if (((differing >>> shift) & (DIGITS - 1)) != 0) {
        int[] next = startsOfDigits(numbers, from, to, shift);
        for (int i = from; i < to; i++) {
          int offset = next[digit(numbers[i], shift)]++;
          sortedNumbers[offset] = numbers[i];
          sortedPayloads[offset] = payloads[i];
        }
        System.arraycopy(sortedNumbers, 0, numbers, from, count);
        System.arraycopy(sortedPayloads, 0, payloads, from, count);
      }
    }
  }

  private static int[] startsOfDigits(long[] numbers, int from, int to, int shift) {
    int[] starts = new int[DIGITS + 1];
    for (int i = from; i < to; i++) {
      starts[digit(numbers[i], shift) + 1]++;
    }
    for (int digit = 1; digit < DIGITS; digit++) {
      starts[digit] += starts[digit - 1];
    }
    return starts;
  }

  private static int digit(long number, int shift) {
    return (int) ((number ^ Long.MIN_VALUE) >>> shift) & (DIGITS - 1);
  }
}
