package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.row.Row;
import dev.thaw.table.TableWriter;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Wherever Flink loses a part of {@code FOR SYSTEM_TIME AS OF}, the statement is refused. */
@Tag("planner")
class DroppedTimeTest extends SqlTestBase {
  private static final LocalDateTime TS = LocalDateTime.parse("2024-01-01T00:00");
  private static final String COLUMNS =
      " (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)";
  private static final String LATER = " FOR SYSTEM_TIME AS OF TIMESTAMP '2999-01-01 00:00:00'";

  @BeforeEach
  void createVersionedTables() {
    tables.getConfig().setLocalTimeZone(ZoneOffset.UTC);
    run(
        "CREATE TABLE w" + COLUMNS,
        "CREATE TABLE o (id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)",
        "CREATE TABLE copy (id INT PRIMARY KEY NOT ENFORCED)",
        "CREATE TEMPORARY VIEW v AS SELECT * FROM w");
    run(
        "CREATE TEMPORARY TABLE declared"
            + COLUMNS
            + " WITH ('connector'='thaw', 'location'='"
            + table("w").location()
            + "')");
    commit("w", writer -> writer.insert(Row.of(1, TS)));
  }

  @Test
  void aTimeThatFlinkDropsIsRefused() {
    for (String statement :
        List.of(
            "SELECT * FROM w%s AS b",
            "SELECT * FROM w%s AS b (x, y)",
            "SELECT * FROM w a JOIN w%s b ON a.id = b.id",
            "SELECT * FROM o JOIN w%s b (x, y) ON o.id = b.x",
            "SELECT * FROM w a JOIN w%s b (x, y) ON a.id = b.x",
            "SELECT * FROM w%s b (x, y) JOIN o ON o.id = b.x",
            "SELECT * FROM w%1$s, w%1$s b",
            "SELECT * FROM `w$files`%s f",
            "SELECT * FROM declared%s",
            "SELECT * FROM o JOIN declared%s d ON o.id = d.id",
            "SELECT * FROM declared a JOIN declared%s d ON a.id = d.id",
            "SELECT * FROM o, copy%s AS c (x)",
            "SELECT * FROM v%s",
            "SELECT * FROM o JOIN v%s b ON o.id = b.id",
            "SELECT * FROM o WHERE id IN (SELECT a.id FROM o a JOIN declared%s d ON a.id = d.id)",
            "EXECUTE STATEMENT SET BEGIN INSERT INTO copy SELECT id FROM w; INSERT INTO copy SELECT"
                + " a.id FROM w a, w%s b; END")) {
      assertRefused(statement.formatted(LATER)).contains("Flink drops the time", "as-of-timestamp");
    }
  }

  @Test
  void soIsOneOnAViewOfTheTableApiOrInACompiledPlan() {
    tables.createTemporaryView("api", tables.sqlQuery("SELECT * FROM w"));
    assertRefused("SELECT * FROM api" + LATER).contains("Flink drops the time");
    assertThatThrownBy(
            () -> tables.compilePlanSql("INSERT INTO copy SELECT id FROM w" + LATER + " a"))
        .hasStackTraceContaining("Flink drops the time");
  }

  @Test
  void aReadIsRefusedIfItsPlanWasNotChecked() {
    Table query = tables.sqlQuery("SELECT * FROM w" + LATER + " a");
    tables.getConfig().setPlannerConfig(PlannerConfig.EMPTY_CONFIG);
    assertThatThrownBy(query::execute).hasStackTraceContaining("does not recognise");
  }

  @Test
  void aTemporalJoinIsNotTakenForOne() {
    for (String table : List.of("w /*+ OPTIONS('streaming'='true') */", "declared", "v")) {
      String join = " a JOIN " + table + " FOR SYSTEM_TIME AS OF a.ts AS b ON a.id = b.id";
      assertThat(
              tables.explainSql(
                  "SELECT id FROM w UNION ALL SELECT b.id FROM o%1$s UNION ALL SELECT b.id FROM w%1$s"
                      .formatted(join)))
          .contains("TemporalJoin");
    }
    assertThat(
            tables.explainSql(
                "SELECT b.id FROM o a JOIN w FOR SYSTEM_TIME AS OF a.ts AS b ON a.id = b.id UNION"
                    + " ALL SELECT id FROM w"
                    + LATER))
        .contains("TemporalJoin", "w$at_timestamp_");
  }

  @Test
  void aViewCannotReadMainInPlaceOfABranchThatIsBehindIt() {
    table("w").refs().newBranch("b").create();
    commit("w", writer -> writer.insert(Row.of(2, TS)));
    // The text is not checked on its way in, as with a view that an earlier session stored.
    String text = "SELECT id FROM lake.`default`.w /*+ OPTIONS('branch'='b') */" + LATER;
    Schema columns = Schema.newBuilder().column("id", "INT NOT NULL").build();
    ((TableEnvironmentInternal) tables)
        .getCatalogManager()
        .createTemporaryTable(
            CatalogView.of(columns, null, text, text, Map.of()),
            ObjectIdentifier.of("lake", "default", "past"),
            false);

    assertRefused("SELECT * FROM past").contains("branch 'b'");
  }

  @Test
  void aHintAfterSelectAndASecondOneAreRefused() {
    String hint = "OPTIONS('branch'='b')";
    for (String table : List.of("w", "declared")) {
      assertRefused("SELECT /*+ " + hint + " */ id FROM " + table).contains("after SELECT");
      assertRefused("SELECT id FROM " + table + " /*+ OPTIONS('lanes'='1'), " + hint + " */")
          .contains("second OPTIONS hint");
    }
    run("CREATE TEMPORARY TABLE others (id INT) WITH ('connector'='datagen')");
    assertThat(tables.explainSql("SELECT /*+ " + hint + " */ id FROM others")).contains("others");
  }

  @Test
  void aDroppedHintIsRefusedThoughItsTableIsNamedElsewhere() {
    String hint = "/*+ OPTIONS('branch'='b') */";
    run("CREATE TEMPORARY VIEW nested AS SELECT * FROM v");
    tables.createTemporaryView("api", tables.from("w"));
    for (String statement :
        List.of(
            "WITH c AS (SELECT * FROM w) SELECT * FROM c %s",
            "INSERT INTO o WITH c AS (SELECT * FROM w), d AS (SELECT * FROM c %s) SELECT * FROM d",
            "WITH c AS (SELECT * FROM w) SELECT %s * FROM c",
            "SELECT %s * FROM nested",
            "INSERT INTO w SELECT %s 1, LOCALTIMESTAMP")) {
      assertRefused(statement.formatted(hint))
          .as(statement)
          .contains("default.w", "Flink drops an");
    }
    assertRefused("SELECT " + hint + " * FROM api").contains("default.api", "after SELECT");
    assertThat(
            query("WITH w AS (SELECT id FROM w /*+ OPTIONS('branch'='main') */) SELECT * FROM w"))
        .containsExactly("+I[1]");
  }

  @Test
  void aMisplacedHintIsRefusedInEveryKindOfStatement() {
    batchSession();
    String twice = "w /*+ OPTIONS('lanes'='1'), OPTIONS('branch'='b') */";
    String afterSelect = "SELECT /*+ OPTIONS('branch'='b') */ id FROM w";
    String beforeTime = "SELECT id FROM w /*+ OPTIONS('branch'='b') */" + LATER;
    run("CREATE VIEW default_catalog.default_database.kept AS SELECT 1 AS id");
    for (String query : List.of("SELECT id FROM " + twice, afterSelect, beforeTime)) {
      for (String statement :
          List.of(
              "CREATE TEMPORARY VIEW hinted AS %s",
              "CREATE OR REPLACE TABLE made AS %s",
              "UPDATE o SET id = 0 WHERE id IN (%s)",
              "DELETE FROM o WHERE id IN (%s)")) {
        assertRefused(statement.formatted(query)).contains("default.w", "Flink drops a");
      }
    }
    for (String statement :
        List.of(
            "ALTER VIEW default_catalog.default_database.kept AS SELECT id FROM lake.`default`.%s",
            "UPDATE %s SET id = 2",
            "DELETE FROM %s",
            "INSERT INTO %s SELECT * FROM w",
            "EXECUTE STATEMENT SET BEGIN INSERT OVERWRITE %s SELECT * FROM w; END")) {
      assertRefused(statement.formatted(twice)).contains("default.w", "second OPTIONS hint");
    }
    assertThat(table("w").snapshots()).hasSize(1);
  }

  @Test
  void aHintThatFlinkDropsCannotHideABranchsCommits() {
    String before =
        " FOR SYSTEM_TIME AS OF TIMESTAMP '"
            + DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS")
                .format(
                    table("w").currentSnapshot().orElseThrow().timestamp().atZone(ZoneOffset.UTC))
            + "'";
    String hinted = "SELECT id FROM w /*+ OPTIONS('branch'='b') */";
    assertRefused(hinted + LATER + " AS a").contains("drops an OPTIONS hint");

    try (TableWriter writer = table("w").newWriter("b")) {
      writer.insert(Row.of(2, TS)).commit();
    }
    for (String statement :
        List.of(
            "", "INSERT INTO copy ", "CREATE TABLE made AS ", "CREATE TEMPORARY VIEW past AS ")) {
      assertRefused(statement + hinted + LATER).contains("default.w", "drops an OPTIONS hint");
    }

    assertThat(
            query(
                """
                SELECT 'branch', id FROM `w$branch_b`%1$s
                UNION ALL SELECT 'main', id FROM w%1$s
                UNION ALL SELECT 'before', w.id FROM (VALUES 1, 2) o (id) JOIN w%2$s ON o.id = w.id
                """
                    .formatted(LATER, before)))
        .containsExactlyInAnyOrder(
            "+I[branch, 1]", "+I[branch, 2]", "+I[main, 1]", "+I[before, 1]");
  }
}
