package dev.thaw.internal.snapshot.metadata;

import dev.thaw.internal.snapshot.metadata.History.LogEntry;
import java.util.List;
import java.util.Objects;

/**
 * Whether another engine's REPLACE TABLE without rows had emptied the main branch at a time between
 * two entries of the snapshot log. It leaves no entry, so only the metadata of that time shows it.
 */
public enum Emptied {
  NO,
  YES,
  /** The table was replaced between the two entries, and that metadata is gone. */
  UNKNOWN;

  /** It reads earlier metadata unless the later entry is an ordinary commit. */
  public static Emptied at(History history, long millis) {
    List<LogEntry> log = history.log();
    int next = log.size();
    while (next > 0 && log.get(next - 1).timestampMillis() > millis) {
      next--;
    }
    if (next == 0 || next == log.size()) {
      return NO;
    }
    LogEntry before = log.get(next - 1);
    StoredSnapshot following = history.find(log.get(next).snapshotId());
    // A child that became current after its commit may come from a branch, which a REPLACE keeps.
    if (following != null
        && Objects.equals(following.parentId(), before.snapshotId())
        && following.timestampMillis() == log.get(next).timestampMillis()) {
      return NO;
    }
    TableMetadata then = history.earlier().at(millis);
    if (then != null) {
      // A version may be stamped a little later than the snapshot that it adds.
      return then.history().current() == null && then.lastUpdatedMillis() > before.timestampMillis()
          ? YES
          : NO;
    }
    return millis > before.timestampMillis()
            && history.ancestry(following).stream()
                .anyMatch(one -> startsAnew(history, one, before))
        ? UNKNOWN
        : NO;
  }

  /** Whether a snapshot was committed without a parent after the main branch had got one. */
  private static boolean startsAnew(History history, StoredSnapshot snapshot, LogEntry before) {
    return snapshot.parentId() == null
        && snapshot.timestampMillis() > before.timestampMillis()
        // With skewed clocks, the table's first snapshot can look that late.
        && history.log().subList(0, history.log().lastIndexOf(before) + 1).stream()
            .noneMatch(entry -> entry.snapshotId() == snapshot.id());
  }
}
