package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.FaultyStorage;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.io.File;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsumerTest extends SourceTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void resumesExactlyAfterExpiryThoughStoppedHalfwayThroughADiff(boolean withState) {
    Table table = tables.keyed("t", "");
    insert(table, rows(0, 40_000, 0));
    insert(table, rows(0, 40_000, 1));
    JobClient first =
        start(consumer(table).option("starting-strategy", "INCREMENTAL_FROM_EARLIEST_SNAPSHOT"));
    out.awaitCount(first, 1);
    out.slowUntil(Integer.MAX_VALUE).awaitCount(first, 45_000);
    String savepoint = Jobs.stop(first, tables.state());
    List<Change> before = out.slowUntil(0).changes();
    assertThat(before.size()).isLessThan(120_000);
    insert(table, rows(0, 10, 2));
    delete(table, 5);
    insert(table, rows(0, 3, 3));
    expireAllThatCanGo(table);
    assertThat(table.snapshots().size()).isLessThan(5);

    JobClient second =
        start(
            withState ? Jobs.restoring(savepoint, often()) : often(),
            consumer(table)
                .option("assume-stateless", "true")
                .option("scan.parallelism", "3")
                .option("end-tag", "main"));
    Await.success(second);

    List<Change> all =
        withState ? out.changes() : Stream.concat(before.stream(), out.changes().stream()).toList();
    assertThat(all).hasSize(120_000 + 9 * 2 + 1);
    assertThat(Replay.counts(Replay.byFirstColumn().applyAll(all).rows()))
        .isEqualTo(Replay.counts(Judge.rows(table)));
  }

  @Test
  void releasesASnapshotOnlyOnceNoCompletedCheckpointNamesIt() {
    Table table = tables.keyed("t", "");
    long first = insert(table, Row.of(1L, "a", 1));
    JobClient job = start(consumer(table));
    out.awaitCount(job, 1);
    awaitCaughtUp(job, table);
    Jobs.checkpoint(job);
    long second = insert(table, Row.of(1L, "b", 2));
    out.awaitCount(job, 3);
    assertThat(pinned(table)).containsExactly(first, second);

    Await.until(
        job,
        "the first is released",
        () -> Jobs.checkpoint(job) != null && pinned(table).equals(List.of(second)));

    assertThat(Judge.load(table).refs().get("thaw-consumer-c-" + second).maxRefAgeMs())
        .isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void readsEachChangeOnceOverBoundedRuns() {
    Table table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1));
    Await.success(start(often(), consumer(table).option("end-tag", "main")));
    insert(table, Row.of(1L, "b", 2));

    // The sink has state, and nothing shows that the first run lived to write what it held.
    ThawSource second = consumer(table).option("end-tag", "main");
    assertThat(Await.failure(start(often(), second))).contains("If that job ran to its end");
    Await.success(start(often(), second.option("assume-stateless", "true")));

    assertThat(out.texts()).containsExactly("-U[1, a, 1]", "+U[1, b, 2]");
  }

  @Test
  void losesItsSnapshotsWhenAbandonedAndSaysSoOnTheNextStart() {
    Table table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1));
    Await.success(
        start(
            often(),
            consumer(table).option("consumer-expiration", "200ms").option("end-tag", "main")));
    assertThat(pinned(table)).hasSize(1);

    for (int amount = 0; amount < 1000 && !pinned(table).isEmpty(); amount++) {
      insert(table, Row.of(1L, "b", amount));
      table.cleanup().applyRetention();
    }

    assertThat(pinned(table)).isEmpty();
    assertThat(failureOf(manual(), consumer(table)))
        .contains("Table db.t: Consumer 'c' has expired", "thaw.consumer.c");
  }

  @Test
  void staysAliveOnAnIdleTable() {
    Table table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1));
    JobClient job = start(consumer(table).option("consumer-expiration", "400ms"));
    Set<String> heartbeats = new HashSet<>();

    Await.until(
        job,
        "it has left several heartbeats",
        () -> heartbeats.add(table.properties().get("thaw.consumer.c")) && heartbeats.size() > 4);

    assertThat(table.snapshots()).hasSize(1);
  }

  @Test
  void stopsWhenAnotherJobTakesItsName() {
    Table table = tables.keyed("t", "");
    insert(table, Row.of(1L, "a", 1));
    JobClient first = start(Jobs.restarting(manual()), consumer(table));
    out.awaitCount(first, 1);
    out = new Collected();
    JobClient second = start(consumer(table));
    out.awaitCount(second, 1);

    assertThat(Await.failure(first))
        .contains("Table db.t: Another job has taken over the consumer 'c'");
  }

  @Test
  void pinsABoundedNumberOfSnapshotsAndKeepsSmallStateFarBehind() {
    Table table = tables.keyless("t", "");
    LongStream.range(0, 120).forEach(id -> insert(table, Row.of(id, "a", 1)));
    FaultyStorage stuck = new FaultyStorage();
    AtomicBoolean oneLaneHeld = new AtomicBoolean();
    stuck.failWhen(
        FaultyStorage.Point.READ_DATA,
        () -> {
          boolean hold = oneLaneHeld.compareAndSet(false, true);
          while (hold && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(1_000_000);
          }
          return false;
        });
    JobClient job =
        start(
            ThawSource.forRowData(tables.loader(table).withStorage(stuck))
                .streaming(true)
                .options(
                    Map.of(
                        "consumer-id",
                        "c",
                        "monitor-interval",
                        "20ms",
                        "starting-strategy",
                        "INCREMENTAL_FROM_EARLIEST_SNAPSHOT")));
    out.awaitCount(job, 5);
    Await.until(
        job,
        "the free lane has gone as far as it may",
        () ->
            Jobs.checkpoint(job) != null
                && table.properties().get("thaw.consumer.c").contains("\"steps\":32"));
    String checkpoint = Jobs.checkpoint(job);

    assertThat(pinned(table).size()).isLessThan(50);
    assertThat(out.changes().size()).isLessThanOrEqualTo(32);
    assertThat(new File(URI.create(checkpoint + "/_metadata")).length()).isLessThan(10_000);
  }

  private ThawSource consumer(Table table) {
    return stream(table).option("consumer-id", "c");
  }

  private static List<Long> pinned(Table table) {
    return table.snapshots().stream()
        .filter(
            snapshot ->
                snapshot.refs().stream().anyMatch(ref -> ref.startsWith("thaw-consumer-c-")))
        .map(Snapshot::id)
        .toList();
  }
}
