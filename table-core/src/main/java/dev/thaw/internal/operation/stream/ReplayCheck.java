package dev.thaw.internal.operation.stream;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fails a restored stream that cannot repeat the steps which it may have taken after its
 * checkpoint. A sink without transactions still holds the rows of those steps. One longer step
 * would not correct them all, since it omits any row that has returned to its value at the
 * checkpoint.
 */
final class ReplayCheck {
  private final StepPlanner planner;
  private final Set<String> gapsAtStart;
  private final long lastSequenceNumber;
  private final long lastLogMillis;

  /**
   * @param atRestart the table at the restart; no earlier run can have read beyond it
   * @param gapsAtStart see {@link #gapsAfter}
   */
  ReplayCheck(StepPlanner planner, TableMetadata atRestart, Set<String> gapsAtStart) {
    this.planner = planner;
    this.gapsAtStart = gapsAtStart;
    this.lastSequenceNumber = atRestart.lastSequenceNumber();
    List<History.LogEntry> log = planner.log(atRestart.history());
    this.lastLogMillis = log.isEmpty() ? -1 : log.get(log.size() - 1).timestampMillis();
  }

  /**
   * Names the gaps in history ahead of a new stream. It cannot have read the snapshots that are
   * missing there, so these gaps are no reason to fail it later.
   */
  static Set<String> gapsAfter(TableMetadata metadata, StepPlanner planner, ReadStart start) {
    HistoryGaps gaps = new HistoryGaps(metadata, planner);
    Set<String> found = new HashSet<>();
    Position from = Objects.requireNonNullElse(start.firstTarget(), start.position());
    for (Position to : planner.after(metadata, from, Integer.MAX_VALUE)) {
      if (gaps.existAfter(from, to)) {
        found.add(nameOf(from, to));
      }
      from = to;
    }
    if (gaps.existAfter(from, null)) {
      found.add(nameOf(from, null));
    }
    return found;
  }

  /** Checks a lane's next step. {@code to} is null if the lane has caught up. */
  void check(TableMetadata metadata, Position from, @Nullable Position to) {
    StoredSnapshot snapshot = StepPlanner.snapshotAt(metadata.history(), from);
    boolean mayHaveGoneFurther =
        (snapshot == null ? 0 : snapshot.sequenceNumber()) < lastSequenceNumber
            || from.logMillis() < lastLogMillis;
    if (mayHaveGoneFurther
        && !from.isAt(planner.endSnapshotId())
        && !gapsAtStart.contains(nameOf(from, to))
        && new HistoryGaps(metadata, planner).existAfter(from, to)) {
      String afterSavepoint =
          snapshot == null
              ? ""
              : (" If the job was stopped at exactly this point, with a savepoint, start it without"
                      + " its state and with 'start-snapshot-id'='%s' instead.")
                  .formatted(snapshot.id());
      throw new NotFoundException(
          ("The stream has gone back to %s, and the snapshots that followed have expired or left"
               + " the branch. The job may have read them before it stopped, and its sink may still"
               + " hold their rows, which can no longer be corrected. To resync, empty what the job"
               + " has written and start it without its state, with a new 'consumer-id', which"
               + " keeps this from happening.%s")
              .formatted(
                  snapshot == null ? "the empty table" : "snapshot " + snapshot.id(),
                  afterSavepoint));
    }
  }

  private static String nameOf(Position from, @Nullable Position to) {
    return from.snapshotId() + ".." + Objects.requireNonNullElse(to, from).snapshotId();
  }
}
