package dev.thaw.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.TableName;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.OrderTables;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Replay;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A fresh warehouse that Spark and Thaw share. */
@ExtendWith(SharedCluster.class)
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class SparkTestBase {
  OrderTables tables;
  Path warehouse;
  Spark spark;
  SparkOrders orders;

  @BeforeEach
  void shareWarehouse(@TempDir Path folder) {
    tables = new OrderTables(folder);
    warehouse = folder.resolve("warehouse");
    spark = Spark.on(warehouse);
    orders = new SparkOrders(spark);
  }

  final Table table(String name) {
    return tables.catalog().loadTable(new TableName("db", name));
  }

  final long currentSnapshotId() {
    return table("orders").currentSnapshot().orElseThrow().id();
  }

  /** Waits until a job has brought a table to these rows. */
  static void awaitRows(JobClient job, Table table, Map<Row, Long> expected, String when) {
    try {
      Await.until(job, table + " is right " + when, () -> counts(table).equals(expected));
    } catch (AssertionError e) {
      if (e.getCause() == null) {
        assertThat(counts(table))
            .as("%s %s", table, when)
            .containsExactlyInAnyOrderEntriesOf(expected);
      }
      throw e;
    }
  }

  private static Map<Row, Long> counts(Table table) {
    return Replay.counts(table.newScan().rows().toList());
  }
}
