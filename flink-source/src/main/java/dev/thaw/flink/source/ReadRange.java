package dev.thaw.flink.source;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.lane.Position;
import dev.thaw.internal.metadata.History;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.stream.Route;
import dev.thaw.internal.stream.Start;
import java.time.Instant;
import java.util.Objects;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

/** Looks up in a table's history where the options make a read begin and end. */
record ReadRange(ReadSettings settings, History history) {
  String branch() {
    return options().get(ReadOptions.BRANCH);
  }

  /** A bounded read ends at what is there now. */
  Route route() {
    Route endless = new Route(branch(), null);
    StoredSnapshot end =
        settings.isScan()
            ? find(ReadOptions.SNAPSHOT_ID, ReadOptions.TAG, ReadOptions.AS_OF_TIMESTAMP)
            : find(ReadOptions.END_SNAPSHOT_ID, ReadOptions.END_TAG, ReadOptions.END_TIMESTAMP);
    StoredSnapshot head = Start.latest(history, endless);
    if (end == null && !settings.streaming()) {
      end = head;
    }
    return end == null ? endless : new Route(branch(), end.id());
  }

  Start start(Route route) {
    StartingStrategy strategy = settings.strategy();
    Long time = pastTime(ReadOptions.START_TIMESTAMP);
    if (time != null && strategy != StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL) {
      return beforeEnd(Start.atTime(history, route, time), route);
    }
    StoredSnapshot named =
        find(ReadOptions.START_SNAPSHOT_ID, ReadOptions.START_TAG, ReadOptions.START_TIMESTAMP);
    StoredSnapshot snapshot = named == null ? Start.latest(history, route) : named;
    if (strategy == null) {
      strategy =
          named == null
              ? StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL
              : StartingStrategy.INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE;
    }
    return beforeEnd(
        switch (strategy) {
          case TABLE_SCAN_THEN_INCREMENTAL -> Start.withRowsOf(history, route, snapshot);
          case INCREMENTAL_FROM_EARLIEST_SNAPSHOT -> Start.withEarliestRows(history, route);
          case INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE -> Start.after(history, route, snapshot);
          case INCREMENTAL_FROM_LATEST_SNAPSHOT,
              INCREMENTAL_FROM_SNAPSHOT_ID,
              INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP ->
              Start.including(history, route, snapshot);
        },
        route);
  }

  /**
   * Swapped ends would run the changes backwards. An end that a rollback made current again is in
   * order, though.
   */
  private Start beforeEnd(Start start, Route route) {
    Position first = Objects.requireNonNullElse(start.firstTarget(), start.position());
    Long startId = first.snapshotId();
    Long endId = route.endSnapshotId();
    if (startId != null
        && endId != null
        && StoredSnapshot.COMMIT_ORDER.compare(history.snapshot(startId), history.snapshot(endId))
            > 0
        && history.log().stream()
            .noneMatch(
                turn ->
                    turn.snapshotId() == endId
                        && first.logMillis() >= 0
                        && turn.timestampMillis() > first.logMillis())) {
      throw new InvalidInputException(
          "The read would start at snapshot "
              + startId
              + ", which comes after its end, snapshot "
              + endId
              + ". Swap the two.");
    }
    return start;
  }

  private @Nullable StoredSnapshot find(
      ConfigOption<Long> byId, ConfigOption<String> byRef, ConfigOption<Long> byTime) {
    Long id = options().find(byId);
    String ref = options().find(byRef);
    Long time = settings.isScan() ? options().find(byTime) : pastTime(byTime);
    if (id != null) {
      return history.snapshot(id);
    } else if (ref != null) {
      return history.ref(ref);
    }
    return time == null ? null : Start.asOf(history, branch(), time);
  }

  private @Nullable Long pastTime(ConfigOption<Long> option) {
    Long time = options().find(option);
    // A table's clock may run a little ahead of this one.
    long now =
        history.snapshots().values().stream()
            .mapToLong(snapshot -> snapshot.timestampMillis() + 1)
            .reduce(System.currentTimeMillis(), Math::max);
    if (time != null && time > now) {
      throw new InvalidInputException(
          "Option '"
              + option.key()
              + "' is "
              + Instant.ofEpochMilli(time)
              + ", which is in the future. Give a past time, in epoch milliseconds.");
    }
    return time;
  }

  private OptionValues options() {
    return settings.options();
  }
}
