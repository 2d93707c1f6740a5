package dev.thaw.flink.source.internal.setup;

import static dev.thaw.flink.common.internal.OptionValues.duration;
import static dev.thaw.internal.base.option.Option.choice;
import static dev.thaw.internal.base.option.Option.flag;
import static dev.thaw.internal.base.option.Option.integer;
import static dev.thaw.internal.base.option.Option.number;
import static dev.thaw.internal.base.option.Option.text;

import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.time.ParsedTime;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The source's options. Where Iceberg's connector has one for the same thing, it has that name. */
public final class ReadOptions {
  public static final Option<Boolean> STREAMING =
      flag("streaming").byDefault(false).describedAs("Follows the table as a changelog.");
  public static final Option<String> BRANCH =
      text("branch").byDefault("main").describedAs("The branch to read.");
  public static final Option<Long> SNAPSHOT_ID =
      id("snapshot-id")
          .describedAs(
              "What a bounded read shows. A time is epoch milliseconds, or like `2025-01-15"
                  + " 11:30:00`, with an offset or in the session's zone.");
  public static final Option<String> TAG = text("tag");
  public static final Option<Time> AS_OF_TIMESTAMP = time("as-of-timestamp");
  public static final Option<Boolean> AS_OF_OR_EARLIER =
      flag("as-of-or-earlier")
          .byDefault(false)
          .describedAs("If a time's snapshot has expired, takes the nearest one before it.");
  public static final Option<Long> START_SNAPSHOT_ID =
      id("start-snapshot-id")
          .describedAs(
              "Starts after this snapshot, or with the changes from this time on. Without"
                  + " `streaming`, reads the rows appended since.");
  public static final Option<String> START_TAG = text("start-tag");
  public static final Option<Time> START_TIMESTAMP = time("start-snapshot-timestamp");
  public static final Option<Long> END_SNAPSHOT_ID =
      id("end-snapshot-id")
          .describedAs("Ends after this snapshot. A tag or branch is resolved at submission.");
  public static final Option<String> END_TAG = text("end-tag");
  public static final Option<Time> END_TIMESTAMP = time("end-snapshot-timestamp");
  public static final Option<StartingStrategy> STARTING_STRATEGY =
      choice(
              "starting-strategy",
              Stream.of(StartingStrategy.values()).map(Enum::name).toArray(String[]::new))
          .map(StartingStrategy::valueOf)
          .describedAs(
              "See below. Default: after the start option, or else with the current rows.");
  public static final Option<Boolean> NET_CHANGES =
      flag("net-changes")
          .byDefault(false)
          .describedAs("One diff from start to end, for `t$changes` or a stream with an end.");
  public static final Option<Duration> MONITOR_INTERVAL =
      duration("monitor-interval")
          .where(time -> time.toMillis() > 0, "at least 1 ms")
          .byDefault(Duration.ofSeconds(1), "`1 s`")
          .describedAs("How often a stream polls, and how old the rows of a lookup join may be.");
  public static final Option<Integer> MAX_PLANNING_FAILURES =
      integer("max-allowed-planning-failures", Integer.MIN_VALUE)
          .byDefault(3)
          .describedAs("How many polls in a row may fail; -1 for any.");
  public static final Option<String> CHANGELOG_MODE =
      choice("changelog-mode", "all", "upsert")
          .byDefault("all")
          .describedAs("`upsert` needs a key and omits `-U`; a new row may come as `+U`.");
  public static final Option<Boolean> KEY_ONLY_DELETES =
      flag("key-only-deletes")
          .byDefault(false)
          .describedAs(
              "In `upsert` mode, a `-D` may hold only its key, which spares the search for its"
                  + " row.");
  public static final Option<String> KEY_COLUMNS =
      text("key-columns")
          .describedAs(
              "Comma-separated columns that pair rows as updates, in place of the primary key."
                  + " Empty for no key.");
  public static final Option<Boolean> APPEND_ONLY =
      flag("append-only")
          .byDefault(false)
          .describedAs("Declares inserts only, as windows need. Any other change fails the job.");
  public static final Option<String> CONSUMER_ID =
      text("consumer-id")
          .describedAs(
              "Keeps the stream's snapshots and position in the table, where a job without state"
                  + " resumes. A stopped one lasts until its expiration.");
  public static final Option<Duration> CONSUMER_EXPIRATION =
      duration("consumer-expiration").byDefault(Duration.ofDays(7), "`7 d`");
  public static final Option<Boolean> ASSUME_STATELESS =
      flag("assume-stateless")
          .byDefault(false)
          .describedAs(
              "The job's own functions need no rows from before the start. Not for SQL's"
                  + " operators.");
  public static final Option<Duration> IDLE_TIMEOUT =
      duration("idle-timeout")
          .byDefault(Duration.ofMinutes(1), "`1 min`")
          .describedAs(
              "After this long without a commit, the stream stops holding back watermarks; 0 for"
                  + " never.");
  public static final Option<Integer> SCAN_PARALLELISM =
      OptionValues.parallelism("scan.parallelism")
          .byDefault(null, "The job's")
          .describedAs("The number of readers.");
  public static final Option<Integer> LANES =
      number("lanes", 1, LaneLayout.MAX_HASHED_LANES)
          .map(Long::intValue)
          .byDefault(null, "One per reader")
          .describedAs(
              "The most readers that a stream can use, up to 128. A restore can raise it, but not"
                  + " lower it.");
  public static final Option<Long> MEMORY_BUDGET = WorkspaceOptions.MEMORY_BUDGET;
  public static final Option<String> SPILL_DIRECTORY = WorkspaceOptions.SPILL_DIRECTORY;
  public static final Option<Long> KEY_INDEX_SIZE = WorkspaceOptions.KEY_INDEX_SIZE;

  public static final List<Option<?>> ALL = Option.declaredIn(ReadOptions.class);

  /** A time that may need the session's zone to become an instant. */
  public interface Time {
    ZonedDateTime in(ZoneId zone);
  }

  /** The three ways to name a point in a table's history. */
  record Point(Option<Long> byId, Option<String> byRef, Option<Time> byTime) {
    List<Option<?>> options() {
      return List.of(byId, byRef, byTime);
    }
  }

  static final Point AS_OF = new Point(SNAPSHOT_ID, TAG, AS_OF_TIMESTAMP);
  static final Point START = new Point(START_SNAPSHOT_ID, START_TAG, START_TIMESTAMP);
  static final Point END = new Point(END_SNAPSHOT_ID, END_TAG, END_TIMESTAMP);

  // The options of every $ table, of those that show one snapshot, and of $changes.
  static final List<Option<?>> FOR_HISTORY =
      List.of(STREAMING, SCAN_PARALLELISM, MEMORY_BUDGET, SPILL_DIRECTORY);
  static final List<Option<?>> FOR_A_SNAPSHOT =
      List.of(BRANCH, SNAPSHOT_ID, TAG, AS_OF_TIMESTAMP, AS_OF_OR_EARLIER);
  static final List<Option<?>> FOR_CHANGES =
      Stream.<List<Option<?>>>of(
              List.of(BRANCH),
              START.options(),
              END.options(),
              List.of(AS_OF_OR_EARLIER, NET_CHANGES, KEY_COLUMNS))
          .flatMap(List::stream)
          .toList();

  private ReadOptions() {}

  private static Option<Long> id(String key) {
    return number(key, Long.MIN_VALUE);
  }

  private static Option<Time> time(String key) {
    return Option.of(
        key,
        "epoch milliseconds, or a time like '2025-01-15 11:30:00', which may end in 'Z' or"
            + " '+08:00'",
        ReadOptions::parseTime);
  }

  private static @Nullable Time parseTime(String text) {
    if (text.strip().matches("-?\\d{1,18}")) {
      return Instant.ofEpochMilli(Long.parseLong(text.strip()))::atZone;
    }
    ParsedTime parsed = ParsedTime.tryParse(text);
    return parsed == null ? null : parsed::atZone;
  }
}
