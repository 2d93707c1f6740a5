package dev.thaw.flink.source.internal.setup;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Schema;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** The source's options, which {@link #of} checks. */
@Internal
public record ReadSettings(OptionValues options) {
  private static final List<Option<?>> TIME_TRAVEL = ReadOptions.AS_OF.options();
  private static final List<Option<?>> STARTS = ReadOptions.START.options();
  private static final List<Option<?>> ENDS = ReadOptions.END.options();

  /** The kinds of row that a read gives. */
  public enum Emits {
    /** {@code +I}. */
    INSERTS,
    /** {@code +I} and {@code -D}. */
    ROWS,
    /** {@code +I}, {@code +U} and {@code -D}. */
    UPSERTS,
    /** {@code +I}, {@code -U}, {@code +U} and {@code -D}. */
    UPDATES
  }

  public static ReadSettings of(Map<String, String> values) {
    ReadSettings settings = ofChanges(values);
    settings.checkCombinations();
    return settings;
  }

  /** For {@code t$changes}, which takes any start option with any end option. */
  static ReadSettings ofChanges(Map<String, String> values) {
    values.keySet().forEach(key -> OptionValues.checkKey(key, Option.namesOf(ReadOptions.ALL)));
    ReadSettings settings = new ReadSettings(new OptionValues(values));
    settings.checkValues();
    List.of(TIME_TRAVEL, STARTS, ENDS).forEach(settings.options::requireAtMostOne);
    return settings;
  }

  /** Whether the options choose a past snapshot. The other options are not checked. */
  public static boolean travelsInTime(Map<String, String> values) {
    return new ReadSettings(new OptionValues(values)).travelsInTime();
  }

  /** Removes the options that choose which snapshots are read, except the branch. */
  public static Map<String, String> withoutRange(Map<String, String> values) {
    Map<String, String> rest = new HashMap<>(values);
    Stream.of(
            TIME_TRAVEL,
            STARTS,
            ENDS,
            List.<Option<?>>of(ReadOptions.STREAMING, ReadOptions.NET_CHANGES))
        .flatMap(List::stream)
        .map(Option::key)
        .forEach(rest::remove);
    return rest;
  }

  /** The snapshot that a read without a start shows; null if the table has none. */
  public @Nullable StoredSnapshot snapshotIn(History history, ZoneId zone) {
    Long id = new ReadRange(this, history, zone).planner().endSnapshotId();
    return id == null ? null : history.snapshot(id);
  }

  /**
   * As in Iceberg: the schema that the chosen snapshot was written with, but the current one for a
   * branch.
   */
  public Schema schemaIn(TableHandle table, ZoneId zone) {
    return schemaIn(recall(zone).addTo(table, table.metadata()), zone);
  }

  Schema schemaIn(TableMetadata metadata, ZoneId zone) {
    String ref = options.find(ReadOptions.TAG);
    if (ref != null) {
      return metadata.schemaOfRef(ref);
    }
    return travelsInTime()
        ? metadata.layout().schemaOf(requireNonNull(snapshotIn(metadata.history(), zone)))
        : metadata.schema();
  }

  /**
   * What the read needs from the archive. A consumer cannot use it, since it tags what it reads.
   */
  Recall recall(ZoneId zone) {
    Recall recall = Recall.NOTHING;
    if (streaming() && options.has(ReadOptions.CONSUMER_ID)) {
      return recall;
    }
    for (ReadOptions.Point point : List.of(ReadOptions.AS_OF, ReadOptions.START, ReadOptions.END)) {
      Long id = options.find(point.byId());
      ZonedDateTime time = timeOf(point, zone);
      if (id != null) {
        recall = recall.and(Recall.ofSnapshots(id));
      } else if (time != null) {
        long millis = time.toInstant().toEpochMilli();
        recall =
            recall.and(
                point.equals(ReadOptions.START)
                    ? Recall.ofChangesSince(millis)
                    : Recall.ofTimes(millis));
      }
    }
    return recall;
  }

  /** Null if the point is not given as a time. A time without an offset is in the zone. */
  @Nullable ZonedDateTime timeOf(ReadOptions.Point point, ZoneId zone) {
    return options.has(point.byTime()) ? options.get(point.byTime()).in(zone) : null;
  }

  private void checkValues() {
    options.check(ReadOptions.ALL);
    Duration expiration = options.get(ReadOptions.CONSUMER_EXPIRATION);
    if (expiration.dividedBy(4).compareTo(options.get(ReadOptions.MONITOR_INTERVAL)) < 0) {
      throw options.invalid(
          ReadOptions.CONSUMER_EXPIRATION, "at least four times 'monitor-interval'");
    }
  }

  private void checkCombinations() {
    if (options.get(ReadOptions.NET_CHANGES) && !(streaming() && hasAny(ENDS))) {
      throw new InvalidInputException(
          "'net-changes' needs 'streaming'='true' and an end option. For the changes as plain rows,"
              + " read the table's $changes table.");
    }
    if (streaming()
        && keyOnlyDeletes()
        && !options.get(ReadOptions.CHANGELOG_MODE).equals("upsert")) {
      throw new InvalidInputException("'key-only-deletes' needs 'changelog-mode'='upsert'.");
    }
    options.requireAtMostOne(List.of(ReadOptions.BRANCH, ReadOptions.SNAPSHOT_ID, ReadOptions.TAG));
    if (hasAny(TIME_TRAVEL) && (streaming() || hasAny(STARTS) || hasAny(ENDS))) {
      throw new InvalidInputException(
          "'snapshot-id', 'tag' and 'as-of-timestamp' choose the one snapshot of a bounded read."
              + " For a stream or a range, use 'start-snapshot-id', 'start-tag' or"
              + " 'start-snapshot-timestamp' instead.");
    }
    if (!streaming() && hasAny(ENDS) && !hasAny(STARTS)) {
      throw new InvalidInputException(
          "An end option needs 'streaming'='true' or a start option. To read one snapshot, use"
              + " 'snapshot-id', 'tag' or 'as-of-timestamp'.");
    }
    StartingStrategy strategy = strategy();
    boolean fits =
        strategy == null
            || switch (strategy) {
              case TABLE_SCAN_THEN_INCREMENTAL -> true;
              case INCREMENTAL_FROM_SNAPSHOT_ID ->
                  options.has(ReadOptions.START_SNAPSHOT_ID) || options.has(ReadOptions.START_TAG);
              case INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP -> options.has(ReadOptions.START_TIMESTAMP);
              default -> !hasAny(STARTS);
            };
    if (!fits) {
      throw new InvalidInputException(
          "'starting-strategy' "
              + strategy
              + " does not fit the start options. INCREMENTAL_FROM_SNAPSHOT_ID needs"
              + " 'start-snapshot-id' or 'start-tag', INCREMENTAL_FROM_SNAPSHOT_TIMESTAMP needs"
              + " 'start-snapshot-timestamp', and the EARLIEST and LATEST strategies take none.");
    }
  }

  public boolean streaming() {
    return options.get(ReadOptions.STREAMING);
  }

  /** Whether the first changes may delete or update rows that this job never saw. */
  public boolean mayStartMidHistory() {
    return streaming() && (!startsWithAllRows() || options.has(ReadOptions.CONSUMER_ID));
  }

  boolean startsWithAllRows() {
    StartingStrategy strategy = strategy();
    return strategy == null
        ? !hasAny(STARTS)
        : strategy == StartingStrategy.TABLE_SCAN_THEN_INCREMENTAL
            || strategy == StartingStrategy.INCREMENTAL_FROM_EARLIEST_SNAPSHOT;
  }

  public Emits emits(boolean tableHasKey) {
    boolean upsert = options.get(ReadOptions.CHANGELOG_MODE).equals("upsert");
    if (!streaming() || options.get(ReadOptions.APPEND_ONLY)) {
      return Emits.INSERTS;
    } else if ((tableHasKey && !ignoresKey()) || !keyColumns().isEmpty()) {
      return upsert ? Emits.UPSERTS : Emits.UPDATES;
    } else if (upsert) {
      throw new InvalidInputException(
          "'changelog-mode'='upsert' needs a key, and this read has none. Declare one"
              + " with 'key-columns', or use the mode 'all'.");
    }
    return Emits.ROWS;
  }

  public boolean keyOnlyDeletes() {
    return options.get(ReadOptions.KEY_ONLY_DELETES);
  }

  /** The key that the reader declares; empty if it declares none. */
  public List<String> keyColumns() {
    String names = options.find(ReadOptions.KEY_COLUMNS);
    return names == null || names.isBlank()
        ? List.of()
        : Arrays.stream(names.split(",", -1)).map(String::strip).toList();
  }

  /** Whether {@code key-columns} is empty, which asks for plain rows whatever key the table has. */
  public boolean ignoresKey() {
    return options.has(ReadOptions.KEY_COLUMNS) && keyColumns().isEmpty();
  }

  /** The fields that pair old and new rows. */
  List<Integer> keyIdsIn(Schema schema) {
    return options.has(ReadOptions.KEY_COLUMNS)
        ? Query.keyIdsOf(schema, keyColumns())
        : schema.keyIds();
  }

  /** Whether it reads a single snapshot. */
  public boolean isScan() {
    return !streaming() && !hasAny(STARTS);
  }

  /** Whether it reads the newest rows of a branch, once. */
  public boolean scansHead() {
    return isScan() && !travelsInTime();
  }

  boolean travelsInTime() {
    return hasAny(TIME_TRAVEL);
  }

  /** A bounded read ignores it, since the table may hold it as a default for streams. */
  @Nullable StartingStrategy strategy() {
    return streaming() ? options.find(ReadOptions.STARTING_STRATEGY) : null;
  }

  private boolean hasAny(List<Option<?>> group) {
    return group.stream().anyMatch(options::has);
  }
}
