package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.RecordedMetrics;
import dev.thaw.row.Row;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Warehouse;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LookupJoinTest extends SqlTestBase {
  private static final String AS_OF = " FOR SYSTEM_TIME AS OF o.pt ";
  private static final String SHUFFLE = "/*+ LOOKUP('table'='c', 'shuffle'='true') */";

  private long first;

  @BeforeEach
  void createTables() {
    run(
        "CREATE TABLE customers (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, city STRING,"
            + " loud AS UPPER(name), seen BIGINT METADATA FROM '_commit_snapshot_id' VIRTUAL)",
        "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, customer INT, city STRING,"
            + " pt AS PROCTIME())");
    first =
        insert(
            "customers",
            Row.of(1L, "ann", "Oslo"),
            Row.of(2L, "bo", "Oslo"),
            Row.of(3L, "cy", null));
    insert(
        "orders",
        Row.of(10, 1, "Oslo"),
        Row.of(11, 3, null),
        Row.of(12, null, "Rome"),
        Row.of(13, 9, "Rome"));
  }

  private long insert(String table, Row... rows) {
    return Warehouse.insert(table(table), rows);
  }

  private static String join(String selected, String right, String on) {
    return "SELECT " + selected + " FROM orders o LEFT JOIN " + right + AS_OF + "c ON " + on;
  }

  private static String byId(String right) {
    return join("o.id, c.name", right, "o.customer = c.id");
  }

  @Test
  void joinsByThePrimaryKeyAndByOtherColumns() {
    assertThat(query(join("o.id, c.loud, c.seen", "customers", "o.customer = c.id")))
        .containsExactlyInAnyOrder(
            "+I[10, ANN, " + first + "]",
            "+I[11, CY, " + first + "]",
            "+I[12, null, null]",
            "+I[13, null, null]");
    assertThat(query(join(SHUFFLE + " o.id, c.name", "customers", "o.city = c.city")))
        .containsExactlyInAnyOrder(
            "+I[10, ann]", "+I[10, bo]", "+I[11, null]", "+I[12, null]", "+I[13, null]");
    assertThat(
            query(
                "SELECT o.id, c.id FROM orders o JOIN customers"
                    + AS_OF
                    + "c ON o.city = c.city AND c.name > 'b' LIMIT 5"))
        .containsExactly("+I[10, 2]");
    assertThat(query(join(SHUFFLE + " o.id, c.name", "customers", "o.city = c.city AND c.id = 2")))
        .containsExactlyInAnyOrder("+I[10, bo]", "+I[11, null]", "+I[12, null]", "+I[13, null]");
  }

  @Test
  void readsBranchesSnapshotsAndDeclaredTablesInBatchModeAndFromACompiledPlan() {
    run("CALL sys.create_branch(`table` => 'customers', branch => 'side')");
    insert("customers", Row.of(1L, "new", "Oslo"));
    run(
        "CREATE TABLE joined (id INT, name STRING)",
        "ALTER TABLE customers SET ('streaming'='true', 'changelog-mode'='upsert')");
    run(
        "CREATE TEMPORARY TABLE sink (id INT, name STRING) WITH ('connector'='thaw', 'location'='"
            + table("joined").location()
            + "')");
    String sql = join(SHUFFLE + " o.id, c.name", "customers", "o.customer = c.id AND c.id < 3");
    String plan = tables.compilePlanSql("INSERT INTO sink " + sql).asJsonString();
    finish(tables.executePlan(PlanReference.fromJsonString(plan)));
    assertThat(judged("joined")).hasSize(4).contains(Row.of(10, "new"));
    run("ALTER TABLE customers RESET ('streaming')");
    assertThat(query(byId("customers /*+ OPTIONS('branch'='side') */"))).contains("+I[10, ann]");
    batchSession();
    run(
        "CREATE TEMPORARY TABLE declared (name STRING, id BIGINT, at_time AS NOW(), WATERMARK FOR"
            + " at_time AS at_time) WITH ('connector'='thaw', 'warehouse'='"
            + warehouse()
            + "', 'catalog-database'='default', 'catalog-table'='customers')");
    assertThat(query(byId("declared"))).contains("+I[10, new]");
    assertThat(query(byId("customers /*+ OPTIONS('snapshot-id'='" + first + "') */")))
        .contains("+I[10, ann]");
  }

  @Test
  void aTableWithAWatermarkIsLookedUpThroughADeclarationWithout() {
    run(
        "CREATE TABLE rates (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, ts TIMESTAMP(3),"
            + " WATERMARK FOR ts AS ts) WITH ('streaming'='true')");
    insert("rates", Row.of(1L, "low", LocalDateTime.of(2024, 1, 1, 0, 0)));
    assertRefused(byId("rates")).contains("rates", "with a WATERMARK");
    run(
        "CREATE TEMPORARY TABLE plain WITH ('connector'='thaw', 'location'='"
            + table("rates").location()
            + "') LIKE rates (EXCLUDING WATERMARKS EXCLUDING OPTIONS)");
    assertThat(query(byId("plain"))).hasSize(4).contains("+I[10, low]");
  }

  @Test
  @Tag("planner")
  void refusesEqualitiesThatFlinkWouldDropOrChange() {
    for (String on :
        List.of(
            "o.city = c.city AND o.city = UPPER(c.name)",
            "o.city = CAST(c.city AS VARCHAR(2))",
            "o.city = CAST(c.city AS CHAR(9))")) {
      assertRefused("EXPLAIN " + join("c.id", "customers", on))
          .contains("customers", "an equality with 'city'");
    }
    for (String on :
        List.of(
            "o.city = c.city AND c.city = UPPER(c.name)",
            "o.city = c.city AND o.city = c.name",
            "o.city = CAST(c.city AS STRING) AND o.customer = c.id + 1")) {
      assertThat(tables.explainSql(join("c.id", "customers", on))).contains("LookupJoin");
    }
  }

  @Test
  void refusesWhatItCannotAnswer() {
    assertRefused(byId("customers /*+ OPTIONS('start-snapshot-id'='" + first + "') */"))
        .contains("customers", "'start-snapshot-id' chooses a range");
    assertRefused(byId("customers /*+ OPTIONS('branch'='none') */")).contains("none");
    assertRefused(join("c.name", "customers", "o.customer = c.seen")).contains("metadata column");
    ForeignTable.of(table("customers")).append(Row.of(1L, "twin", "Oslo"));
    assertRefused(join("c.name", "customers", "o.city = c.city"))
        .contains("same primary key", "(city=Oslo)");
    assertThat(query(byId("`customers$rows`"))).contains("+I[10, ann]", "+I[10, twin]");
  }

  @Test
  void aSubtaskHoldsOnlyItsShareAndFollowsTheTable() throws Exception {
    tables.getConfig().set("parallelism.default", "2");
    String sql =
        join(
            SHUFFLE + " o.id, c.name",
            "customers /*+ OPTIONS('monitor-interval'='1 ms') */",
            "o.customer = c.id");
    run(
        "ALTER TABLE orders SET ('streaming'='true', 'append-only'='true', 'monitor-interval'='20"
            + " ms')");
    TableResult result = tables.executeSql(sql);
    JobClient job = result.getJobClient().orElseThrow();
    try (CloseableIterator<org.apache.flink.types.Row> rows = result.collect()) {
      assertThat(take(rows, 4)).contains("+I[10, ann]", "+I[13, null]");
      long second =
          insert(
              "customers",
              LongStream.range(1, 21).mapToObj(id -> Row.of(id, "n" + id, "")).toArray(Row[]::new));
      insert(
          "orders",
          IntStream.range(1, 21).mapToObj(id -> Row.of(100 + id, id, "")).toArray(Row[]::new));
      assertThat(take(rows, 20))
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(1, 21)
                  .mapToObj(id -> "+I[" + (100 + id) + ", n" + id + "]")
                  .toList());
      assertThat(RecordedMetrics.values(job, "lookupSlices")).containsExactly(64L, 64L);
      assertThat(RecordedMetrics.values(job, "lookupSnapshotId")).containsExactly(second, second);
      assertThat(RecordedMetrics.sum(job, "lookupsCount")).isEqualTo(23);
      assertThat(RecordedMetrics.sum(job, "lookupHitsCount")).isEqualTo(22);
    }
  }

  @Test
  @Tag("planner")
  void inputWithUpdatesIsNotShuffledAndFindsEveryRow() throws Exception {
    tables.getConfig().set("parallelism.default", "2");
    run("ALTER TABLE orders SET ('streaming'='true')");
    insert(
        "customers",
        LongStream.range(1, 21).mapToObj(id -> Row.of(id, "n", "")).toArray(Row[]::new));
    insert(
        "orders",
        IntStream.range(1, 21).mapToObj(id -> Row.of(id, 21 - id, "")).toArray(Row[]::new));
    TableResult result =
        tables.executeSql(join(SHUFFLE + " c.name", "customers", "o.customer = c.id"));
    try (CloseableIterator<org.apache.flink.types.Row> rows = result.collect()) {
      assertThat(take(rows, 20)).containsOnly("+I[n]");
      assertThat(RecordedMetrics.values(result.getJobClient().orElseThrow(), "lookupSlices"))
          .containsExactly(128L, 128L);
    }
  }

  @Test
  void aRetractionKeepsItsFirstResultWhereFlinkIsToldToResolveUpdates() throws Exception {
    tables.getConfig().set("table.optimizer.non-deterministic-update.strategy", "TRY_RESOLVE");
    run("ALTER TABLE orders SET ('streaming'='true', 'monitor-interval'='20 ms')");
    String sql = byId("customers /*+ OPTIONS('monitor-interval'='1 ms') */");
    try (CloseableIterator<org.apache.flink.types.Row> rows = tables.executeSql(sql).collect()) {
      assertThat(take(rows, 4)).contains("+I[10, ann]");
      insert("customers", Row.of(1L, "new", "Oslo"));
      Warehouse.delete(table("orders"), Row.of(10, 1, "Oslo"));
      assertThat(take(rows, 1)).containsExactly("-D[10, ann]");
    }
  }

  @Test
  void aKeyedTableTakesTheJoinedChangesAndCanLookItselfUp() {
    run("CREATE TABLE joined (id INT PRIMARY KEY NOT ENFORCED, name STRING)");
    insert("orders", Row.of(10, 2, "Oslo"));
    long last = Warehouse.delete(table("orders"), Row.of(13, 9, "Rome"));
    String changes =
        "orders /*+ OPTIONS('streaming'='true',"
            + " 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-snapshot-id'='"
            + last
            + "') */ o";
    run("INSERT INTO joined " + byId("customers").replace("orders o", changes));
    assertThat(judged("joined"))
        .containsExactlyInAnyOrder(Row.of(10, "bo"), Row.of(11, "cy"), Row.of(12, null));
    batchSession();
    run("INSERT OVERWRITE joined " + join("o.id, c.name || '!'", "joined", "o.id = c.id"));
    assertThat(judged("joined"))
        .containsExactlyInAnyOrder(Row.of(10, "bo!"), Row.of(11, "cy!"), Row.of(12, null));
  }

  @Test
  @Tag("planner")
  void twoJoinsOfOneTableEachGetTheirOwnShuffle() throws Exception {
    tables.getConfig().set("parallelism.default", "2");
    run("ALTER TABLE orders SET ('streaming'='true', 'append-only'='true')");
    TableResult result =
        tables.executeSql(
            "SELECT /*+ LOOKUP('table'='c', 'shuffle'='true'), LOOKUP('table'='d',"
                + " 'shuffle'='true') */ c.name, d.name, c.city, d.id FROM orders o JOIN customers"
                + AS_OF
                + "c ON o.customer = c.id JOIN customers"
                + AS_OF
                + "d ON o.city = d.city");
    try (CloseableIterator<org.apache.flink.types.Row> rows = result.collect()) {
      assertThat(take(rows, 2))
          .containsExactlyInAnyOrder("+I[ann, ann, Oslo, 1]", "+I[ann, bo, Oslo, 2]");
      assertThat(RecordedMetrics.values(result.getJobClient().orElseThrow(), "lookupSlices"))
          .containsOnly(64L);
    }
  }

  @Test
  @Tag("planner")
  void aRetrySeesNewRowsWhateverTheInterval() {
    run(
        "CREATE TABLE late (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING)",
        "CREATE TABLE joined (id INT, name STRING)");
    JobClient job =
        tables
            .executeSql(
                "INSERT INTO joined "
                    + join(
                        "/*+ LOOKUP('table'='c', 'retry-predicate'='lookup_miss',"
                            + " 'retry-strategy'='fixed_delay', 'fixed-delay'='20 ms',"
                            + " 'max-attempts'='5000') */ o.id, c.name",
                        "late /*+ OPTIONS('monitor-interval'='1 h') */",
                        "o.customer = c.id WHERE o.id = 10"))
            .getJobClient()
            .orElseThrow();
    Await.until(job, "it has retried", () -> RecordedMetrics.sum(job, "lookupsCount") > 1);
    insert("late", Row.of(1L, "ann"));
    Await.success(job);
    assertThat(judged("joined")).containsExactly(Row.of(10, "ann"));
  }

  @Test
  void keysOfEveryTypeMatchAsColumnsAndAsConstants() {
    tables.getConfig().set("parallelism.default", "2");
    List<String> types =
        List.of(
            "BOOLEAN",
            "INT",
            "BIGINT",
            "FLOAT",
            "DOUBLE",
            "DECIMAL(9, 2)",
            "DECIMAL(30, 4)",
            "DATE",
            "TIME",
            "TIMESTAMP(6)",
            "TIMESTAMP_LTZ(6)",
            "STRING",
            "BINARY(2)",
            "BYTES");
    List<String> values =
        List.of(
            "TRUE",
            "-7",
            "7",
            "1.5",
            "2.5",
            "1.5",
            "3",
            "DATE '1969-01-02'",
            "TIME '10:11:12'",
            "TIMESTAMP '1969-01-02 03:04:05.6'",
            "CAST(TIMESTAMP '2024-01-02 03:04:05' AS TIMESTAMP_LTZ(3))",
            "'é'",
            "x'0001'",
            "x'00'");
    run(
        "CREATE TABLE typed (n INT, " + each(types, "c%d %s", ", ") + ", pt AS PROCTIME())",
        "INSERT INTO typed VALUES (1, " + String.join(", ", values) + ")");
    String join = "SELECT " + SHUFFLE + " c.n FROM typed o JOIN typed" + AS_OF + "c ON ";
    assertThat(query(join + each(types, "o.c%1$d = c.c%1$d", " AND "))).containsExactly("+I[1]");
    assertThat(query(join + "o.n = c.n AND " + each(values, "c.c%d = %s", " AND ")))
        .containsExactly("+I[1]");
  }

  private static String each(List<String> items, String format, String separator) {
    return String.join(
        separator,
        IntStream.range(0, items.size()).mapToObj(i -> format.formatted(i, items.get(i))).toList());
  }

  @Test
  void keysMatchAsFlinkShowsAndComparesThem() {
    run(
        "CREATE TABLE stored (n INT, d DOUBLE, ts TIMESTAMP(6), t TIME)",
        "CREATE TEMPORARY TABLE coarse (n BIGINT, d DOUBLE, ts TIMESTAMP(3), t TIME, pt AS"
            + " PROCTIME()) WITH ('connector'='thaw', 'warehouse'='"
            + warehouse()
            + "', 'catalog-database'='default', 'catalog-table'='stored')");
    LocalDateTime time = LocalDateTime.of(1969, 1, 1, 0, 0);
    insert(
        "stored",
        Row.of(1, 0.0, time.plusNanos(1_000), LocalTime.NOON.plusNanos(1_000)),
        Row.of(2, -0.0, time.plusNanos(999_000), null),
        Row.of(3, Double.NaN, time.minusNanos(1_000), null));
    String join =
        "SELECT " + SHUFFLE + " o.n * 10 + c.n FROM coarse o JOIN coarse" + AS_OF + "c ON ";
    assertThat(query(join + "o.d = c.d"))
        .containsExactlyInAnyOrder("+I[11]", "+I[12]", "+I[21]", "+I[22]");
    assertThat(query(join + "o.ts = c.ts"))
        .containsExactlyInAnyOrder("+I[11]", "+I[12]", "+I[21]", "+I[22]", "+I[33]");
    assertThat(
            query(
                "SELECT c.n FROM (SELECT n + 4294967296 * (n - 1) AS n, pt FROM coarse) o JOIN"
                    + " coarse"
                    + AS_OF
                    + "c ON o.n = c.n"))
        .containsExactly("+I[1]");
    assertRefused(join + "o.t = c.t").contains("keeps only milliseconds");
  }

  private static List<String> take(CloseableIterator<org.apache.flink.types.Row> rows, int count) {
    return IntStream.range(0, count).mapToObj(unused -> rows.next().toString()).toList();
  }
}
