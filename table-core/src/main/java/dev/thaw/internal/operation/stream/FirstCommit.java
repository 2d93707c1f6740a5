package dev.thaw.internal.operation.stream;

import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a branch was still empty at a time. On the main branch, a snapshot without a parent
 * does not prove that: another engine's REPLACE TABLE makes one too, and may clear the log.
 */
final class FirstCommit {
  private FirstCommit() {}

  /**
   * Whether the branch is known to have had no rows before a time, and its first commit since then
   * is retained or recalled.
   *
   * @param oldest the first snapshot of the branch's log or ancestry; null if there is none
   */
  static boolean isSince(
      TableMetadata table, StepPlanner planner, @Nullable StoredSnapshot oldest, long millis) {
    if (oldest == null) {
      return wasEmptyBefore(table, planner, millis);
    } else if (!planner.branch().equals(History.MAIN) && isRootSince(oldest, millis)) {
      return true;
    }
    History history = table.history();
    return Stream.concat(
                Stream.of(oldest), history.recalled().values().stream().map(history::snapshot))
            .anyMatch(snapshot -> isRootSince(snapshot, millis))
        && wasEmptyBefore(table, planner, millis);
  }

  private static boolean wasEmptyBefore(TableMetadata table, StepPlanner planner, long millis) {
    TableMetadata then =
        planner.branch().equals(History.MAIN) ? table.history().earlier().at(millis - 1) : null;
    return then == null ? hasNoCommitBefore(table, millis) : then.history().current() == null;
  }

  /** Uses the snapshot's own time, since a truncated log may begin with a rollback to it. */
  private static boolean isRootSince(StoredSnapshot snapshot, long millis) {
    return snapshot.parentId() == null && snapshot.timestampMillis() >= millis;
  }

  /** Format version 1 has no sequence numbers, so there only the table's own age can show it. */
  private static boolean hasNoCommitBefore(TableMetadata table, long millis) {
    // Snapshots that have expired since may still be in an earlier version.
    List<StoredSnapshot> known =
        Stream.concat(
                Stream.of(table),
                Stream.ofNullable(table.history().earlier().firstAfter(millis - 1)))
            .flatMap(version -> version.history().snapshots().values().stream())
            .toList();
    boolean knowsFirst =
        known.isEmpty()
            ? table.lastSequenceNumber() == 0
                && (table.formatVersion() > 1 || table.previousFiles().isEmpty())
            : known.stream().anyMatch(one -> one.sequenceNumber() == 1 && one.parentId() == null)
                && known.stream().noneMatch(one -> one.sequenceNumber() == 0);
    return known.stream().allMatch(snapshot -> snapshot.timestampMillis() >= millis)
        && (knowsFirst || isCreatedSince(table, millis));
  }

  private static boolean isCreatedSince(TableMetadata table, long millis) {
    return table.previousFiles().stream()
        .limit(1)
        .anyMatch(oldest -> oldest.timestampMillis() >= millis && oldest.isFirst());
  }
}
