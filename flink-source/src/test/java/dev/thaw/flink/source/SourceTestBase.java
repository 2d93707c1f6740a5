package dev.thaw.flink.source;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.RecordedMetrics;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A warehouse, and ways to read its tables. */
abstract class SourceTestBase {
  @RegisterExtension static final SharedCluster CLUSTER = new SharedCluster();

  OrderTables tables;
  Collected out = new Collected();

  @BeforeEach
  void createWarehouse(@TempDir Path folder) {
    tables = new OrderTables(folder);
  }

  ThawSource source(Table table) {
    return ThawSource.forRowData(tables.loader(table)).uid("source");
  }

  ThawSource stream(Table table) {
    return source(table).streaming(true).option("monitor-interval", "20ms");
  }

  Configuration manual() {
    return Jobs.withManualCheckpoints(tables.state());
  }

  Configuration often() {
    return Jobs.withCheckpointsEvery(Duration.ofMillis(50), tables.state());
  }

  JobClient start(ThawSource source) {
    return start(manual(), source);
  }

  JobClient start(Configuration configuration, ThawSource source) {
    return Jobs.start(configuration, env -> out.from(source.build(env)));
  }

  /** Runs a read that ends by itself. */
  List<String> read(ThawSource source) {
    out = new Collected();
    Await.success(start(SharedCluster.configuration(), source));
    return out.texts();
  }

  /** The job may restart, so a failure that ends it is one that asked not to be retried. */
  String failureOf(Configuration configuration, ThawSource source) {
    return Await.failure(start(Jobs.restarting(configuration), source));
  }

  /** Waits until every lane has emitted all changes up to the table's current snapshot. */
  static void awaitCaughtUp(JobClient job, Table table) {
    List<Long> current = List.of(Judge.load(table).currentSnapshot().snapshotId());
    Await.until(
        job,
        "every lane has caught up",
        () -> RecordedMetrics.values(job, "finishedSnapshotId").equals(current));
  }

  static long insert(Table table, Row... rows) {
    return commit(
        table, Arrays.stream(rows).map(row -> new Change(ChangeKind.INSERT, row)).toList());
  }

  static long delete(Table table, long id) {
    return commit(table, List.of(new Change(ChangeKind.DELETE, Row.of(id, null, null))));
  }

  static long commit(Table table, List<Change> changes) {
    try (TableWriter writer = table.newWriter()) {
      changes.forEach(writer::write);
      return writer.commit().orElseThrow().id();
    }
  }

  static Row[] rows(long from, long to, int amount) {
    return LongStream.range(from, to).mapToObj(id -> Row.of(id, "eu", amount)).toArray(Row[]::new);
  }

  static void expireAllThatCanGo(Table table) {
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }
}
