package dev.thaw.flink.source.internal.changelog;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.TableWritingSink.Destination;
import dev.thaw.flink.source.internal.downstream.Downstream;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.snapshot.consumer.Lane;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a stream emits first when its job has no state. A stateful operator gives wrong
 * results if it gets updates or deletes of rows that it never saw. So it gets those rows first, or
 * the job is refused.
 */
record StartWithoutState(SourceSetup setup, Downstream downstream) {
  private static final String ALL_ROWS =
      "with all rows: 'starting-strategy'='TABLE_SCAN_THEN_INCREMENTAL'.";
  private static final String ASSUME_STATELESS =
      " If it needs no earlier rows, set 'assume-stateless'='true'.";

  /** The start that the options ask for. */
  ReadStart first() {
    ReadStart start = setup.firstStart().get();
    // An append-only stream has no updates or deletes, so any query over it is right.
    if (!start.isMidHistory() || !setup.retracts()) {
      return start;
    }
    downstream.tables().stream().filter(Destination::aggregates).forEach(this::checkTotals);
    if (isStateless()) {
      return start;
    }
    if (unknownOperator() != null) {
      throw new InvalidInputException(
          ("The stream starts in mid-history, so it changes rows that the job never saw,"
                  + " and %s may keep state that needs them. Start %s%s")
              .formatted(unknownOperator(), ALL_ROWS, ASSUME_STATELESS));
    } else if (downstream.hasStatelessPath()) {
      throw new InvalidInputException(
          "The stream starts in mid-history, and Flink shares it between "
              + downstream.sqlOperator()
              + ", which needs the rows from before the start, and a query without state, which"
              + " must not get them. Run the two as separate jobs, or start both "
              + ALL_ROWS);
    }
    return start.withInitialRows();
  }

  /**
   * Totals must count the rows from before the start exactly once. A table that has rows is taken
   * to have counted them. A query with state gives them again, and one without does not.
   */
  private void checkTotals(Destination table) {
    boolean isEmpty = table.isEmpty();
    if (isStateless() && isEmpty && !assumesStateless()) {
      throw new InvalidInputException(
          ("The stream starts in mid-history, so it retracts rows that the empty table %s has never"
               + " added to its totals. Fill that table from the start snapshot first, or start %s"
               + " To total only the changes, set 'assume-stateless'='true'.")
              .formatted(table.loader(), ALL_ROWS));
    } else if (!isEmpty && downstream.sqlOperator() != null) {
      throw new InvalidInputException(
          ("The stream starts in mid-history, and %s needs the rows from before the start. Table %s"
               + " may have them in its totals already, and would add them twice. Restore the job"
               + " that wrote it, or empty it. If its totals lack those rows, start %s")
              .formatted(downstream.sqlOperator(), table.loader(), ALL_ROWS));
    }
  }

  /** The lanes to start with, given those that the consumer has stored. */
  List<Lane> resume(List<Lane> stored) {
    if (stored.stream().allMatch(this::hasEmittedNothing) || isStateless()) {
      return stored;
    }
    String unknown = unknownOperator();
    // An append-only stream with a start option cannot be rebuilt: a scan would also give the rows
    // from before that start.
    boolean canRepeatInput = setup.retracts() || setup.firstStart().givesAllRows();
    if (unknown == null
        && !downstream.hasStatelessPath()
        && downstream.canRebuild()
        && canRepeatInput) {
      return ReadStart.restartWithAllRows(stored);
    }
    throw new InvalidInputException(
        "Consumer '"
            + requireNonNull(setup.streaming()).consumerId()
            + "' has read part of the table, but the job has no state from that time, and "
            + (unknown == null ? downstream.sqlOperator() + " needs it" : unknown + " may need it")
            + ". Restore the job from its last checkpoint or savepoint. Or empty what it has"
            + " written, and start it with a new 'consumer-id'."
            + (unknown == null ? "" : ASSUME_STATELESS));
  }

  /** Whether the lane has emitted nothing that state would hold, as before the first checkpoint. */
  private boolean hasEmittedNothing(Lane lane) {
    return !lane.isInsideStep()
        && lane.origins()
            .allMatch(
                at -> at.position().snapshotId() == null || (at.steps() == 0 && !setup.retracts()));
  }

  private boolean isStateless() {
    return downstream.sqlOperator() == null && unknownOperator() == null;
  }

  private @Nullable String unknownOperator() {
    return assumesStateless() ? null : downstream.unknownOperator();
  }

  private boolean assumesStateless() {
    return setup.streaming() != null && setup.streaming().assumesStateless();
  }
}
