package dev.thaw.internal.data.spill;

import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * Sorts numbers, with a payload each, a byte at a time from the lowest. Unlike fastutil's, it is
 * stable, so it never has to look at the payloads, and it skips the bytes that all numbers share.
 */
final class RadixSort {
  private static final int FEW = 128;
  private static final int DIGITS = 256;

  private RadixSort() {}

  /** The payloads must ascend. They still do among equal numbers afterwards. */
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
    long[] dealtNumbers = new long[count];
    long[] dealtPayloads = new long[count];
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if (((differing >>> shift) & (DIGITS - 1)) != 0) {
        int[] next = startsOfDigits(numbers, from, to, shift);
        for (int i = from; i < to; i++) {
          int place = next[digit(numbers[i], shift)]++;
          dealtNumbers[place] = numbers[i];
          dealtPayloads[place] = payloads[i];
        }
        System.arraycopy(dealtNumbers, 0, numbers, from, count);
        System.arraycopy(dealtPayloads, 0, payloads, from, count);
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
