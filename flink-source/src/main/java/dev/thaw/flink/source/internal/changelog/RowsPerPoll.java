package dev.thaw.flink.source.internal.changelog;

/**
 * Adapts how many rows one {@code pollNext} emits. More rows per call are cheaper, but a checkpoint
 * waits for the call, so the number shrinks under back pressure.
 */
final class RowsPerPoll {
  private static final int LONGEST = 128;
  private static final long QUICK_NANOS = 500_000;
  private static final long STALLED_NANOS = 50_000_000;

  private int rows = 1;

  int rows() {
    return rows;
  }

  void took(long nanos) {
    if (nanos < QUICK_NANOS) {
      rows = Math.min(LONGEST, rows + 1);
    } else {
      rows = nanos < STALLED_NANOS ? Math.max(1, rows / 2) : 1;
    }
  }
}
