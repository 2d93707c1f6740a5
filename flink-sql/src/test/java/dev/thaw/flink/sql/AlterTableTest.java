package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.operations.Operation;
import org.junit.jupiter.api.Test;

/** Flink's own ALTER TABLE, and the clauses of CREATE TABLE that shape a table. */
class AlterTableTest extends SqlTestBase {
  private String columns(String name) {
    return Judge.load(table(name)).schema().asStruct().toString();
  }

  private List<String> flinkColumns(String name) {
    return tables.from(name).getResolvedSchema().getColumnNames();
  }

  private List<String> spec(String name) {
    return Judge.load(table(name)).spec().fields().stream().map(Object::toString).toList();
  }

  @Test
  void columnsChangeWithNoDataRewritten() {
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, f FLOAT NOT NULL, d DECIMAL(5, 2), gone"
            + " STRING)");
    commit("t", writer -> writer.insert(Row.of(1, 1.5f, new BigDecimal("2.25"), "x")));
    run(
        "ALTER TABLE t ADD (a STRING COMMENT 'new' FIRST, b INT AFTER id)",
        "ALTER TABLE t MODIFY (id BIGINT, f DOUBLE COMMENT 'wide', d DECIMAL(20, 2) AFTER a)",
        "ALTER TABLE t RENAME id TO k",
        "ALTER TABLE t DROP gone",
        "ALTER TABLE t ADD gone STRING");
    assertThat(columns("t"))
        .isEqualTo(
            "struct<5: a: optional string (new), 3: d: optional decimal(20, 2), 1: k: required"
                + " long, 6: b: optional int, 2: f: optional double (wide), 7: gone: optional"
                + " string>");
    assertThat(Judge.load(table("t")).schemas()).as("one for each statement").hasSize(6);
    assertThat(table("t").snapshots()).hasSize(1);
    assertThat(query("SELECT * FROM t")).containsExactly("+I[null, 2.25, 1, null, 1.5, null]");
    assertThat(judged("t"))
        .containsExactly(Row.of(null, new BigDecimal("2.25"), 1L, null, 1.5, null));

    String before = showCreate("t");
    assertRefused("ALTER TABLE t MODIFY (b BIGINT, k INT)")
        .contains("Table default.t", "'k'", "from long to int");
    assertRefused("ALTER TABLE t MODIFY d DECIMAL(20, 1)").contains("'d'");
    assertRefused("ALTER TABLE t MODIFY b STRING").contains("'b'");
    assertRefused("ALTER TABLE t MODIFY b SMALLINT").contains("'b'", "cannot narrow");
    assertRefused("ALTER TABLE t MODIFY b INT NOT NULL").contains("'b'", "may hold nulls");
    assertRefused("ALTER TABLE t ADD c INT NOT NULL").contains("'c'");
    assertRefused("ALTER TABLE t MODIFY f AS 1.0").contains("'f'", "would be lost");
    assertRefused("ALTER TABLE t MODIFY PRIMARY KEY (b) NOT ENFORCED").contains("'b'");
    assertThat(showCreate("t")).isEqualTo(before);
  }

  @Test
  void modifyReachesIntoNestedTypesButNeverGuessesARename() {
    run(
        "CREATE TABLE t (s ROW<a INT NOT NULL, b STRING, c INT>, l ARRAY<ROW<x FLOAT>>, m"
            + " MAP<STRING, INT>)");
    table("t").alter().addColumn("s", Field.optional("u", Types.UUID)).commit();
    commit(
        "t",
        writer ->
            writer.insert(Row.of(Row.of(1, "b", 3, null), List.of(Row.of(0.5f)), Map.of("k", 7))));
    assertRefused("ALTER TABLE t MODIFY s ROW<a INT, renamed STRING, c INT, u BINARY(16)>")
        .contains("[s.b]", "[s.renamed]", "sys.alter_table");
    assertRefused("ALTER TABLE t MODIFY l ARRAY<ROW<x INT>>").contains("'l.element.x'");
    run(
        "ALTER TABLE t MODIFY (s ROW<n INT, b STRING, a BIGINT, c INT, u BINARY(16)>, l ARRAY<ROW<x"
            + " DOUBLE, y INT>>, m MAP<STRING, BIGINT>)",
        "ALTER TABLE t MODIFY s ROW<n INT, b STRING, a BIGINT, u BINARY(16)>",
        "CALL sys.alter_table('default.t', 'RENAME COLUMN s.b TO renamed')");
    assertThat(table("t").schema().field("s").type())
        .hasToString("struct<n: int, renamed: string, a: long, u: uuid>");
    assertThat(judged("t"))
        .containsExactly(
            Row.of(Row.of(null, "b", 1L, null), List.of(Row.of(0.5, null)), Map.of("k", 7L)));
    assertThat(query("SELECT s.renamed, l[1].x, m['k'] FROM t")).containsExactly("+I[b, 0.5, 7]");
  }

  @Test
  void aStatementThatWasPlannedBeforeAnotherLosesNothingOfIt() {
    run("CREATE TABLE t (n INT, s ROW<a INT>)");
    TableEnvironmentInternal session = (TableEnvironmentInternal) tables;
    List<Operation> planned =
        Stream.of("ADD late INT FIRST", "MODIFY s ROW<a BIGINT>", "ADD twice AS n * 2")
            .map(clause -> session.getParser().parse("ALTER TABLE t " + clause).get(0))
            .toList();
    table("t")
        .alter()
        .addColumn("s", Field.optional("b", Types.INT))
        .renameColumn("n", "k")
        .commit();
    session.executeInternal(planned.get(0));
    assertThatThrownBy(() -> session.executeInternal(planned.get(1)))
        .hasStackTraceContaining("'s' was changed by someone else");
    assertThatThrownBy(() -> session.executeInternal(planned.get(2)))
        .hasStackTraceContaining("'n' was changed by someone else");
    assertThat(table("t").schema().struct())
        .hasToString("struct<late: int, k: int, s: struct<a: int, b: int>>");
  }

  @Test
  void computedColumnsAndTheWatermarkAreAltered() {
    run(
        "CREATE TABLE t (a INT, twice AS a * 2, b INT, items ARRAY<ROW<price INT>>)",
        "ALTER TABLE t ADD (cheap AS items[1].price + c FIRST, c INT AFTER twice, ts TIMESTAMP(3),"
            + " WATERMARK FOR ts AS ts)",
        "ALTER TABLE t MODIFY (a INT AFTER b, twice AS a + a)",
        "ALTER TABLE t ADD four AS b * 4 AFTER a",
        "ALTER TABLE t RENAME four TO more",
        "CALL sys.alter_table('t', 'RENAME COLUMN a TO z; RENAME COLUMN ts TO seen')");
    assertThat(flinkColumns("t"))
        .containsExactly("cheap", "twice", "c", "b", "z", "more", "items", "seen");
    assertThat(showCreate("t"))
        .contains("`twice` AS `z` + `z`", "`seen` TIMESTAMP(3)", "WATERMARK FOR `seen` AS `seen`");
    assertRefused("CALL sys.alter_table('t', 'DROP COLUMN z')")
        .contains("'z'", "computed column 'twice'");
    assertRefused("CALL sys.alter_table('t', 'DROP COLUMN seen')")
        .contains("'seen'", "the watermark");
    assertRefused("CALL sys.alter_table('t', 'RENAME COLUMN items.price TO cost')")
        .contains("computed column 'cheap'");
    assertRefused("CALL sys.alter_table('t', 'ADD COLUMN twice INT')").contains("exists already");

    run(
        "ALTER TABLE t DROP WATERMARK",
        "ALTER TABLE t ADD WATERMARK FOR seen AS seen - INTERVAL '1' SECOND",
        "ALTER TABLE t DROP (cheap, c)");
    assertThat(showCreate("t")).contains("INTERVAL '1' SECOND").doesNotContain("cheap");
    commit("t", writer -> writer.insert(Row.of(1, 5, null, LocalDateTime.of(2024, 1, 1, 0, 0))));
    assertThat(query("SELECT twice, more FROM t")).containsExactly("+I[10, 4]");
  }

  @Test
  void aKeyIsAddedBeforeTheFirstRowAndDroppedAtAnyTime() {
    run("CREATE TABLE t (id INT, v INT)", "ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED");
    commit("t", writer -> writer.insert(Row.of(1, 1)).insert(Row.of(1, 2)));
    run("ALTER TABLE t DROP PRIMARY KEY");
    commit("t", writer -> writer.insert(Row.of(1, 3)));
    assertThat(judged("t")).containsExactlyInAnyOrder(Row.of(1, 2), Row.of(1, 3));
    assertRefused("ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED").contains("may repeat");
  }

  @Test
  void upsertsStayUniqueAcrossPartitionings() {
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING) DISTRIBUTED BY (id) INTO 2"
            + " BUCKETS",
        "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'a')",
        "ALTER TABLE t SET ('partitioning'='v, bucket(id, 2)', 'app.note'='both')",
        "INSERT INTO t VALUES (1, 'b'), (4, 'a')");
    assertThat(spec("t")).containsExactly("1001: v: identity(2)", "1000: id_bucket: bucket[2](1)");
    assertRefused("ALTER TABLE t DROP v").contains("'v'", "partition field");
    assertRefused("ALTER TABLE t ADD DISTRIBUTION BY (v) INTO 2 BUCKETS")
        .contains("buckets already");
    run(
        "ALTER TABLE t RESET ('partitioning')",
        "ALTER TABLE t ADD DISTRIBUTION INTO 4 BUCKETS",
        "INSERT INTO t VALUES (4, 'c')");
    assertThat(spec("t")).containsExactly("1002: id_bucket_4: bucket[4](1)");
    assertThat(judged("t"))
        .containsExactlyInAnyOrder(Row.of(1, "b"), Row.of(2, "a"), Row.of(3, "a"), Row.of(4, "c"));
    assertThat(query("SELECT id FROM t WHERE v = 'a'")).containsExactlyInAnyOrder("+I[2]", "+I[3]");
  }

  @Test
  void aCopyHasTheShapeButNotTheFilesOfItsOriginal() {
    Path data = folder.resolve("elsewhere");
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(6), twice AS id * 2) WITH"
            + " ('partitioning'='days(ts)', 'format-version'='3', 'app.team'='x',"
            + " 'schema.name-mapping.default'='[]', 'write.data.path'='"
            + data
            + "')",
        "INSERT INTO t VALUES (1, TIMESTAMP '2024-01-15 00:00:00')",
        "CREATE TABLE copied (extra INT) LIKE t",
        "CREATE TABLE filled (PRIMARY KEY (id) NOT ENFORCED) DISTRIBUTED BY (id) INTO 2 BUCKETS"
            + " WITH ('partitioning'='days(ts)') AS SELECT * FROM t");
    assertThat(Warehouse.files(data)).hasSize(1);
    assertThat(table("copied").properties())
        .containsEntry("app.team", "x")
        .doesNotContainKeys("write.data.path", "schema.name-mapping.default");
    assertThat(table("copied").formatVersion()).isEqualTo(3);
    assertThat(flinkColumns("copied")).containsExactly("id", "ts", "twice", "extra");
    assertThat(spec("copied")).containsExactly("1000: ts_day: day(2)");
    assertThat(judged("copied")).isEmpty();
    assertThat(spec("filled"))
        .containsExactly("1000: ts_day: day(2)", "1001: id_bucket: bucket[2](1)");
    assertThat(judged("filled")).containsExactly(Row.of(1, LocalDateTime.of(2024, 1, 15, 0, 0), 2));
  }
}
