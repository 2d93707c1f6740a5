package dev.thaw.flink.source.internal.setup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.metadata.History;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.stream.ChangeRange;
import dev.thaw.internal.stream.Route;
import dev.thaw.internal.stream.Start;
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
  public Route route() {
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

  public Start start(Route route) {
    Start start = startByStrategy(route);
    Long end = route.endSnapshotId();
    if (end != null && options().get(ReadOptions.NET_CHANGES)) {
      return start.position().isAt(end)
          ? start
          : new Start(
              start.position(), Start.after(history, route, history.snapshot(end)).position());
    } else if (end != null) {
      Start.checkOrder(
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

  private Start startByStrategy(Route route) {
    StartingStrategy strategy = settings.strategy();
    ZonedDateTime time = pastTime(ReadOptions.START_TIMESTAMP);
    if (time != null && strategy != StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL) {
      return Start.atTime(history, route, time, orEarlier());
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
    return switch (strategy) {
      case TABLE_SCAN_THEN_INCREMENTAL -> Start.withRowsOf(history, route, snapshot);
      case INCREMENTAL_FROM_EARLIEST_SNAPSHOT -> Start.withEarliestRows(history, route);
      case INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE -> Start.after(history, route, snapshot);
      case INCREMENTAL_FROM_LATEST_SNAPSHOT,
          INCREMENTAL_FROM_SNAPSHOT_ID,
          INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP ->
          Start.including(history, route, snapshot);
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
    return time == null ? null : Start.asOf(history, branch(), time, orEarlier());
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
