package dev.thaw.flink.sql;

import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangelogTest extends SqlTestBase {
  private static final String ORDERS =
      "CREATE TABLE orders (id INT, shop INT, amount INT, PRIMARY KEY (id) NOT ENFORCED)";

  @ParameterizedTest
  @ValueSource(strings = {"all", "upsert"})
  void feedsAnAggregationAndKeyedSinksAtParallelismThree(String mode) {
    env.setParallelism(3);
    run(
        ORDERS,
        "CREATE TABLE mirror LIKE orders",
        "CREATE TABLE big LIKE orders",
        "CREATE TABLE totals (shop INT PRIMARY KEY NOT ENFORCED, total INT)");
    Map<Integer, Row> model = new HashMap<>();
    Random random = new Random(1);
    long last = 0;
    for (int round = 0; round < 8; round++) {
      last =
          commit(
              "orders",
              writer -> {
                for (int i = 0; i < 40; i++) {
                  int id = random.nextInt(60);
                  Row row = Row.of(id, random.nextInt(5), random.nextInt(100));
                  if (random.nextInt(4) == 0) {
                    writer.delete(row);
                    model.remove(id);
                  } else {
                    writer.insert(row);
                    model.put(id, row);
                  }
                }
              });
    }
    String changes =
        "orders /*+ OPTIONS('streaming'='true', 'changelog-mode'='"
            + mode
            + "', 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-snapshot-id'='"
            + last
            + "') */";
    run(
        "EXECUTE STATEMENT SET BEGIN INSERT INTO totals SELECT shop, SUM(amount) FROM "
            + changes
            + " GROUP BY shop; INSERT INTO big SELECT * FROM "
            + changes
            + " WHERE amount > 50 AND id > 10; END",
        "INSERT INTO mirror SELECT * FROM " + changes);
    assertThat(judged("mirror")).containsExactlyInAnyOrderElementsOf(model.values());
    assertThat(judged("big"))
        .containsExactlyInAnyOrderElementsOf(
            model.values().stream()
                .filter(row -> (int) row.get(2) > 50 && (int) row.get(0) > 10)
                .toList());
    assertThat(
            judged("totals").stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1))))
        .isEqualTo(
            model.values().stream()
                .collect(
                    Collectors.toMap(row -> row.get(1), row -> (int) row.get(2), Integer::sum)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"all", "upsert"})
  void aStartInMidHistoryDeliversEveryDelete(String mode) {
    run(ORDERS, "CREATE TABLE big LIKE orders");
    Consumer<TableWriter> initial =
        writer -> writer.insert(Row.of(1, 0, 60)).insert(Row.of(2, 0, 70)).insert(Row.of(3, 0, 80));
    commit("big", initial);
    long first = commit("orders", initial);
    long last = commit("orders", writer -> writer.delete(Row.of(1, 0, 60)).insert(Row.of(2, 0, 5)));
    run(
        "INSERT INTO big SELECT * FROM orders /*+ OPTIONS('streaming'='true', 'changelog-mode'='"
            + mode
            + "', 'start-snapshot-id'='"
            + first
            + "', 'end-snapshot-id'='"
            + last
            + "') */ WHERE amount > 50");
    assertThat(judged("big")).containsExactly(Row.of(3, 0, 80));
  }

  @Test
  void pushesOnlyKeyFiltersIntoAKeyedChangelog() {
    run(ORDERS);
    assertThat(
            tables.explainSql(
                "SELECT * FROM orders /*+ OPTIONS('streaming'='true') */ WHERE id > 1 AND amount >"
                    + " 2"))
        .contains("filter=[>(id, 1)]")
        .doesNotContain("ChangelogNormalize");
  }

  @Test
  void projectsAChangelogWithoutItsKey() {
    run(ORDERS);
    commit("orders", writer -> writer.insert(Row.of(1, 0, 60)));
    long last = commit("orders", writer -> writer.insert(Row.of(1, 0, 70)));
    assertThat(query("SELECT amount FROM " + wholeHistory("orders", last)))
        .containsExactly("+I[60]", "-U[60]", "+U[70]");
  }

  @Test
  void aKeylessStreamCarriesDeletes() {
    run("CREATE TABLE t (n INT)");
    commit("t", writer -> writer.insert(Row.of(1)).insert(Row.of(2)));
    long last = deleteWhere(table("t"), Filter.equal("n", 2)).orElseThrow().id();
    assertThat(query("SELECT * FROM " + wholeHistory("t", last) + " WHERE n > 1"))
        .containsExactly("+I[2]", "-D[2]");
  }

  @Test
  void storedReadOptionsAreDefaults() {
    run(ORDERS + " WITH ('streaming'='true')");
    commit("orders", writer -> writer.insert(Row.of(1, 0, 60)));
    batchSession();
    assertRefused("SELECT * FROM orders").contains("Table default.orders", "batch mode");
    assertThat(query("SELECT id FROM orders /*+ OPTIONS('streaming'='false') */"))
        .containsExactly("+I[1]");
  }

  @Test
  void refusesAReadKeyThatIsNotThePrimaryKey() {
    run(ORDERS);
    assertRefused("SELECT * FROM orders /*+ OPTIONS('streaming'='true', 'key-columns'='shop') */")
        .contains("primary key is [id]");
  }

  @Test
  void servesMetadataColumnsOnlyWithoutRetractions() {
    run(
        "CREATE TABLE t (at_time TIMESTAMP_LTZ(3) METADATA FROM '_commit_timestamp' VIRTUAL, id INT"
            + " PRIMARY KEY NOT ENFORCED, n INT, _commit_snapshot_id BIGINT METADATA VIRTUAL)");
    long id = commit("t", writer -> writer.insert(Row.of(1, 2)));
    Instant time = Instant.ofEpochMilli(Judge.load(table("t")).currentSnapshot().timestampMillis());
    String stream = " FROM t /*+ OPTIONS('streaming'='true', 'end-snapshot-id'='" + id + "'%s) */";
    assertThat(query("SELECT * FROM t")).containsExactly("+I[" + time + ", 1, 2, " + id + "]");
    assertThat(query("SELECT _commit_snapshot_id FROM t")).containsExactly("+I[" + id + "]");
    assertThat(
            query(
                "SELECT id, _commit_snapshot_id" + stream.formatted(", 'changelog-mode'='upsert'")))
        .containsExactly("+I[1, " + id + "]");
    assertThat(query("SELECT id, n" + stream.formatted(""))).containsExactly("+I[1, 2]");
    assertRefused("SELECT *" + stream.formatted("")).contains("Table default.t", "retraction");
    assertRefused(
            "SELECT *"
                + stream.formatted(", 'changelog-mode'='upsert', 'start-snapshot-id'='" + id + "'"))
        .contains("mid-history");
  }

  @Test
  void aWindowOverAnAppendOnlyStreamFiresEvenOnRowsThatAFilterRejects() throws Exception {
    env.setParallelism(3);
    run(
        "CREATE TABLE clicks (page STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1'"
            + " SECOND) WITH ('append-only'='true', 'monitor-interval'='50 ms')");
    LocalDateTime start = LocalDateTime.parse("2024-01-01T00:00");
    commit(
        "clicks",
        writer -> writer.insert(Row.of("a", start.plusSeconds(50))).insert(Row.of("a", start)));
    run(
        "CREATE TEMPORARY VIEW live AS SELECT * FROM clicks /*+ OPTIONS('streaming'='true') */"
            + " WHERE page = 'a'");
    try (var windows =
        tables
            .executeSql(
                "SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE live, DESCRIPTOR(ts),"
                    + " INTERVAL '1' MINUTE)) GROUP BY window_start, window_end")
            .collect()) {
      commit("clicks", writer -> writer.insert(Row.of("b", start.plusMinutes(2))));
      assertThat(windows.next()).hasToString("+I[2024-01-01T00:00, 2]");
    }
  }

  @Test
  void pushesDownAWatermarkOnAComputedColumn() throws Exception {
    run(
        "CREATE TABLE clicks (page STRING, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR"
            + " ts AS ts) WITH ('append-only'='true', 'streaming'='true',"
            + " 'scan.watermark.emit.strategy'='on-event')");
    commit(
        "clicks",
        writer ->
            writer.insert(Row.of("a", 5000L)).insert(Row.of("a", 1L)).insert(Row.of("b", 2L)));
    String counts =
        "SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' SECOND))"
            + " GROUP BY window_start, window_end";
    assertThat(tables.explainSql(counts))
        .contains("watermark=[")
        .doesNotContain("WatermarkAssigner(rowtime=[ts], watermark=[ts])");
    try (var windows = tables.executeSql(counts).collect()) {
      assertThat(windows.next()).hasToString("+I[2]");
    }
  }

  @Test
  void aKeylessStreamFeedsAKeyedTable() {
    env.setParallelism(3);
    run(
        "CREATE TABLE t (id INT, n INT)",
        "CREATE TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, n INT)");
    long last = 0;
    for (int n : List.of(1, 2, 3)) {
      deleteWhere(table("t"), Filter.all());
      last =
          commit("t", writer -> IntStream.range(0, 20).forEach(id -> writer.insert(Row.of(id, n))));
    }
    run("INSERT INTO keyed SELECT * FROM " + wholeHistory("t", last));
    assertThat(judged("keyed")).hasSize(20).containsExactlyInAnyOrderElementsOf(judged("t"));
  }

  private static String wholeHistory(String table, long last) {
    return table
        + " /*+ OPTIONS('streaming'='true',"
        + " 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-snapshot-id'='"
        + last
        + "') */";
  }
}
