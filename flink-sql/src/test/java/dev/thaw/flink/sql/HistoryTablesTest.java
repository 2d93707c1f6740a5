package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Warehouse;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The metadata tables and {@code t$changes}. */
class HistoryTablesTest extends SqlTestBase {
  private long first;
  private long second;
  private long third;

  private void commitThreeTimes() {
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING, twice AS id * 2) PARTITIONED BY"
            + " (v)");
    first = commit("t", writer -> writer.insert(Row.of(1, "a")).insert(Row.of(2, "a")));
    second = commit("t", writer -> writer.insert(Row.of(1, "b")));
    third = commit("t", writer -> writer.delete(Row.of(2, "a")).insert(Row.of(1, "c")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void metadataTablesAreReadInEitherMode(boolean batch) {
    if (batch) {
      batchSession();
    }
    commitThreeTimes();
    run("CALL sys.create_tag('t', 'v1', " + first + ", '1 d')");

    assertThat(
            query(
                "SELECT s.snapshot_id, s.summary['total-records'], h.is_current_ancestor, r.name,"
                    + " r.max_reference_age_in_ms, m.current_snapshot_id FROM `t$snapshots` s JOIN"
                    + " `t$history` h ON s.snapshot_id = h.snapshot_id AND s.committed_at ="
                    + " h.made_current_at JOIN `t$refs` r ON s.snapshot_id = r.snapshot_id,"
                    + " `t$metadata` m"))
        .containsExactlyInAnyOrder(
            "+I[" + first + ", 2, true, v1, 86400000, " + third + "]",
            "+I[" + third + ", 4, true, main, null, " + third + "]");
    assertThat(
            query(
                "SELECT `partition`.v, record_count, f.readable_metrics.id.upper_bound FROM"
                    + " `t$files` /*+ OPTIONS('snapshot-id'='"
                    + second
                    + "') */ f WHERE content = 0 UNION ALL SELECT `partition`.v, record_count,"
                    + " file_count FROM `t$partitions` /*+ OPTIONS('tag'='v1') */ UNION ALL SELECT"
                    + " partition_summaries[1].lower_bound, 0, added_data_files_count FROM"
                    + " `t$manifests` /*+ OPTIONS('tag'='v1') */"))
        .containsExactlyInAnyOrder(
            "+I[a, 2, 2]", "+I[b, 1, 1]", "+I[a, 2, 1]", "+I[a, 0, 1]", "+I[null, 0, null]");
  }

  @Test
  void theFilesOfATableWithEveryTypeCanBeListed() {
    dev.thaw.table.Table table =
        Catalog.open(warehouse())
            .createTable(
                new TableName("default", "t"),
                RandomRows.allTypes(),
                PartitionSpec.unpartitioned(),
                Map.of("format-version", "3"));
    assertThat(query("SELECT * FROM `t$files`")).isEmpty();
    Warehouse.insert(table, new RandomRows(1).rows(table.schema().struct(), 50));
    assertThat(
            query("SELECT * FROM `t$files` FOR SYSTEM_TIME AS OF TIMESTAMP '2999-01-01 00:00:00'"))
        .hasSize(1);
    assertThat(query("SELECT * FROM `t$changes`")).hasSize(50);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void changesArePlainRows(boolean batch) {
    if (batch) {
      batchSession();
    }
    commitThreeTimes();
    assertThat(
            query("SELECT * FROM `t$changes` /*+ OPTIONS('start-snapshot-id'='" + first + "') */"))
        .containsExactlyInAnyOrder(
            "+I[1, a, UPDATE_BEFORE, 0, " + second + "]",
            "+I[1, b, UPDATE_AFTER, 0, " + second + "]",
            "+I[1, b, UPDATE_BEFORE, 1, " + third + "]",
            "+I[1, c, UPDATE_AFTER, 1, " + third + "]",
            "+I[2, a, DELETE, 1, " + third + "]");
  }

  @Test
  void projectionsFiltersAndRangesDoNotChangeWhatCountsAsAChange() {
    commitThreeTimes();
    String net =
        "`t$changes` /*+ OPTIONS('start-snapshot-id'='"
            + first
            + "', 'end-tag'='main', 'net-changes'='true') */";
    String timed =
        "`t$changes` /*+ OPTIONS('start-snapshot-timestamp'='2001-01-01',"
            + " 'end-snapshot-timestamp'='"
            + table("t").snapshot(second).timestamp()
            + "') */";
    assertThat(
            query(
                "SELECT 'net', _change_type FROM "
                    + net
                    + " WHERE id = 1 UNION ALL SELECT 'key', _change_type FROM "
                    + net
                    + " WHERE id = 2 UNION ALL SELECT 'val', _change_type FROM "
                    + timed
                    + " WHERE v = 'b' OR _change_ordinal = 2"))
        .containsExactlyInAnyOrder(
            "+I[net, UPDATE_BEFORE]",
            "+I[net, UPDATE_AFTER]",
            "+I[key, DELETE]",
            "+I[val, UPDATE_AFTER]");
    assertThat(tables.explainSql("SELECT * FROM `t$changes` WHERE id = 1 AND v = 'b'"))
        .contains("filter=[=(id, 1)]");
    assertThat(
            query(
                "SELECT id, v FROM t /*+ OPTIONS('streaming'='true', 'start-snapshot-id'='"
                    + first
                    + "', 'end-tag'='main', 'net-changes'='true') */"))
        .containsExactlyInAnyOrder("-U[1, a]", "+U[1, c]", "-D[2, a]");
  }

  @Test
  void optionsWithoutAnEffectAreRefused() {
    commitThreeTimes();
    assertRefused("SELECT * FROM `t$snapshots` /*+ OPTIONS('tag'='x') */")
        .contains("default.t", "'tag' is not an option of the $snapshots table");
    assertRefused("SELECT * FROM `t$changes` /*+ OPTIONS('streaming'='true') */")
        .contains("read the table itself");
    assertRefused(
            "SELECT * FROM `t$changes` /*+ OPTIONS('start-snapshot-id'='"
                + third
                + "', 'end-snapshot-id'='"
                + first
                + "') */")
        .contains("Swap the two");
    assertRefused("SELECT * FROM t /*+ OPTIONS('net-changes'='true') */").contains("$changes");
    assertRefused("INSERT INTO `t$refs` SELECT * FROM `t$refs`")
        .contains("is a view of this table");
    assertRefused("SELECT * FROM `nope$files`").contains("not found");
  }
}
