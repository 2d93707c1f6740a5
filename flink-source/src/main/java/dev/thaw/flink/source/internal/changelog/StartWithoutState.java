package dev.thaw.flink.source.internal.changelog;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.source.internal.downstream.Downstream;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.snapshot.consumer.Lane;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a stream gives first when its job has no state. Operators with state give wrong
 * results from changes to rows that they never saw, so they get those rows first.
 */
record StartWithoutState(SourceSetup setup, Downstream downstream) {
  private static final String ASSUME_STATELESS =
      " If it needs no earlier rows, set 'assume-stateless'='true'.";

  /** The start that the options ask for. */
  ReadStart first() {
    ReadStart start = setup.firstStart().get();
    // Appends take nothing back, so a query over those after the start is right as it is.
    if (!start.isMidHistory() || !setup.retracts() || isStateless()) {
      return start;
    }
    String allRows = "with all rows: 'starting-strategy'='TABLE_SCAN_THEN_INCREMENTAL'.";
    if (unknownOperator() != null) {
      throw new InvalidInputException(
          "The stream starts in mid-history, so it changes rows that the job never saw, and "
              + unknownOperator()
              + " may keep state that needs them. Start "
              + allRows
              + ASSUME_STATELESS);
    } else if (downstream.hasStatelessPath()) {
      throw new InvalidInputException(
          "The stream starts in mid-history, and Flink shares it between "
              + downstream.sqlOperator()
              + ", which needs the rows from before the start, and a query without state, which"
              + " must not get them. Run the two as separate jobs, or start both "
              + allRows);
    }
    return start.withItsRows();
  }

  /** The lanes with which a consumer goes on from those that the table holds for it. */
  List<Lane> resume(List<Lane> stored) {
    if (stored.stream().allMatch(this::leftNoState) || isStateless()) {
      return stored;
    }
    String unknown = unknownOperator();
    // The table does not tell the rows that were appended after a start from those before it.
    boolean hasItsInput = setup.retracts() || setup.firstStart().givesAllRows();
    if (unknown == null
        && !downstream.hasStatelessPath()
        && downstream.canRebuild()
        && hasItsInput) {
      return ReadStart.againWithRows(stored);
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

  /** As after a failure before the first checkpoint. */
  private boolean leftNoState(Lane lane) {
    return lane.emitted() == 0
        && (lane.position().snapshotId() == null || (lane.steps() == 0 && !setup.retracts()));
  }

  private boolean isStateless() {
    return downstream.sqlOperator() == null && unknownOperator() == null;
  }

  private @Nullable String unknownOperator() {
    return setup.streaming() != null && setup.streaming().assumesStateless()
        ? null
        : downstream.unknownOperator();
  }
}
