package dev.thaw.flink.source.internal.setup;

import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.source.internal.changelog.RowCacheOption;
import dev.thaw.flink.source.internal.changelog.StatelessOption;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The source's options. Where Iceberg's connector has one for the same thing, it has that name. */
public final class ReadOptions {
  public static final ConfigOption<Boolean> STREAMING =
      ConfigOptions.key("streaming")
          .booleanType()
          .defaultValue(false)
          .withDescription("Follows the table as a changelog, instead of reading one snapshot.");

  public static final ConfigOption<String> BRANCH =
      ConfigOptions.key("branch")
          .stringType()
          .defaultValue("main")
          .withDescription("The branch to read or follow.");

  public static final ConfigOption<Long> SNAPSHOT_ID =
      ConfigOptions.key("snapshot-id")
          .longType()
          .noDefaultValue()
          .withDescription("The snapshot that a bounded read shows.");

  public static final ConfigOption<String> TAG =
      ConfigOptions.key("tag")
          .stringType()
          .noDefaultValue()
          .withDescription("The tag that a bounded read shows.");

  public static final ConfigOption<String> AS_OF_TIMESTAMP =
      ConfigOptions.key("as-of-timestamp")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "A bounded read shows the snapshot that was current then. Times are epoch"
                  + " milliseconds, or like `2025-01-15 11:30:00`, with an offset or in the"
                  + " session's zone.");

  public static final ConfigOption<Boolean> AS_OF_OR_EARLIER =
      ConfigOptions.key("as-of-or-earlier")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "A time whose snapshot has expired means the nearest kept one before it, instead of"
                  + " failing.");

  public static final ConfigOption<StartingStrategy> STARTING_STRATEGY =
      ConfigOptions.key("starting-strategy")
          .enumType(StartingStrategy.class)
          .noDefaultValue()
          .withDescription(
              "Where a stream without state begins. Default: after the start option if there is"
                  + " one, or else with the current rows.");

  public static final ConfigOption<Long> START_SNAPSHOT_ID =
      ConfigOptions.key("start-snapshot-id")
          .longType()
          .noDefaultValue()
          .withDescription(
              "Starts after this snapshot, unless `starting-strategy` says otherwise. Without"
                  + " `streaming`, reads the rows appended since.");

  public static final ConfigOption<String> START_TAG =
      ConfigOptions.key("start-tag")
          .stringType()
          .noDefaultValue()
          .withDescription("As `start-snapshot-id`, by tag.");

  public static final ConfigOption<String> START_TIMESTAMP =
      ConfigOptions.key("start-snapshot-timestamp")
          .stringType()
          .noDefaultValue()
          .withDescription("Starts with the changes at or after this time.");

  public static final ConfigOption<Long> END_SNAPSHOT_ID =
      ConfigOptions.key("end-snapshot-id")
          .longType()
          .noDefaultValue()
          .withDescription("Ends after this snapshot.");

  public static final ConfigOption<String> END_TAG =
      ConfigOptions.key("end-tag")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "Ends after the snapshot that this tag or branch names when the job is submitted.");

  public static final ConfigOption<String> END_TIMESTAMP =
      ConfigOptions.key("end-snapshot-timestamp")
          .stringType()
          .noDefaultValue()
          .withDescription("Ends after the snapshot that was current at this past time.");

  public static final ConfigOption<Boolean> NET_CHANGES =
      ConfigOptions.key("net-changes")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Gives one diff from the start to the end, instead of each commit's. For `t$changes`,"
                  + " and for a stream with an end.");

  public static final ConfigOption<Duration> MONITOR_INTERVAL =
      ConfigOptions.key("monitor-interval")
          .durationType()
          .defaultValue(Duration.ofSeconds(1))
          .withDescription("How often a stream looks for new commits.");

  public static final ConfigOption<Integer> MAX_PLANNING_FAILURES =
      ConfigOptions.key("max-allowed-planning-failures")
          .intType()
          .defaultValue(3)
          .withDescription(
              "How many looks in a row may fail on storage before the job does; -1 for any"
                  + " number.");

  public static final ConfigOption<String> CHANGELOG_MODE =
      ConfigOptions.key("changelog-mode")
          .stringType()
          .defaultValue("all")
          .withDescription(
              "`all` gives `+I`, `-U`, `+U` and `-D`. `upsert` needs a key and leaves out `-U`, so"
                  + " a new row may come as `+U`.");

  public static final ConfigOption<String> KEY_COLUMNS =
      ConfigOptions.key("key-columns")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "Comma-separated columns that pair old and new rows as updates, in place of the"
                  + " table's primary key. Empty for no key, so that equal keys may repeat.");

  public static final ConfigOption<Boolean> APPEND_ONLY =
      ConfigOptions.key("append-only")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Declares that the stream has inserts only, as windows and append sinks need. The job"
                  + " fails if a commit deletes or changes a row.");

  public static final ConfigOption<String> CONSUMER_ID =
      ConfigOptions.key("consumer-id")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "Keeps the snapshots that the stream needs from expiring, and its position in the"
                  + " table, where a job without state resumes.");

  public static final ConfigOption<Duration> CONSUMER_EXPIRATION =
      ConfigOptions.key("consumer-expiration")
          .durationType()
          .defaultValue(Duration.ofDays(7))
          .withDescription("How long a consumer may be stopped before it loses its snapshots.");

  public static final ConfigOption<Boolean> ASSUME_STATELESS = StatelessOption.ASSUME;

  public static final ConfigOption<Duration> IDLE_TIMEOUT =
      ConfigOptions.key("idle-timeout")
          .durationType()
          .defaultValue(Duration.ofMinutes(1))
          .withDescription(
              "A stream with watermarks that has had no commit for this long stops holding back"
                  + " those of other inputs; 0 for never.");

  public static final ConfigOption<Integer> SCAN_PARALLELISM =
      ConfigOptions.key("scan.parallelism")
          .intType()
          .noDefaultValue()
          .withDescription("The number of readers. Default: the job's parallelism.");

  public static final ConfigOption<Integer> LANES =
      ConfigOptions.key("lanes")
          .intType()
          .noDefaultValue()
          .withDescription(
              "The most readers that a stream can keep busy, up to 128. It is fixed at the first"
                  + " start. Default: the number of readers.");

  public static final ConfigOption<MemorySize> MEMORY_BUDGET = WorkspaceOptions.MEMORY_BUDGET;

  public static final ConfigOption<String> SPILL_DIRECTORY = WorkspaceOptions.SPILL_DIRECTORY;

  public static final ConfigOption<MemorySize> ROW_CACHE_SIZE = RowCacheOption.SIZE;

  /** Every option. */
  public static final List<ConfigOption<?>> ALL =
      List.of(
          STREAMING,
          BRANCH,
          SNAPSHOT_ID,
          TAG,
          AS_OF_TIMESTAMP,
          AS_OF_OR_EARLIER,
          STARTING_STRATEGY,
          START_SNAPSHOT_ID,
          START_TAG,
          START_TIMESTAMP,
          END_SNAPSHOT_ID,
          END_TAG,
          END_TIMESTAMP,
          NET_CHANGES,
          MONITOR_INTERVAL,
          MAX_PLANNING_FAILURES,
          CHANGELOG_MODE,
          KEY_COLUMNS,
          APPEND_ONLY,
          CONSUMER_ID,
          CONSUMER_EXPIRATION,
          ASSUME_STATELESS,
          IDLE_TIMEOUT,
          SCAN_PARALLELISM,
          LANES,
          MEMORY_BUDGET,
          SPILL_DIRECTORY,
          ROW_CACHE_SIZE);

  /** The three ways to name a point in a table's history. */
  record Point(ConfigOption<Long> byId, ConfigOption<String> byRef, ConfigOption<String> byTime) {}

  static final Point AS_OF = new Point(SNAPSHOT_ID, TAG, AS_OF_TIMESTAMP);
  static final Point START = new Point(START_SNAPSHOT_ID, START_TAG, START_TIMESTAMP);
  static final Point END = new Point(END_SNAPSHOT_ID, END_TAG, END_TIMESTAMP);

  private ReadOptions() {}
}
