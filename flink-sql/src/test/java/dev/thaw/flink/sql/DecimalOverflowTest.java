package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.row.Row;
import java.math.BigDecimal;
import java.util.List;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.PlannerConfig;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("planner")
class DecimalOverflowTest extends SqlTestBase {
  private static final Row STORED = Row.of(1, new BigDecimal("900.00"));

  @BeforeEach
  void createTable() {
    run("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, amount DECIMAL(5, 2))");
    commit("t", writer -> writer.insert(STORED));
  }

  @Test
  void refusesAnInsertOfANumberThatIsTooLarge() {
    assertOverflows("INSERT INTO t VALUES (1, 12345.678)", "12345.678");
    assertOverflows("INSERT INTO t (amount, id) VALUES (1.5, 2), (999.995, 1)", "999.995");
    assertOverflows("INSERT INTO t SELECT id, CAST(amount AS DOUBLE) * 2 FROM t", "1800.0");
  }

  @Test
  void refusesItInABranchOfAUnion() {
    assertOverflows(
        "INSERT INTO t SELECT * FROM t UNION ALL SELECT 2, CAST(amount * 2 AS DECIMAL(5, 2)) FROM"
            + " t",
        "1800.00");
  }

  @Test
  void refusesAnUpdateOrMergeToANumberThatIsTooLarge() {
    batchSession();
    assertOverflows("UPDATE t SET amount = amount + 200", "1100.00");
    assertOverflows("INSERT OVERWRITE t VALUES (1, 1000)", "1000");
    assertOverflows(
        "CALL sys.merge_into('MERGE INTO `default`.t USING (VALUES (1)) AS s (id) ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET amount = -1000')",
        "-1000");
  }

  @Test
  void refusesItInKeysPartitionsAndNestedColumns() {
    run(
        "CREATE TABLE keyed (k DECIMAL(3, 0) PRIMARY KEY NOT ENFORCED)",
        "CREATE TABLE parts (id INT, p DECIMAL(3, 0)) PARTITIONED BY (p)",
        "CREATE TABLE nested (r ROW<n INT, prices ARRAY<DECIMAL(3, 0)>>)");
    assertRefused("INSERT INTO keyed SELECT id * 1000 FROM t").contains("default.keyed", "'k'");
    assertRefused("INSERT INTO parts PARTITION (p = 1000) VALUES (1)").contains("'p'", "1000");
    assertRefused("INSERT INTO parts PARTITION (p = 1000) VALUES (1), (2)").contains("'p'", "1000");
    assertRefused("INSERT INTO nested SELECT ROW(id, ARRAY[amount * 2]) FROM t")
        .contains("default.nested", "'r'", "1800.00");
    for (String name : List.of("keyed", "parts", "nested")) {
      assertThat(judged(name)).isEmpty();
    }
  }

  @Test
  void storesNumbersThatFitAndNullsThatAreMeant() {
    run(
        "INSERT INTO t VALUES (2, 999.994), (3, CAST(NULL AS DECIMAL(9, 2))),"
            + " (4, TRY_CAST(12345.678 AS DECIMAL(5, 2)))");
    assertThat(judged("t"))
        .containsExactlyInAnyOrder(
            STORED, Row.of(2, new BigDecimal("999.99")), Row.of(3, null), Row.of(4, null));
  }

  @Test
  void keepsTheCheckInACompiledPlan() {
    run(
        "CREATE TEMPORARY TABLE c (id INT, amount DECIMAL(5, 2)) WITH ('connector'='thaw',"
            + " 'location'='"
            + table("t").location()
            + "')");
    String plan =
        tables.compilePlanSql("INSERT INTO c SELECT id, amount * 2 FROM t").asJsonString();
    tables.getConfig().setPlannerConfig(PlannerConfig.EMPTY_CONFIG);
    assertThatThrownBy(() -> finish(tables.executePlan(PlanReference.fromJsonString(plan))))
        .hasStackTraceContaining("cannot hold 1800.00");
  }

  private void assertOverflows(String statement, String value) {
    assertRefused(statement).contains("default.t", "amount", "DECIMAL(5, 2)", "hold " + value);
    assertThat(judged("t")).containsExactly(STORED);
  }
}
