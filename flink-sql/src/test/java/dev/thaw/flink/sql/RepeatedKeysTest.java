package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.testing.ForeignTable;
import org.junit.jupiter.api.Test;

/** Another engine has appended a key that the table holds, and Flink takes the key for unique. */
class RepeatedKeysTest extends SqlTestBase {
  private long repeatAKey() {
    run("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)");
    commit(
        "t",
        writer -> {
          writer.insert(Row.of(1, "a"));
          writer.insert(Row.of(2, "b"));
        });
    return ForeignTable.of(table("t")).append(Row.of(1, "c"));
  }

  @Test
  void aBatchQueryIsRefusedUntilTheTableIsRepaired() {
    batchSession();
    long broken = repeatAKey();
    String distinct = "SELECT COUNT(*) FROM (SELECT DISTINCT id FROM t)";

    // The planner drops the DISTINCT, so the answer would be 3.
    assertThat(tables.explainSql(distinct))
        .contains("Optimized Execution Plan")
        .doesNotContain("groupBy");
    assertRefused(distinct).contains("default.t", "Snapshot " + broken, "(id=1)", "$rows");
    assertRefused("SELECT * FROM t /*+ OPTIONS('key-columns'='') */").contains("$rows");
    assertRefused("INSERT INTO `t$rows` VALUES (1, 'x')").contains("is a view of this table");

    run("INSERT INTO t SELECT id, MAX(v) FROM `t$rows` GROUP BY id HAVING COUNT(*) > 1");
    assertThat(query("SELECT * FROM t")).containsExactlyInAnyOrder("+I[1, c]", "+I[2, b]");
  }

  @Test
  void aStreamIsRefusedWithTheKeyAndRightWithoutIt() {
    long broken = repeatAKey();
    String options = " /*+ OPTIONS('streaming'='true', 'end-snapshot-id'='" + broken + "'%s) */";

    assertRefused("SELECT * FROM t" + options.formatted("")).contains("(id=1)");
    assertRefused("SELECT * FROM t" + options.formatted(", 'append-only'='true'"))
        .contains("(id=1)");
    assertThat(query("SELECT * FROM `t$rows`" + options.formatted("")))
        .containsExactlyInAnyOrder("+I[1, a]", "+I[2, b]", "+I[1, c]");
    assertThat(query("SELECT id, v FROM `t$changes`"))
        .containsExactlyInAnyOrder("+I[1, a]", "+I[2, b]", "+I[1, c]");
  }
}
