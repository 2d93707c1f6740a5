package dev.thaw.flink.source.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.operation.stream.ChangeRange;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

/**
 * Looks up in a table's history where the options make a read begin and end.
 *
 * @param zone of times without an offset, and of those in errors
 */
public record ReadRange(ReadSettings settings, History history, ZoneId zone) {
  String branch() {
    return options().get(ReadOptions.BRANCH);
  }

  /** A bounded read ends at what is there now. */
  public StepPlanner route() {
    StepPlanner endless = new StepPlanner(branch(), null);
    StoredSnapshot end =
        settings.isScan()
            ? find(ReadOptions.SNAPSHOT_ID, ReadOptions.TAG, ReadOptions.AS_OF_TIMESTAMP)
            : find(ReadOptions.END_SNAPSHOT_ID, ReadOptions.END_TAG, ReadOptions.END_TIMESTAMP);
    StoredSnapshot head = ReadStart.latest(history, endless);
    if (end == null && !settings.streaming()) {
      end = head;
    }
    return end == null ? endless : new StepPlanner(branch(), end.id());
  }

  public ReadStart start(StepPlanner route) {
    ReadStart start = startByStrategy(route);
    Long end = route.endSnapshotId();
    if (end != null && options().get(ReadOptions.NET_CHANGES)) {
      return start.position().isAt(end)
          ? start
          : new ReadStart(
              start.position(), ReadStart.after(history, route, history.snapshot(end)).position());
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
        bound(ReadOptions.START_SNAPSHOT_ID, ReadOptions.START_TAG, ReadOptions.START_TIMESTAMP),
        bound(ReadOptions.END_SNAPSHOT_ID, ReadOptions.END_TAG, ReadOptions.END_TIMESTAMP),
        options().get(ReadOptions.NET_CHANGES),
        orEarlier());
  }

  private ReadStart startByStrategy(StepPlanner route) {
    StartingStrategy strategy = settings.strategy();
    ZonedDateTime time = pastTime(ReadOptions.START_TIMESTAMP);
    if (time != null && strategy != StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL) {
      return ReadStart.atTime(history, route, time, orEarlier());
    }
    StoredSnapshot named =
        find(ReadOptions.START_SNAPSHOT_ID, ReadOptions.START_TAG, ReadOptions.START_TIMESTAMP);
    StoredSnapshot snapshot = named == null ? ReadStart.latest(history, route) : named;
    if (strategy == null) {
      strategy =
          named == null
              ? StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL
              : StartingStrategy.INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE;
    }
    return switch (strategy) {
      case TABLE_SCAN_THEN_INCREMENTAL -> ReadStart.withRowsOf(history, route, snapshot);
      case INCREMENTAL_FROM_EARLIEST_SNAPSHOT -> ReadStart.withEarliestRows(history, route);
      case INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE -> ReadStart.after(history, route, snapshot);
      case INCREMENTAL_FROM_LATEST_SNAPSHOT,
          INCREMENTAL_FROM_SNAPSHOT_ID,
          INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP ->
          ReadStart.including(history, route, snapshot);
    };
  }

  private ChangeRange.@Nullable Bound bound(
      ConfigOption<Long> byId, ConfigOption<String> byRef, ConfigOption<String> byTime) {
    if (options().has(byId)) {
      return new ChangeRange.Id(options().get(byId));
    } else if (options().has(byRef)) {
      return new ChangeRange.Ref(options().get(byRef));
    }
    ZonedDateTime time = TimeOptions.find(options(), byTime, zone);
    return time == null ? null : new ChangeRange.Time(time);
  }

  private @Nullable StoredSnapshot find(
      ConfigOption<Long> byId, ConfigOption<String> byRef, ConfigOption<String> byTime) {
    Long id = options().find(byId);
    String ref = options().find(byRef);
    ZonedDateTime time =
        settings.isScan() ? TimeOptions.find(options(), byTime, zone) : pastTime(byTime);
    if (id != null) {
      return history.snapshot(id);
    } else if (ref != null) {
      return history.ref(ref);
    }
    return time == null ? null : ReadStart.asOf(history, branch(), time, orEarlier());
  }

  private @Nullable ZonedDateTime pastTime(ConfigOption<String> option) {
    ZonedDateTime time = TimeOptions.find(options(), option, zone);
    // A table's clock may run a little ahead of this one.
    long now =
        history.snapshots().values().stream()
            .mapToLong(snapshot -> snapshot.timestampMillis() + 1)
            .reduce(System.currentTimeMillis(), Math::max);
    if (time != null && time.toInstant().toEpochMilli() > now) {
      throw new InvalidInputException(
          "Option '"
              + option.key()
              + "' is "
              + DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time)
              + ", which is in the future. Give a past time.");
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
