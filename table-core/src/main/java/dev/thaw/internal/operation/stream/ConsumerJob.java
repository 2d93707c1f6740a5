package dev.thaw.internal.operation.stream;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.operation.ingest.ProgressRecords;
import dev.thaw.internal.operation.ingest.ReplacedRuns;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Unconfirmed;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A job that reads under a {@code consumer-id}, with the sinks and operators that its rows reach.
 * That decides where a later job without state can resume the consumer, so that no row is lost or
 * committed twice.
 *
 * @param id the same through the job's restarts, and different for any other job
 * @param sinks Thaw's own
 * @param otherCommitter names any other sink that commits only after a checkpoint has completed
 * @param rowsHeldBy names what may keep rows inside a checkpoint instead of writing them
 * @param assumesStateless the user's word that the job's operators and sinks hold no rows
 */
public record ConsumerJob(
    String consumerId,
    Duration expiration,
    String id,
    List<Sink> sinks,
    @Nullable String otherCommitter,
    @Nullable String rowsHeldBy,
    boolean assumesStateless) {
  /** A value of {@code rowsHeldBy} that no assumption can waive. */
  public static final String UNALIGNED = "unaligned checkpoints";

  /**
   * One of Thaw's sinks.
   *
   * @param runPrefix starts the id of each of the sink's runs in this job
   * @param absorbsRepeats whether committing changes a second time does no harm
   * @param table loads the table as it is now
   */
  public record Sink(
      String tableUuid, String runPrefix, boolean absorbsRepeats, Supplier<TableHandle> table) {}

  /** Fails unless a consumer may have this id. */
  public static void checkId(String consumerId) {
    NamedConsumer.checkId(consumerId);
  }

  boolean commitsAfterCheckpoints() {
    return !sinks.isEmpty() || otherCommitter != null;
  }

  /** The lanes from which this job, which has no state, continues what an earlier one wrote. */
  List<Lane> resume(NamedConsumer.Entry entry) {
    String holder = entry.rowsHeldBy();
    Unconfirmed unconfirmed = entry.unconfirmed();
    if (entry.hasExpired()) {
      throw new NotFoundException(
          ("Consumer '%s' has expired: it was last seen at %s, and the changes since are not kept"
                  + " for it. To resync, empty what it has written, and use a new 'consumer-id' or"
                  + " remove the property '%s'.")
              .formatted(
                  consumerId,
                  Instant.ofEpochMilli(entry.heartbeatMillis()),
                  new NamedConsumer(consumerId).property()));
    } else if (holder != null && (holder.equals(UNALIGNED) || !assumesStateless)) {
      throw refusal(
          holder + " may have kept some of its rows in that state instead of writing them",
          continueAfter(entry, "that job ran to its end")
              + (holder.equals(UNALIGNED)
                  ? ""
                  : " If it writes every row by the next checkpoint, set"
                      + " 'assume-stateless'='true'."));
    } else if (unconfirmed == null || unconfirmed.job().equals(id)) {
      // A job that restarts without state has completed no checkpoint, and so committed nothing.
      return entry.lanes();
    }
    String committer = unconfirmed.otherCommitter();
    List<Lane> lanes = committer == null ? committedLanes(entry, unconfirmed) : null;
    if (lanes == null) {
      throw refusal(
          "cannot tell which of its rows "
              + (committer == null ? "the sinks have" : committer + " has")
              + " committed",
          continueAfter(entry, "repeated rows do no harm"));
    }
    return lanes;
  }

  private static String continueAfter(NamedConsumer.Entry entry, String condition) {
    Long read = Lane.slowest(entry.lanes()).position().snapshotId();
    return read == null
        ? ""
        : " If %s, leave its output, and add 'start-snapshot-id'='%s' to the new 'consumer-id'."
            .formatted(condition, read);
  }

  /**
   * Like {@link #resume}, but first bars the earlier job's sinks from committing. That job may
   * still be running, or restart from a checkpoint, and would commit rows that this one is about to
   * read.
   */
  List<Lane> takeOver(NamedConsumer.Entry entry) {
    Map<String, String> earlier = new TreeMap<>(entry.sinkTables());
    sinks.forEach(own -> earlier.remove(own.runPrefix()));
    earlier.forEach(
        (runPrefix, uuid) ->
            sinks.stream()
                .filter(sink -> sink.tableUuid().equals(uuid))
                .forEach(sink -> ReplacedRuns.add(sink.table().get(), runPrefix)));
    return resume(entry);
  }

  /**
   * Asks each table which checkpoint its sink committed last. Returns null if the lanes of that
   * checkpoint were not stored, or if one sink would get rows twice so that another misses none.
   */
  private @Nullable List<Lane> committedLanes(NamedConsumer.Entry entry, Unconfirmed unconfirmed) {
    NavigableMap<Long, List<Lane>> known = new TreeMap<>(unconfirmed.later());
    known.put(unconfirmed.checkpointId(), entry.lanes());
    NavigableSet<Long> reached = new TreeSet<>();
    Set<@Nullable List<Lane>> required = new HashSet<>();
    for (Map.Entry<String, String> earlier : entry.sinkTables().entrySet()) {
      for (Sink sink : sinks) {
        if (sink.tableUuid().equals(earlier.getValue())) {
          Long last =
              ProgressRecords.lastCheckpointOf(
                  sink.table().get().metadata(), earlier.getKey(), unconfirmed.sinceMillis());
          long checkpoint = last == null ? known.firstKey() : Math.max(last, known.firstKey());
          reached.add(known.floorKey(checkpoint));
          if (!sink.absorbsRepeats()) {
            required.add(last == null ? null : known.get(checkpoint));
          }
        }
      }
    }
    List<Lane> lanes = reached.isEmpty() ? entry.lanes() : known.get(reached.first());
    return required.stream().allMatch(each -> Objects.equals(each, lanes)) ? lanes : null;
  }

  private InvalidInputException refusal(String reason, String otherWayOut) {
    return new InvalidInputException(
        ("Consumer '%s' may not have caught up when its last job stopped. This job"
                + " lacks that job's state, and %s. Restore the job from its last checkpoint or"
                + " savepoint. Or empty what it has written, and start it with a new"
                + " 'consumer-id'.%s")
            .formatted(consumerId, reason, otherWayOut));
  }
}
