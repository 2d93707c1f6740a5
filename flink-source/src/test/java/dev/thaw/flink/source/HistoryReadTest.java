package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.source.internal.setup.HistoryRead;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Replay;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;

/** A table of changes gives each row once, wherever a job is stopped. */
class HistoryReadTest extends SourceTestBase {
  private static final int ROWS = 140_000;

  private final FaultyStorage storage = new FaultyStorage();

  private JobClient start(Configuration configuration, Table table, Map<String, String> options) {
    HistoryRead read =
        HistoryRead.ofChanges(
            tables.loader(table).withStorage(storage),
            FlinkTypes.toFlink(OrderTables.COLUMNS),
            options,
            ZoneOffset.UTC);
    return Jobs.start(configuration, env -> out.from(read.build(env, "changes")));
  }

  @Test
  void aRescaleInTheMiddleOfACommitLosesAndRepeatsNothing() {
    Table table = tables.keyed("t", "");
    String first = "" + insert(table, rows(0, ROWS / 2, 0));
    String second = "" + insert(table, rows(0, ROWS / 2, 1));
    out.slowUntil(Integer.MAX_VALUE);
    JobClient job =
        start(
            manual(),
            table,
            Map.of("start-snapshot-id", first, "scan.parallelism", "2", "memory-budget", "1mb"));
    out.awaitCount(job, 1000);
    Configuration restoring = Jobs.restoring(Jobs.stop(job, tables.state()), manual());
    assertThat(out.changes().size()).isLessThan(ROWS);
    out.slowUntil(0);
    insert(table, Row.of(1L, "later", 2));

    assertThat(Await.failure(start(restoring, table, Map.of("start-snapshot-id", first))))
        .contains("as of another time");
    Await.success(
        start(
            restoring,
            table,
            Map.of(
                "start-snapshot-id", first, "end-snapshot-id", second, "scan.parallelism", "3")));

    assertThat(out.changes()).hasSize(ROWS);
    assertThat(Replay.counts(out.changes().stream().map(Change::row).toList()).size())
        .isEqualTo(ROWS);
  }

  @Test
  void checkpointsCompleteWhileStorageBlocks() {
    Table table = tables.keyed("t", "");
    insert(table, rows(0, 10, 0));
    insert(table, rows(10, 20, 0));
    Semaphore answers = new Semaphore(0);
    storage.failWhen(
        FaultyStorage.Point.READ_DATA,
        () -> {
          answers.acquireUninterruptibly();
          answers.release();
          return false;
        });
    JobClient job = start(manual(), table, Map.of("scan.parallelism", "1"));
    try {
      Await.until(job, "a read blocks", answers::hasQueuedThreads);
      Jobs.checkpoint(job);
      assertThat(out.changes()).isEmpty();
    } finally {
      answers.release();
    }
    Await.success(job);
    assertRowsAre(rows(0, 20, 0));
  }

  @Test
  void rowsThatWereQueuedAtACheckpointAreReadAgainAfterAFailure() {
    Table table = tables.keyless("t", "");
    long half = 30_000;
    insert(table, rows(0, half, 0));
    insert(table, rows(half, 2 * half, 0));
    CompletableFuture<Boolean> checkpointed = new CompletableFuture<>();
    AtomicInteger opened = new AtomicInteger();
    storage.failWhen(
        FaultyStorage.Point.READ_DATA, () -> opened.incrementAndGet() == 2 && checkpointed.join());
    out.slowUntil(Integer.MAX_VALUE);
    JobClient job = start(Jobs.restarting(manual()), table, Map.of("scan.parallelism", "1"));
    out.awaitCount(job, 100);
    Jobs.checkpoint(job);
    checkpointed.complete(true);
    out.slowUntil(0);

    Await.success(job);
    assertThat(storage.struck()).hasSize(1);
    assertRowsAre(rows(0, 2 * half, 0));
  }

  private void assertRowsAre(Row[] expected) {
    assertThat(Replay.counts(out.changes().stream().map(Change::row).toList()))
        .isEqualTo(Replay.counts(List.of(expected)));
  }
}
