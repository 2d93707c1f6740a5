package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reads of past snapshots, and the schema that they have. */
class TimeTravelTest extends SqlTestBase {
  private long first;
  private long second;

  @BeforeEach
  void commitUnderTwoSchemas() {
    batchSession();
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a STRING, gone STRING) WITH"
            + " ('streaming'='true')");
    first = commit("t", writer -> writer.insert(Row.of(1, "old", "g")));
    run("CALL sys.create_tag('t', 'v$1')", "CALL sys.create_branch('t', 'b')");
    table("t")
        .alter()
        .dropColumn("gone")
        .renameColumn("a", "renamed")
        .widenColumn("id", Types.LONG)
        .commit();
    second = commit("t", writer -> writer.insert(Row.of(1L, "new")));
  }

  private String local(long snapshotId) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS")
        .format(table("t").snapshot(snapshotId).timestamp().atZone(ZoneId.of("Asia/Tokyo")));
  }

  private List<String> columns(String from) {
    return tables.sqlQuery("SELECT * FROM " + from).getResolvedSchema().getColumnNames();
  }

  @Test
  void aNameOrATimeBringsTheSnapshotsColumns() {
    List<String> versions =
        List.of(
            "`t$snapshot_id_" + first + "`",
            "`t$tag_v$1`",
            "`t$ref_v$1`",
            "`t$at_timestamp_" + table("t").snapshot(first).timestamp().toEpochMilli() + "`",
            "t FOR SYSTEM_TIME AS OF TIMESTAMP '" + local(first) + "'");
    versions.forEach(version -> assertThat(columns(version)).containsExactly("id", "a", "gone"));
    assertThat(
            query(
                versions.stream()
                    .map(version -> "SELECT * FROM " + version + " WHERE a = 'old'")
                    .collect(Collectors.joining(" UNION ALL "))))
        .hasSize(5)
        .containsOnly("+I[1, old, g]");
    org.apache.iceberg.Table judge = Judge.load(table("t"));
    org.apache.iceberg.Schema past = SnapshotUtil.schemaFor(judge, "v$1");
    assertThat(
            Judge.rows(
                past,
                org.apache.iceberg.data.IcebergGenerics.read(judge)
                    .useSnapshot(first)
                    .project(past)
                    .build()))
        .containsExactly(Row.of(1, "old", "g"));
    assertThat(past.columns()).extracting(NestedField::name).containsExactly("id", "a", "gone");

    run("ALTER TABLE t RESET ('streaming')");
    assertThat(columns("`t$ref_b`")).containsExactly("id", "renamed");
    assertThat(SnapshotUtil.schemaFor(judge, "b").columns())
        .extracting(NestedField::name)
        .containsExactly("id", "renamed");
  }

  @Test
  void twoTimesOfOneTableStayApart() {
    run("ALTER TABLE t RESET ('streaming')");
    long third = commit("t", writer -> writer.insert(Row.of(1L, "newer")));
    commit("t", writer -> writer.insert(Row.of(1L, "newest")));
    String at = "t FOR SYSTEM_TIME AS OF TIMESTAMP '";
    assertThat(
            query(
                "SELECT renamed FROM "
                    + at
                    + local(second)
                    + "' UNION ALL SELECT renamed FROM "
                    + at
                    + local(third)
                    + "' UNION ALL SELECT renamed FROM t UNION ALL SELECT CAST(id AS STRING) ||"
                    + " renamed FROM "
                    + at
                    + local(third)
                    + "' UNION ALL SELECT gone FROM "
                    + at
                    + local(first)
                    + "'"))
        .containsExactlyInAnyOrder("+I[new]", "+I[newer]", "+I[newest]", "+I[1newer]", "+I[g]");
  }

  @Test
  void aHintReadsTodaysColumnsByIdUnlessANameMeantAnotherColumn() {
    String hinted = "SELECT * FROM t /*+ OPTIONS('as-of-timestamp'='" + local(first) + "') */";
    assertThat(query(hinted + " WHERE renamed = 'old'")).containsExactly("+I[1, old]");

    run("ALTER TABLE t ADD gone STRING");
    assertRefused(hinted).contains("'gone' named another column", "t$snapshot_id_");
    run("ALTER TABLE t RENAME renamed TO a");
    assertThat(query(hinted)).containsExactly("+I[1, old, g]");
  }

  @Test
  void aTableWithAWatermarkAndComputedColumnsIsComparedWithItsPast() {
    session(dev.thaw.flink.testing.SharedCluster.configuration());
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
    run(
        "CREATE TABLE w (id INT PRIMARY KEY NOT ENFORCED, twice AS id * 2, n INT, ts TIMESTAMP(3),"
            + " WATERMARK FOR ts AS ts)");
    LocalDateTime time = LocalDateTime.parse("2024-01-01T00:00");
    commit("w", writer -> writer.insert(Row.of(1, 10, time)));
    String then =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS")
            .format(
                table("w")
                    .currentSnapshot()
                    .orElseThrow()
                    .timestamp()
                    .atZone(ZoneId.of("Asia/Tokyo")));
    commit("w", writer -> writer.insert(Row.of(1, 20, time)));
    String past = "w FOR SYSTEM_TIME AS OF TIMESTAMP '" + then + "'";

    assertThat(query("SELECT * FROM " + past)).containsExactly("+I[1, 2, 10, 2024-01-01T00:00]");
    assertThat(
            query(
                "SELECT a.n, b.n, a.twice FROM w a JOIN (SELECT * FROM "
                    + past
                    + ") AS b ON a.id = b.id"))
        .containsExactly("+I[20, 10, 2]");
    run("CREATE TEMPORARY VIEW v AS SELECT n FROM " + past);
    assertThat(query("SELECT * FROM v")).containsExactly("+I[10]");
  }

  @Test
  void aDeclaredTableMayHaveTheSnapshotsColumns() {
    run(
        "CREATE TEMPORARY TABLE past (gone STRING, a STRING) WITH ('connector'='thaw', 'location'='"
            + table("t").location()
            + "', 'tag'='v$1', 'streaming'='false')");
    assertThat(query("SELECT * FROM past")).containsExactly("+I[g, old]");
  }

  @Test
  void aBranchIsWrittenByItsName() {
    run("ALTER TABLE t RESET ('streaming')", "INSERT INTO `t$branch_b` VALUES (2, 'side')");
    assertThat(query("SELECT * FROM `t$branch_b`"))
        .containsExactlyInAnyOrder("+I[1, old]", "+I[2, side]");

    run("UPDATE `t$branch_b` SET renamed = renamed || '!'", "DELETE FROM `t$ref_b` WHERE id = 2");
    assertThat(Judge.rows(table("t"), table("t").snapshot("b").id()))
        .containsExactly(Row.of(1L, "old!"));
    run("TRUNCATE TABLE `t$branch_b`");
    assertThat(Judge.rows(table("t"), table("t").snapshot("b").id())).isEmpty();
    assertThat(judged("t")).containsExactly(Row.of(1L, "new"));
  }

  @Test
  void mistakesAreExplained() {
    String oldest =
        "oldest time available is "
            + DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                table("t").snapshot(first).timestamp().atZone(ZoneId.of("Asia/Tokyo")));
    assertRefused("SELECT gone FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2001-02-03 04:05:06'")
        .contains("2001-02-03T04:05:06+09:00", oldest);
    assertRefused("SELECT * FROM t /*+ OPTIONS('as-of-timestamp'='2001-02-03 04:05:06Z') */")
        .contains("2001-02-03T04:05:06Z");
    assertRefused("CALL sys.rollback_to_timestamp('t', TIMESTAMP '2001-02-03 04:05:06')")
        .contains("2001-02-03T04:05:06+09:00", oldest);
    assertRefused("SELECT * FROM `t$files` FOR SYSTEM_TIME AS OF TIMESTAMP '2001-02-03 04:05:06'")
        .contains("2001-02-03T04:05:06+09:00", oldest);
    assertRefused("SELECT * FROM t /*+ OPTIONS('as-of-timestamp'='2001-02-30') */")
        .contains("'as-of-timestamp'", "'2001-02-30'");
    assertRefused("SELECT * FROM `t$tag_nope`").contains("no tag or branch 'nope'");
    assertRefused("SELECT * FROM `t$snapshot_id_x`").contains("'snapshot-id'", "'x'");
    assertRefused("SELECT * FROM `t$tag_v$1` /*+ OPTIONS('tag'='b') */")
        .contains("a hint gives another");
    for (String statement :
        List.of(
            "INSERT INTO `t$tag_v$1` VALUES (1, 'a', 'b')",
            "DELETE FROM `t$tag_v$1`",
            "UPDATE `t$snapshot_id_" + first + "` SET a = 'x'",
            "TRUNCATE TABLE `t$tag_v$1`",
            "TRUNCATE TABLE `t$changes`",
            "ALTER TABLE `t$branch_b` RENAME TO other",
            "DROP TABLE `t$branch_b`",
            "DROP TABLE IF EXISTS `t$files`",
            "ALTER TABLE `t$branch_b` ADD c INT",
            "CREATE TABLE `t$refs` (n INT)")) {
      assertRefused(statement).contains("is a view of this table");
    }
    assertThat(judged("t")).hasSize(1);
  }
}
