package dev.thaw.flink.sql;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WriteTest extends SqlTestBase {
  private static final String SCORES =
      "CREATE TABLE scores (id INT, region STRING, score INT, PRIMARY KEY (id) NOT ENFORCED)";

  @Test
  void upsertsAndReadsBackInBothRuntimeModes() {
    run(SCORES, "INSERT INTO scores VALUES (1, 'eu', 5), (2, 'us', 6)");
    assertThat(query("SELECT * FROM scores"))
        .containsExactlyInAnyOrder("+I[1, eu, 5]", "+I[2, us, 6]");
    batchSession();
    run("INSERT INTO scores VALUES (1, 'eu', 7)");
    assertThat(query("SELECT score, id FROM scores"))
        .containsExactlyInAnyOrder("+I[7, 1]", "+I[6, 2]");
    assertThat(judged("scores")).containsExactlyInAnyOrder(Row.of(1, "eu", 7), Row.of(2, "us", 6));
  }

  @Test
  void removesARowThatLeavesTheFilterOfCdcInput() {
    run(SCORES);
    cdc(
        change(INSERT, 1, "eu", 20),
        change(INSERT, 2, "eu", 30),
        change(UPDATE_BEFORE, 1, "eu", 20),
        change(UPDATE_AFTER, 1, "eu", 5));
    run("INSERT INTO scores SELECT * FROM cdc WHERE score > 10");
    assertThat(judged("scores")).containsExactly(Row.of(2, "eu", 30));
  }

  @Test
  void keepsOneRowPerKeyOfRoundRobinInput() {
    env.setParallelism(3);
    tables.createTemporaryView("numbers", env.fromSequence(0, 299).rebalance());
    run(
        SCORES,
        "INSERT INTO scores SELECT CAST(MOD(f0, 10) AS INT), 'eu', CAST(f0 AS INT) FROM numbers");
    assertThat(judged("scores"))
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  }

  @Test
  void movesAKeyBetweenPartitionsAndDeletesItByKeyAlone() {
    run(
        "CREATE TABLE scores (id INT, region STRING NOT NULL, score INT, PRIMARY KEY (id) NOT"
            + " ENFORCED) PARTITIONED BY (region)",
        "INSERT INTO scores VALUES (1, 'eu', 1)",
        "INSERT INTO scores VALUES (1, 'us', 2)");
    assertThat(judged("scores")).containsExactly(Row.of(1, "us", 2));
    cdc(ChangelogMode.upsert(true), change(DELETE, 1, null, null));
    run("INSERT INTO scores SELECT * FROM cdc");
    assertThat(judged("scores")).isEmpty();
  }

  @Test
  void followsAChangeOfTheTablesKeyInCdcInput() {
    run("CREATE TABLE by_region (region STRING, id INT, PRIMARY KEY (region) NOT ENFORCED)");
    cdc(
        change(INSERT, 1, "eu", 1),
        change(UPDATE_BEFORE, 1, "eu", 1),
        change(UPDATE_AFTER, 1, "us", 1));
    run("INSERT INTO by_region SELECT region, id FROM cdc");
    assertThat(judged("by_region")).containsExactly(Row.of("us", 1));
  }

  @Test
  void takesAColumnListAndAStaticPartition() {
    run(
        "CREATE TABLE t (id INT, twice AS id * 2, note STRING, region STRING NOT NULL) PARTITIONED"
            + " BY (region)",
        "INSERT INTO t (region, id) VALUES ('us', 1)",
        "INSERT INTO t PARTITION (region='eu') (id) VALUES (2)");
    assertThat(judged("t")).containsExactlyInAnyOrder(Row.of(1, null, "us"), Row.of(2, null, "eu"));
    batchSession();
    assertThat(query("SHOW PARTITIONS t")).containsExactly("+I[region=eu]", "+I[region=us]");
    assertThat(query("SELECT twice FROM t WHERE region = 'eu'")).containsExactly("+I[4]");
  }

  @Test
  void refusesToReplaceAWriteDefaultWithNull() {
    run("CREATE TABLE t (id INT) WITH ('format-version'='3')");
    Judge.load(table("t"))
        .updateSchema()
        .addColumn(
            "n",
            org.apache.iceberg.types.Types.IntegerType.get(),
            org.apache.iceberg.expressions.Literal.of(7))
        .commit();
    assertRefused("INSERT INTO t (id) VALUES (1)").contains("default.t", "'n'", "default 7");
  }

  @Test
  void refusesUpdatesIntoAKeylessTableAtPlanning() {
    run("CREATE TABLE counts (word STRING, n BIGINT)");
    assertRefused(
            "EXPLAIN INSERT INTO counts SELECT w, COUNT(*) FROM (VALUES ('a'), ('a')) v(w) GROUP BY"
                + " w")
        .contains("Table default.counts", "PRIMARY KEY");
  }

  @Test
  void namesTheTableOfANullKeyAndWritesNothing() {
    run(SCORES);
    assertRefused("INSERT INTO scores SELECT NULLIF(id, 2), 'eu', 1 FROM (VALUES (1), (2)) v(id)")
        .contains("Table default.scores", "'id'");
    assertThat(table("scores").snapshots()).isEmpty();
  }

  @Test
  @Tag("planner")
  void namesTheTableOfANullKeyInInputWithEventTime() {
    run(
        "CREATE TABLE events (id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)",
        "CREATE TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3))");
    commit(
        "events", writer -> writer.insert(Row.of(null, LocalDateTime.parse("2024-01-01T00:00"))));
    assertRefused("INSERT INTO keyed SELECT * FROM events").contains("Table default.keyed", "'id'");
  }

  @Test
  void dropsNullKeysWhenFlinkIsToldTo() {
    tables.getConfig().set("table.exec.sink.not-null-enforcer", "DROP");
    run(SCORES, "INSERT INTO scores SELECT NULLIF(id, 2), 'eu', 1 FROM (VALUES (1), (2)) v(id)");
    assertThat(judged("scores")).containsExactly(Row.of(1, "eu", 1));
  }

  @Test
  void keepsKeyOnlyDeletesWhenFlinkIsToldToDropNulls() {
    tables.getConfig().set("table.exec.sink.not-null-enforcer", "DROP");
    run(SCORES.replace("region STRING", "region STRING NOT NULL"));
    cdc(
        ChangelogMode.upsert(true),
        change(INSERT, 1, "eu", 1),
        change(INSERT, 2, "us", 2),
        change(DELETE, 1, null, null));
    run("INSERT INTO scores SELECT * FROM cdc");
    assertThat(judged("scores")).containsExactly(Row.of(2, "us", 2));
  }

  @Test
  void enforcesConstraintsAsACompiledPlanSays() {
    run(
        "CREATE TEMPORARY TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH"
            + " ('connector'='thaw', 'warehouse'='"
            + warehouse()
            + "')");
    tables.getConfig().set("table.exec.sink.not-null-enforcer", "DROP");
    String plan =
        tables.compilePlanSql("INSERT INTO t VALUES (1), (CAST(NULL AS INT))").asJsonString();
    tables.getConfig().set("table.exec.sink.not-null-enforcer", "ERROR");
    finish(tables.executePlan(PlanReference.fromJsonString(plan)));
    assertThat(judged("t")).containsExactly(Row.of(1));
  }

  @Test
  void refusesToReplaceATableAndKeepsItsRows() {
    run("CREATE OR REPLACE TABLE t AS SELECT 1 AS id");
    for (String statement :
        List.of(
            "CREATE OR REPLACE TABLE t AS SELECT id + 1 AS id FROM t",
            "REPLACE TABLE t WITH ('stremaing'='true') AS SELECT 2 AS id")) {
      assertRefused(statement).contains("default.t", "REPLACE TABLE is not supported");
      assertThat(judged("t")).containsExactly(Row.of(1));
    }
  }

  @Test
  void takesWriteOptionsFromPropertiesAndHints() {
    run(
        "CREATE TABLE t (id INT) WITH ('write-format'='avro')", "INSERT INTO t VALUES (1)",
        "CREATE TABLE u (id INT)",
            "INSERT INTO u /*+ OPTIONS('write.format.default'='avro') */ SELECT * FROM t");
    for (String name : List.of("t", "u")) {
      assertThat(Judge.load(table(name)).newScan().planFiles())
          .singleElement()
          .matches(task -> task.file().format() == org.apache.iceberg.FileFormat.AVRO);
    }
    assertThat(table("u").properties()).doesNotContainKey("write.format.default");
  }

  @Test
  void refusesAReadOptionAsAHintForAWrite() {
    run("CREATE TABLE t (id INT) WITH ('streaming'='true')", "INSERT INTO t VALUES (1)");
    assertRefused("INSERT INTO t /*+ OPTIONS('tag'='audit') */ VALUES (2)")
        .contains("Table default.t", "'tag' is a read option");
    assertThat(judged("t")).containsExactly(Row.of(1));
  }

  @Test
  void createsATableAsSelect() {
    run(
        "CREATE TABLE t WITH ('partitioning'='bucket(2, id)') AS SELECT * FROM (VALUES (1, 'a'))"
            + " v(id, name)");
    assertThat(judged("t")).containsExactly(Row.of(1, "a"));
  }

  private static org.apache.flink.types.Row change(
      RowKind kind, int id, String region, Integer score) {
    return org.apache.flink.types.Row.ofKind(kind, id, region, score);
  }

  private void cdc(org.apache.flink.types.Row... changes) {
    cdc(ChangelogMode.all(), changes);
  }

  private void cdc(ChangelogMode mode, org.apache.flink.types.Row... changes) {
    var type =
        Types.ROW_NAMED(new String[] {"id", "region", "score"}, Types.INT, Types.STRING, Types.INT);
    var schema =
        org.apache.flink.table.api.Schema.newBuilder()
            .column("id", "INT NOT NULL")
            .column("region", "STRING")
            .column("score", "INT")
            .primaryKey("id")
            .build();
    tables.createTemporaryView(
        "cdc",
        tables.fromChangelogStream(env.fromData(type, changes).setParallelism(1), schema, mode));
  }
}
