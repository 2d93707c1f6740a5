package dev.thaw.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.flink.testing.OrderTables;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg 1.11.0's {@code remove-dangling-deletes} on Thaw's global equality deletes. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DanglingDeletesTest {
  private static final String REWRITE_ALL = ", 'rewrite-all', 'true'";
  private static Spark spark;

  private final Map<Object, Row> model = new HashMap<>();
  @TempDir Path folder;
  private Table table;

  @BeforeAll
  static void start() {
    spark = Spark.withIceberg111();
  }

  @AfterAll
  static void stop() throws IOException {
    spark.close();
  }

  /** The partition {@code cold} has one file, with a row that moved and one that is deleted. */
  private void create(String version) {
    table = new OrderTables(folder).keyed("orders", "region");
    table.updateProperties(Map.of("format-version", version), Set.of());
    spark.use(folder.resolve("warehouse"));
    upsert(LongStream.range(0, 6).mapToObj(id -> Row.of(id, "cold", 0)).toArray(Row[]::new));
    Warehouse.delete(table, model.remove(0L));
    heatUp();
  }

  private void heatUp() {
    for (int i = 0; i < 5; i++) {
      upsert(Row.of(1L, "hot", i));
    }
  }

  @Test
  void leavesTheDeletesOfAPartitionThatItDoesNotRewrite() {
    create("2");

    rewrite("", "");

    assertThat(spark.sql("SELECT summary['iceberg-version'] FROM db.orders.snapshots").toString())
        .contains("1.11.0");
    assertRows();
  }

  @EnabledIfSystemProperty(named = "thaw.long", matches = "true")
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '|',
      value = {
        "2; , 'min-input-files', '2'; ||",
        "3; ||; ||",
        "2; , 'rewrite-all', 'true'; ||",
        "3; , 'rewrite-all', 'true'; , where => 'region = \"hot\"'",
        "2; , 'rewrite-all', 'true'; , where => 'id = 1 AND amount > 0'"
      })
  void keepsTheRowsThroughRepeatedRuns(String version, String options, String where) {
    create(version);
    rewrite(options, where);
    assertRows();

    heatUp();
    upsert(Row.of(2L, "warm", 1));
    spark.sql("CALL system.rewrite_manifests('db.orders')");
    rewrite(options, where);
    assertRows();
  }

  @EnabledIfSystemProperty(named = "thaw.long", matches = "true")
  @Test
  void getsItsDeletesBackAfterARewriteOfAnOldPartitioning() {
    create("2");
    table.alter().addPartitionField("bucket(1, id)").commit();
    upsert(Row.of(6L, "cold", 0), Row.of(7L, "cold", 0));
    upsert(Row.of(6L, "warm", 1));

    // Spark rewrites the marker together with the small files of the old spec.
    rewrite("", "");
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrderElementsOf(model.values());
    upsert(Row.of(8L, "warm", 1));
    assertRows();
  }

  @EnabledIfSystemProperty(named = "thaw.long", matches = "true")
  @Test
  void keepsTheRowsOrFailsBesideAWriter() throws InterruptedException {
    create("2");
    CompletableFuture<Throwable> call =
        CompletableFuture.supplyAsync(() -> catchThrowable(() -> rewrite(REWRITE_ALL, "")));
    // Spark's first new file shows that it has planned, and has yet to commit.
    while (!call.isDone()
        && Warehouse.files(folder.resolve("warehouse/db/orders/data")).stream()
            .noneMatch(file -> file.getFileName().toString().matches("\\d{5}-.*"))) {
      Thread.sleep(2);
    }
    upsert(Row.of(2L, "warm", 1));

    Throwable failure = call.join();
    if (failure != null) {
      assertThat(failure).hasMessageContaining("-marker.parquet");
    }
    assertRows();
  }

  private void upsert(Row... rows) {
    Warehouse.insert(table, rows);
    for (Row row : rows) {
      model.put(row.get(0), row);
    }
  }

  private static void rewrite(String moreOptions, String moreArguments) {
    Row result =
        spark
            .sql(
                "CALL system.rewrite_data_files(table => 'db.orders', options =>"
                    + " map('remove-dangling-deletes', 'true'%s)%s)",
                moreOptions, moreArguments)
            .get(0);
    assertThat((Integer) result.get(0)).as("data files rewritten").isPositive();
  }

  private void assertRows() {
    assertThat(spark.sql("SELECT * FROM orders"))
        .containsExactlyInAnyOrderElementsOf(model.values());
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrderElementsOf(model.values());
  }
}
