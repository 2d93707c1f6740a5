package dev.thaw.flink.source.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.operation.stream.ChangeRange;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns the start and end options of a read into snapshots.
 *
 * @param zone of times without an offset, and of those in errors
 */
public record ReadRange(ReadSettings settings, History history, ZoneId zone) {
  String branch() {
    return options().get(ReadOptions.BRANCH);
  }

  /**
   * The planner for this read. A bounded read without an end option ends at the current snapshot.
   */
  public StepPlanner planner() {
    StepPlanner endless = new StepPlanner(branch(), null);
    StoredSnapshot end = settings.isScan() ? find(ReadOptions.AS_OF) : find(ReadOptions.END);
    StoredSnapshot head = ReadStart.latest(history, endless);
    if (end == null && !settings.streaming()) {
      end = head;
    }
    return end == null ? endless : new StepPlanner(branch(), end.id());
  }

  public ReadStart start(TableMetadata metadata, StepPlanner planner) {
    ReadStart start = startByStrategy(metadata, planner);
    Long end = planner.endSnapshotId();
    if (end != null && options().get(ReadOptions.NET_CHANGES)) {
      return start.position().isAt(end)
          ? start
          : new ReadStart(
              start.position(),
              ReadStart.after(history, planner, history.snapshot(end)).position());
    } else if (end != null) {
      ReadStart.checkOrder(
          history, Objects.requireNonNullElse(start.firstTarget(), start.position()), end);
    }
    return start;
  }

  /** The range of a table of changes. */
  ChangeRange changes() {
    return new ChangeRange(
        branch(),
        bound(ReadOptions.START),
        bound(ReadOptions.END),
        options().get(ReadOptions.NET_CHANGES),
        orEarlier());
  }

  private ReadStart startByStrategy(TableMetadata metadata, StepPlanner planner) {
    StartingStrategy strategy = settings.strategy();
    ZonedDateTime time = pastTime(ReadOptions.START);
    if (time != null && strategy != StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL) {
      return ReadStart.atTime(metadata, planner, time, orEarlier());
    }
    StoredSnapshot named = find(ReadOptions.START);
    StoredSnapshot snapshot = named == null ? ReadStart.latest(history, planner) : named;
    if (strategy == null) {
      strategy =
          named == null
              ? StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL
              : StartingStrategy.INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE;
    }
    return switch (strategy) {
      case TABLE_SCAN_THEN_INCREMENTAL -> ReadStart.withRowsOf(history, planner, snapshot);
      case INCREMENTAL_FROM_EARLIEST_SNAPSHOT -> ReadStart.withEarliestRows(history, planner);
      case INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE ->
          ReadStart.after(history, planner, snapshot);
      case INCREMENTAL_FROM_LATEST_SNAPSHOT,
          INCREMENTAL_FROM_SNAPSHOT_ID,
          INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP ->
          ReadStart.including(metadata, planner, snapshot);
    };
  }

  private ChangeRange.@Nullable Bound bound(ReadOptions.Point point) {
    if (options().has(point.byId())) {
      return new ChangeRange.Id(options().get(point.byId()));
    } else if (options().has(point.byRef())) {
      return new ChangeRange.Ref(options().get(point.byRef()));
    }
    ZonedDateTime time = settings.timeOf(point, zone);
    return time == null ? null : new ChangeRange.Time(time);
  }

  private @Nullable StoredSnapshot find(ReadOptions.Point point) {
    Long id = options().find(point.byId());
    String ref = options().find(point.byRef());
    ZonedDateTime time = settings.isScan() ? settings.timeOf(point, zone) : pastTime(point);
    if (id != null) {
      return history.snapshot(id);
    } else if (ref != null) {
      return history.ref(ref);
    }
    return time == null ? null : ReadStart.asOf(history, branch(), time, orEarlier());
  }

  private @Nullable ZonedDateTime pastTime(ReadOptions.Point point) {
    ZonedDateTime time = settings.timeOf(point, zone);
    // The clock of the table's writers may be a little ahead of this machine's.
    long now =
        history.snapshots().values().stream()
            .mapToLong(snapshot -> snapshot.timestampMillis() + 1)
            .reduce(System.currentTimeMillis(), Math::max);
    if (time != null && time.toInstant().toEpochMilli() > now) {
      throw new InvalidInputException(
          "Option '%s' is %s, which is in the future. Give a past time."
              .formatted(
                  point.byTime().key(), DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time)));
    }
    return time;
  }

  private boolean orEarlier() {
    return options().get(ReadOptions.AS_OF_OR_EARLIER);
  }

  private OptionValues options() {
    return settings.options();
  }
}
