package dev.thaw.internal.read.index;

import dev.thaw.internal.data.value.ValueRange;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What one {@link KeyLocator} holds for a data file. */
final class LocatedFile {
  private static final Duration FIRST_WAIT = Duration.ofMinutes(1);
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);
  // Opening a file costs about as much as checking its bounds this many times.
  private static final int SKIPS_PER_OPENING = 10_000;

  final IndexedFile indexed;
  @Nullable Segment segment;
  boolean removed;
  long lastUsedNanos;

  /** The bounds of the key's fields, once they have been decoded. */
  @Nullable List<ValueRange> keyBounds;

  /** During a look-up: positions in the high half, and the numbers of keys in the low half. */
  @Nullable LongArrayList candidates;

  private Duration wait = Duration.ZERO;
  private long failedNanos;
  private long skips;

  LocatedFile(IndexedFile indexed) {
    this.indexed = indexed;
  }

  long rowCount() {
    return indexed.file().recordCount();
  }

  boolean isLive(int position) {
    RoaringBitmap deleted = indexed.deleted;
    return !removed && deleted != null && !deleted.contains(position);
  }

  /**
   * Counts a look-up that the file's bounds have ruled out. Returns true when such checks have cost
   * about as much as listing the file, after which its bounds are no longer checked.
   */
  boolean wasSkippedTooOften() {
    return ++skips == SKIPS_PER_OPENING + rowCount();
  }

  /** An attempt to index the file reads all of it, so one that found no room is seldom repeated. */
  boolean mayTryIndexing() {
    return wait.isZero() || System.nanoTime() - failedNanos > wait.toNanos();
  }

  void foundNoRoom() {
    failedNanos = System.nanoTime();
    wait =
        wait.isZero() ? FIRST_WAIT : Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
  }
}
