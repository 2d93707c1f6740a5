package dev.thaw.internal.operation.ingest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records each sink's last committed flush, in one table property per identity and branch. The
 * property changes atomically with the flush's snapshot, and survives expiry and rollbacks.
 */
public final class ProgressRecords {
  public static final String PREFIX = "thaw.sink.";
  static final String EVICTED_THROUGH = "thaw.sink-records-evicted-through-ms";
  static final int MAX_RECORDS = 100;
  static final Duration KEEP_FINISHED = Duration.ofDays(1);
  public static final Duration KEEP_UNFINISHED = Duration.ofDays(30);

  // Only a job that is still removing orphans needs its predecessor to be listed.
  private static final int MAX_EARLIER_JOBS = 4;

  /**
   * A sink's last committed flush.
   *
   * @param earlierJobs the {@link SinkTag#job} of those that made earlier flushes, the latest first
   */
  record Progress(
      long flushes,
      String run,
      long checkpointId,
      long millis,
      boolean finished,
      List<String> earlierJobs) {
    static Progress parse(String key, String text) {
      try {
        JsonNode json = Json.parse(text);
        return new Progress(
            Json.longValue(json, "flushes"),
            Json.text(json, "run"),
            Json.longValue(json, "checkpoint-id"),
            Json.longValue(json, "time-ms"),
            Json.bool(json, "finished"),
            json.path("earlier-jobs").valueStream().map(JsonNode::asText).toList());
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(
            ("Property '%s', in which a sink records its commits, cannot be read: %s."
                    + " Restore its value, or remove it and start that sink without its state.")
                .formatted(key, e.getMessage()),
            e);
      }
    }

    String text() {
      ObjectNode json =
          Json.object()
              .put("flushes", flushes)
              .put("run", run)
              .put("checkpoint-id", checkpointId)
              .put("time-ms", millis)
              .put("finished", finished);
      earlierJobs.forEach(job -> json.withArrayProperty("earlier-jobs").add(job));
      return json.toString();
    }

    Stream<String> jobs() {
      return Stream.concat(Stream.of(SinkTag.ofRun(run).job()), earlierJobs.stream());
    }
  }

  private ProgressRecords() {}

  private static String keyOf(SinkState state) {
    return PREFIX + state.identity() + "." + state.branch();
  }

  static @Nullable Progress find(TableMetadata metadata, SinkState state) {
    String text = metadata.properties().get(keyOf(state));
    return text == null ? null : Progress.parse(keyOf(state), text);
  }

  /**
   * The last checkpoint that a run with this prefix has committed, or 0 for none. Returns null if
   * the record of a run that began at that time may have been evicted.
   */
  public static @Nullable Long lastCheckpointOf(
      TableMetadata metadata, String runPrefix, long sinceMillis) {
    Map<String, String> properties = metadata.properties().values();
    return properties.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(PREFIX) && entry.getValue().contains(runPrefix))
        .map(entry -> Progress.parse(entry.getKey(), entry.getValue()).checkpointId())
        .max(Long::compare)
        .orElse(evictedThrough(properties) < sinceMillis ? 0L : null);
  }

  /** The run of each sink's last commit, the latest first. */
  static List<String> runsIn(TableMetadata metadata) {
    return recordsIn(metadata)
        .sorted(Comparator.comparingLong(Progress::millis).reversed())
        .map(Progress::run)
        .toList();
  }

  /** When each sink that has not reached the end of its input made its last flush. */
  public static LongStream unfinishedMillis(TableMetadata metadata) {
    return recordsIn(metadata).filter(progress -> !progress.finished()).mapToLong(Progress::millis);
  }

  private static Stream<Progress> recordsIn(TableMetadata metadata) {
    return metadata.properties().values().entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(PREFIX))
        .map(entry -> Progress.parse(entry.getKey(), entry.getValue()));
  }

  /**
   * Whether the job that made this state's last flush has committed only under other identities.
   */
  static boolean isJobOfAnother(TableMetadata metadata, SinkState state) {
    String job = SinkTag.ofRun(state.lastRun()).job();
    Progress own = find(metadata, state);
    return (own == null || own.jobs().noneMatch(job::equals))
        && recordsIn(metadata).flatMap(Progress::jobs).anyMatch(job::equals);
  }

  /** Whether the sink may have had a record that is gone now. */
  static boolean mayBeEvicted(TableMetadata metadata, SinkState state) {
    return state.millis() <= evictedThrough(metadata.properties().values());
  }

  /** See {@link SinkState#conflictWith}. */
  static @Nullable String conflictWith(SinkState restored, TableMetadata metadata) {
    Progress progress = find(metadata, restored);
    if (progress == null) {
      return !mayBeEvicted(metadata, restored)
          ? null
          : "The restored state, of "
              + Instant.ofEpochMilli(restored.millis())
              + ", is so old that the table no longer records what this sink committed after it.";
    } else if (progress.flushes() < restored.flushes()
        || (progress.flushes() == restored.flushes()
            && progress.run().equals(restored.lastRun()))) {
      return null;
    }
    return "The table is ahead of the restored state: this sink has since committed up to"
        + " checkpoint "
        + progress.checkpointId()
        + ", so continuing would write those changes again. Restore a newer checkpoint or"
        + " savepoint."
        + rollbackHint(restored, metadata);
  }

  private static String rollbackHint(SinkState restored, TableMetadata metadata) {
    return metadata.history().snapshots().values().stream()
        .filter(
            snapshot ->
                restored.identity().equals(snapshot.summary(SinkCommit.IDENTITY))
                    && Long.toString(restored.flushes()).equals(snapshot.summary(SinkCommit.FLUSH)))
        .map(snapshot -> " The restored state matches snapshot " + snapshot.id() + ".")
        .findFirst()
        .orElse(
            restored.flushes() == 0
                ? ""
                : " The snapshot that matches the restored state has expired, so the table cannot"
                    + " be rolled back to it.");
  }

  /**
   * The properties with this flush recorded. Evicts old records if need be, finished jobs' first.
   */
  static Map<String, String> with(TableMetadata metadata, Flush flush, long nowMillis) {
    SinkState state = flush.state();
    Map<String, String> properties = new LinkedHashMap<>(metadata.properties().values());
    properties.remove(keyOf(state));
    String job = SinkTag.ofRun(state.lastRun()).job();
    List<String> earlierJobs =
        Stream.ofNullable(find(metadata, state))
            .flatMap(Progress::jobs)
            .filter(earlier -> !earlier.equals(job))
            .limit(MAX_EARLIER_JOBS)
            .toList();
    List<String> others =
        properties.keySet().stream().filter(key -> key.startsWith(PREFIX)).toList();
    if (others.size() >= MAX_RECORDS) {
      evict(properties, others, nowMillis);
    }
    properties.put(
        keyOf(state),
        new Progress(
                state.flushes(),
                state.lastRun(),
                flush.checkpointId(),
                state.millis(),
                flush.last(),
                earlierJobs)
            .text());
    return properties;
  }

  private static void evict(Map<String, String> properties, List<String> keys, long nowMillis) {
    List<Map.Entry<String, Progress>> evicted =
        keys.stream()
            .map(key -> Map.entry(key, Progress.parse(key, requireNonNull(properties.get(key)))))
            .filter(
                entry ->
                    nowMillis - entry.getValue().millis()
                        > (entry.getValue().finished() ? KEEP_FINISHED : KEEP_UNFINISHED)
                            .toMillis())
            .sorted(
                Map.Entry.comparingByValue(
                    Comparator.comparing((Progress progress) -> !progress.finished())
                        .thenComparingLong(Progress::millis)))
            .limit(keys.size() + 1L - MAX_RECORDS)
            .toList();
    for (Map.Entry<String, Progress> entry : evicted) {
      properties.remove(entry.getKey());
      properties.put(
          EVICTED_THROUGH,
          Long.toString(Math.max(evictedThrough(properties), entry.getValue().millis())));
    }
  }

  private static long evictedThrough(Map<String, String> properties) {
    return Long.parseLong(properties.getOrDefault(EVICTED_THROUGH, "-1"));
  }
}
