package dev.thaw.flink.sink;

import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.DATA;
import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.EQUALITY_DELETES;
import static dev.thaw.testing.Compactions.files;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.error.StorageException;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.Feed;
import dev.thaw.flink.testing.FlinkRows;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RandomOrders;
import dev.thaw.flink.testing.RecordedMetrics;
import dev.thaw.flink.testing.Shared;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class MaintenanceTest {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  private final Feed feed = new Feed(OrderTables.COLUMNS);
  private final RandomOrders orders = new RandomOrders(1, 500);
  private OrderTables tables;
  private Table table;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    tables = new OrderTables(folder);
    table = tables.keyed("t", "region");
    set(TableProperty.FILES_PER_TIER.key(), "4");
  }

  @Test
  void everySubtaskCompactsItsShareAndOldSnapshotsExpire() {
    JobClient job = start(Storage.local(), Jobs.withManualCheckpoints(tables.state()));
    commit(job, 4);
    Await.until(
        job,
        "both subtasks have compacted",
        () ->
            RecordedMetrics.values(job, "compactedDataFilesCount").stream()
                        .filter(count -> count > 0)
                        .count()
                    == 2
                && files(table, EQUALITY_DELETES).isEmpty());
    assertThat(files(table, DATA))
        .extracting(file -> file.partition().values() + file.location().replaceFirst(".*-h1_", ""))
        .doesNotHaveDuplicates();

    set(TableProperty.MAX_SNAPSHOTS.key(), "2");
    set(TableProperty.MIN_SNAPSHOT_AGE.key(), "0");
    commit(job, 8);
    Await.until(
        job, "snapshots have expired", () -> RecordedMetrics.sum(job, "expiredSnapshotsCount") > 0);
    Jobs.stop(job, tables.state());
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  @Test
  void aFailureIsCountedAndRetriedWhileWritingGoesOn() {
    Obstacle storage = new Obstacle();
    storage.state.get().set(Mode.FAILS);
    JobClient job = start(storage, Jobs.withManualCheckpoints(tables.state()));
    commit(job, 4);
    Await.until(
        job, "a failure is counted", () -> RecordedMetrics.sum(job, "compactionFailuresCount") > 0);
    commit(job, 2);
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());

    storage.state.get().set(Mode.WORKS);
    Await.until(job, "compaction has caught up", () -> files(table, EQUALITY_DELETES).isEmpty());
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  @Test
  void aStuckCompactionHoldsUpNeitherCheckpointsNorTheEndOfTheJob() {
    Obstacle storage = new Obstacle();
    storage.state.get().set(Mode.HANGS);
    JobClient job = start(storage, Jobs.withManualCheckpoints(tables.state()));
    commit(job, 4);
    Await.until(job, "compaction hangs", () -> storage.hanging.get().get() == 2);
    commit(job, 2);
    Jobs.stop(job, tables.state());
    Await.until(job, "its threads have ended", () -> storage.hanging.get().get() == 0);
    assertThat(table.snapshots()).hasSize(6);
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  @Test
  void aStreamThatEndsWithNothingLeftToCommitGetsTheTimeOfOneThatEndsWithACommit() {
    Obstacle storage = new Obstacle();
    storage.state.get().set(Mode.HANGS);
    JobClient job = start(storage, Jobs.withManualCheckpoints(tables.state()));
    commit(job, 4);
    Await.until(job, "compaction hangs", () -> storage.hanging.get().get() == 2);
    storage.state.get().set(Mode.STALLS_ONCE);

    feed.end();
    Await.success(job);

    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  @Test
  void savepointsFitWhetherItIsOnOrOff() {
    Configuration configuration = Jobs.withManualCheckpoints(tables.state());
    for (String enabled : List.of("false", "true", "false")) {
      set(TableProperty.AUTO_COMPACTION.key(), enabled);
      JobClient job = start(Storage.local(), configuration);
      commit(job, 4);
      Await.until(
          job,
          "the deletes follow the setting",
          () -> files(table, EQUALITY_DELETES).isEmpty() == enabled.equals("true"));
      configuration =
          Jobs.restoring(
              Jobs.stop(job, tables.state()), Jobs.withManualCheckpoints(tables.state()));
      assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
    }
  }

  @Test
  void aTableThatOnlyBatchJobsWriteToIsCompactedAndExpired() {
    set(TableProperty.MAX_SNAPSHOTS.key(), "2");
    set(TableProperty.MIN_SNAPSHOT_AGE.key(), "0");

    for (int job = 0; job < 4; job++) {
      runBounded(RuntimeExecutionMode.BATCH, Storage.local(), job);
    }

    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    assertThat(files(table, DATA))
        .extracting(file -> file.partition().values() + file.location().replaceFirst(".*-h1_", ""))
        .doesNotHaveDuplicates();
    assertThat(table.snapshots()).hasSizeLessThanOrEqualTo(3);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(rows(3));
  }

  @Test
  void aRestoredJobRemovesTheFilesThatOnlyAnOutdatedSavepointHolds() {
    set(TableProperty.AUTO_COMPACTION.key(), "false");
    JobClient job = start(Storage.local(), Jobs.withManualCheckpoints(tables.state()));
    commit(job, 1);
    String earlier = Jobs.savepoint(job, tables.state());
    orders.feed(feed, 200);
    feed.awaitRead(job);
    String later = Jobs.savepoint(job, tables.state());
    Jobs.cancel(job);
    assertThat(orphans()).isNotEmpty();

    JobClient restored =
        start(Storage.local(), Jobs.restoring(earlier, Jobs.withManualCheckpoints(tables.state())));
    commit(restored, 1);
    Await.until(
        restored,
        "the orphans are removed",
        () -> {
          Jobs.checkpoint(restored);
          return orphans().isEmpty();
        });
    Jobs.cancel(restored);

    assertThat(
            Await.failure(
                start(
                    Storage.local(),
                    Jobs.restoring(later, Jobs.withManualCheckpoints(tables.state())))))
        .containsAnyOf("ahead of the restored state", "does not follow");
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(orders.rows());
  }

  @Test
  void aJobWithoutCheckpointsRemovesWhatItsFailedAttemptFlushed() {
    FaultyStorage storage = new FaultyStorage().failCalls(FaultyStorage.Point.BEFORE_COMMIT, 1);

    runBounded(RuntimeExecutionMode.STREAMING, storage, 1);

    assertThat(storage.struck()).hasSize(1);
    assertThat(orphans()).isEmpty();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(rows(1));
  }

  private static List<Row> rows(int amount) {
    return LongStream.range(0, 100).mapToObj(id -> Row.of(id, "r" + id % 2, amount)).toList();
  }

  private void runBounded(RuntimeExecutionMode mode, Storage storage, int amount) {
    Await.success(
        Jobs.start(
            Jobs.restarting(SharedCluster.configuration()).set(ExecutionOptions.RUNTIME_MODE, mode),
            env ->
                ThawSink.forRowData(
                        FlinkRows.stream(env, OrderTables.COLUMNS, rows(amount)),
                        tables.loader(table).withStorage(storage))
                    .option("write-parallelism", "2")
                    .append()));
  }

  private List<String> orphans() {
    set(TableProperty.ORPHAN_MIN_AGE.key(), "0");
    Instant now = Instant.now().minusMillis(1);
    return table.cleanup().newOrphanSearch().olderThan(now).pendingOlderThan(now).find().stream()
        .filter(file -> file.contains("/data/"))
        .toList();
  }

  private void set(String property, String value) {
    table.updateProperties(Map.of(property, value), Set.of());
  }

  private JobClient start(Storage storage, Configuration configuration) {
    return Jobs.start(
        configuration,
        env ->
            ThawSink.forRowData(feed.stream(env), tables.loader(table).withStorage(storage))
                .option("write-parallelism", "2")
                .append());
  }

  private void commit(JobClient job, int times) {
    for (int i = 0; i < times; i++) {
      long before = RecordedMetrics.sum(job, "committedSnapshotsCount");
      orders.feed(feed, 200);
      feed.awaitRead(job);
      Jobs.checkpoint(job);
      Await.until(
          job,
          "the checkpoint is committed",
          () -> RecordedMetrics.sum(job, "committedSnapshotsCount") > before);
    }
  }

  private enum Mode {
    WORKS,
    FAILS,
    HANGS,
    /** For longer than a stopped job waits. */
    STALLS_ONCE
  }

  /** Gets in the way of reading data files, which only compaction does in a sink. */
  private static final class Obstacle extends WatchedStorage {
    private static final long serialVersionUID = 1L;

    final Shared<AtomicReference<Mode>> state = Shared.of(new AtomicReference<>(Mode.WORKS));
    final Shared<AtomicInteger> hanging = Shared.of(new AtomicInteger());

    @Override
    public InputFile open(String location) {
      Mode mode = location.contains("/data/") ? state.get().get() : Mode.WORKS;
      if (mode == Mode.STALLS_ONCE) {
        LockSupport.parkNanos(Duration.ofMillis(3500).toNanos());
        state.get().set(Mode.WORKS);
        return super.open(location);
      } else if (mode == Mode.HANGS) {
        hanging.get().incrementAndGet();
        try {
          new CountDownLatch(1).await();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
        hanging.get().decrementAndGet();
      }
      if (mode != Mode.WORKS) {
        throw new StorageException("read", location, new IOException("injected"));
      }
      return super.open(location);
    }
  }
}
