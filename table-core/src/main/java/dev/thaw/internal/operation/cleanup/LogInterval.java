package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * An entry of the snapshot log, with the time until which it holds.
 *
 * @param untilMillis exclusive
 * @param certain false if the log has lost entries in that time
 */
record LogInterval(long fromMillis, long untilMillis, StoredSnapshot snapshot, boolean certain) {

  /** Those of the log's first entries that have a snapshot and hold after a time, oldest first. */
  static List<LogInterval> ofFirst(History history, int count, long sinceMillis) {
    List<LogInterval> intervals = new ArrayList<>();
    List<History.LogEntry> log = history.log();
    // Backwards, as in time travel: where clocks were skewed, the later entry wins.
    long until = Long.MAX_VALUE;
    for (int i = log.size() - 1; i >= 0; i--) {
      History.LogEntry entry = log.get(i);
      StoredSnapshot snapshot = history.find(entry.snapshotId());
      long from = Math.max(sinceMillis, entry.timestampMillis());
      if (i < count && until != Long.MAX_VALUE && snapshot != null && from < until) {
        intervals.add(new LogInterval(from, until, snapshot, !history.lacksLogEntriesAfter(i)));
      }
      until = Math.min(until, entry.timestampMillis());
    }
    Collections.reverse(intervals);
    return intervals;
  }

  /** The full hour at or before its last moment. */
  long hour() {
    return HourlyTags.floor(untilMillis - 1);
  }

  /** False if it holds at its {@link #hour} already. */
  boolean beginsWithinHour() {
    return fromMillis > hour();
  }

  /** In two parts if it passes a full hour, so that the hour in which it begins is closed. */
  Stream<LogInterval> cutAtNextHour() {
    long next = HourlyTags.floor(fromMillis) + HourlyTags.HOUR_MILLIS;
    return next >= untilMillis
        ? Stream.of(this)
        : Stream.of(
            new LogInterval(fromMillis, next, snapshot, certain),
            new LogInterval(next, untilMillis, snapshot, certain));
  }
}
