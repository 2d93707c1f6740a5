package dev.thaw.cli;

import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChangeStatementsTest extends SpellingTestBase {
  @ParameterizedTest
  @EnumSource
  void columns(Spelling spelling) throws Exception {
    open(spelling);
    run("CREATE TABLE t (n INT NOT NULL, `old` STRING, gone STRING, s ROW<a INT>)");
    insert(table("t"), Row.of(1, "kept", "x", Row.of(2)));
    either("ALTER TABLE t ADD COLUMN c STRING FIRST", "ALTER TABLE t ADD c STRING FIRST");
    either("ALTER TABLE t ADD COLUMN twice AS n * 2", "ALTER TABLE t ADD twice AS n * 2");
    either("ALTER TABLE t DROP COLUMN gone", "ALTER TABLE t DROP gone");
    either(
        "ALTER TABLE t RENAME COLUMN old TO `it's ñew`",
        "ALTER TABLE t RENAME `old` TO `it's ñew`");
    either("ALTER TABLE t ALTER COLUMN n TYPE bigint", "ALTER TABLE t MODIFY n BIGINT NOT NULL");
    either(
        "ALTER TABLE t ALTER COLUMN n AFTER s", "ALTER TABLE t MODIFY n BIGINT NOT NULL AFTER s");
    either("ALTER TABLE t ADD COLUMN s.b double", "ALTER TABLE t MODIFY s ROW<a INT, b DOUBLE>");
    either(
        "ALTER TABLE t RENAME COLUMN s.a TO z",
        "CALL sys.alter_table('db.t', 'RENAME COLUMN s.a TO z')");
    assertThat(Judge.load(table("t")).schema().asStruct())
        .hasToString(
            "struct<6: c: optional string, 2: it's ñew: optional string, 4: s: optional struct<5:"
                + " z: optional int, 7: b: optional double>, 1: n: required long>");
    assertThat(Judge.rows(table("t"))).containsExactly(Row.of(null, "kept", Row.of(2, null), 1L));
    assertThat(run("SELECT * FROM t")).containsExactly("[null, kept, +I[2, null], 1, 2]");
  }

  @ParameterizedTest
  @EnumSource
  void partitioning(Spelling spelling) throws Exception {
    open(spelling);
    String create = "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(6)) ";
    either(
        create + "PARTITIONED BY (days(ts), bucket(16, id))",
        create + "WITH ('partitioning'='days(ts), bucket(16, id)')");
    upsertInto("1000: ts_day: day(2)", "1001: id_bucket: bucket[16](1)");
    either(
        "ALTER TABLE t ADD PARTITION FIELD hour(ts)",
        "ALTER TABLE t SET ('partitioning'='days(ts), bucket(16, id), HOUR(ts)')");
    upsertInto("1000: ts_day: day(2)", "1001: id_bucket: bucket[16](1)", "1002: ts_hour: hour(2)");
    either(
        "ALTER TABLE t DROP PARTITION FIELD days(ts)",
        "ALTER TABLE t SET ('partitioning'='bucket(16, id), hour(ts)')");
    upsertInto("1001: id_bucket: bucket[16](1)", "1002: ts_hour: hour(2)");
    either(
        "ALTER TABLE t REPLACE PARTITION FIELD ts_hour WITH truncate(id, 10)",
        "ALTER TABLE t SET ('partitioning'='bucket(16, id), truncate(10, id)')");
    upsertInto("1001: id_bucket: bucket[16](1)", "1003: id_trunc_10: truncate[10](1)");
    either(
        "ALTER TABLE t REPLACE PARTITION FIELDS WITH (days(ts), bucket(id, 16))",
        "ALTER TABLE t SET ('partitioning'='days(ts), bucket(id, 16)')");
    upsertInto("1000: ts_day: day(2)", "1001: id_bucket: bucket[16](1)");
    assertThat(Judge.load(table("t")).spec().specId()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void rows(Spelling spelling) throws Exception {
    open(spelling);
    run("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)");
    Table table = table("t");
    long first = insert(table, Row.of(1, "a"), Row.of(2, "b"), Row.of(3, null));
    either(
        "UPDATE t SET v = 'past' WHERE id = 1 AND YEAR(current_timestamp()) > 2000",
        "UPDATE t SET v = 'past' WHERE id = 1 AND YEAR(CURRENT_TIMESTAMP) > 2000");
    run("DELETE FROM t WHERE v <> 'past'");
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1, "past"), Row.of(3, null));

    String clauses =
        " s ON t.id = s.id WHEN MATCHED AND s.v IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET v"
            + " = s.v WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id + 10, s.v)";
    either(
        "MERGE INTO t USING t FOR SYSTEM_VERSION AS OF %d" + clauses,
        "CALL sys.merge_into('MERGE INTO db.t USING t /*+ OPTIONS(''snapshot-id''=''%d'') */"
            + clauses
            + "')",
        first);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1, "a"), Row.of(12, "b"));

    run("INSERT OVERWRITE t SELECT id + 1, v FROM t WHERE id = 1");
    assertThat(Judge.rows(table)).containsExactly(Row.of(2, "a"));
    run("TRUNCATE TABLE t");
    assertThat(Judge.rows(table)).isEmpty();
    assertThat(Judge.load(table).snapshots()).hasSize(6);
  }

  @ParameterizedTest
  @EnumSource
  void copies(Spelling spelling) throws Exception {
    open(spelling);
    either(
        "CREATE TABLE t USING iceberg PARTITIONED BY (v, bucket(4, id)) TBLPROPERTIES"
            + " ('app.team'='x') AS SELECT 1 AS id, 'a' AS v",
        "CREATE TABLE t DISTRIBUTED BY (id) INTO 4 BUCKETS PARTITIONED BY (v) WITH ('app.team'='x')"
            + " AS SELECT 1 AS id, 'a' AS v");
    run("CREATE TABLE same LIKE t");
    either(
        "CREATE TABLE other PARTITIONED BY (truncate(10, id)) LIKE t",
        "CREATE TABLE other WITH ('partitioning'='truncate(10, id)') LIKE t");
    assertThat(Judge.rows(table("t"))).containsExactly(Row.of(1, "a"));
    for (String name : List.of("t", "same")) {
      var judged = Judge.load(table(name));
      assertThat(judged.spec().fields())
          .map(Object::toString)
          .containsExactly("1000: v: identity(2)", "1001: id_bucket: bucket[4](1)");
      assertThat(judged.properties()).containsEntry("app.team", "x");
    }
    assertThat(Judge.load(table("other")).spec().fields())
        .map(field -> field.transform().toString())
        .containsExactly("truncate[10]");
    assertThat(Judge.rows(table("same"))).isEmpty();
  }

  /** Moves the one row to another day, under the spec with these fields. */
  private void upsertInto(String... fields) {
    Table table = table("t");
    assertThat(Judge.load(table).spec().fields()).map(Object::toString).containsExactly(fields);
    Row row = Row.of(1, LocalDateTime.of(2024, 1, 1, 0, 0).plusDays(table.snapshots().size()));
    insert(table, row);
    assertThat(Judge.rows(table)).containsExactly(row);
  }
}
