package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Backfills in stock Flink SQL, in a session whose days are not those of UTC. */
class OverwriteFilterTest extends SqlTestBase {
  private static final String THE_DAY = "CAST(ts AS DATE) = DATE '2026-03-29'";
  private static final String NEW_ROW = " VALUES (9, TIMESTAMP '2026-03-29 00:30:00')";

  @BeforeEach
  void inBerlin() {
    batchSession();
    run("CREATE TABLE t (id INT, ts TIMESTAMP_LTZ(6)) WITH ('partitioning'='days(ts)')");
    useZone("Europe/Berlin");
    commit(
        "t",
        writer ->
            writer
                .insert(Row.of(1, Instant.parse("2026-03-28T22:59:59.999999Z")))
                .insert(Row.of(2, Instant.parse("2026-03-28T23:00:00Z")))
                .insert(Row.of(3, Instant.parse("2026-03-29T21:59:59.999999Z")))
                .insert(Row.of(4, Instant.parse("2026-03-29T22:00:00Z")))
                .insert(Row.of(5, null)));
  }

  private void useZone(String zone) {
    tables.getConfig().setLocalTimeZone(ZoneId.of(zone));
  }

  private static String hint(String filter, String... more) {
    return " /*+ OPTIONS('overwrite-filter'='"
        + filter.replace("'", "''")
        + "'"
        + String.join("", more)
        + ") */";
  }

  private List<Integer> ids(String table) {
    return judged(table).stream().map(row -> (Integer) row.get(0)).sorted().toList();
  }

  @Test
  void aFilterReplacesOneLocalDayOfTwentyThreeHours() {
    run("INSERT OVERWRITE t" + hint(THE_DAY, ", 'wap.id'='w'") + NEW_ROW);
    commit("t", writer -> writer.insert(Row.of(6, Instant.parse("2026-03-29T23:00:00Z"))));
    table("t").refs().publish("w");
    assertThat(ids("t")).containsExactly(1, 4, 5, 6, 9);

    assertRefused(
            "INSERT OVERWRITE t"
                + hint(THE_DAY)
                + NEW_ROW
                + ", (8, TIMESTAMP '2026-03-30 00:00:00')")
        .contains("default.t", "(ts=2026-03-29T22:00:00Z)", "does not match");
    run(
        "ALTER TABLE t SET ('overwrite-mode'='static')",
        "INSERT OVERWRITE `t$branch_b`" + hint(THE_DAY) + " SELECT * FROM t WHERE id < 0");
    assertThat(ids("t")).containsExactly(1, 4, 5, 6, 9);
    assertThat(Judge.rows(table("t"), table("t").snapshot("b").id()))
        .map(row -> row.get(0))
        .containsExactlyInAnyOrder(1, 4, 5, 6);
  }

  @Test
  void partitionsThatAreNotTheSessionsAreNotOverwritten() {
    List<Path> before = Warehouse.files(folder);
    assertRefused("INSERT OVERWRITE t" + NEW_ROW)
        .contains(
            "default.t",
            "Europe/Berlin",
            "OPTIONS('overwrite-filter'='CAST(`ts` AS DATE) = DATE ''");
    useZone("Europe/London");
    assertRefused("INSERT OVERWRITE t" + NEW_ROW).contains("neighbouring days");
    // Until 1972 it was behind UTC.
    useZone("Africa/Monrovia");
    assertRefused("INSERT OVERWRITE t VALUES (9, TIMESTAMP '1971-06-01 12:00:00')")
        .contains("DATE ''1971-");
    assertThat(Warehouse.files(folder)).isEqualTo(before);

    run(
        "CREATE TABLE h (id INT, ts TIMESTAMP_LTZ(6)) WITH ('partitioning'='hours(ts)')",
        "CREATE TABLE m (id INT, ts TIMESTAMP_LTZ(6)) WITH ('partitioning'='months(ts)')",
        "CREATE TABLE local_days (id INT, ts TIMESTAMP(6)) WITH ('partitioning'='days(ts)')");
    useZone("Asia/Kolkata");
    assertRefused("INSERT OVERWRITE h" + NEW_ROW)
        .contains("neighbouring hours", "`ts` >= TIMESTAMP ''");
    assertRefused("INSERT OVERWRITE m" + NEW_ROW).contains("neighbouring months", "-01 00:00:00''");
    useZone("Europe/Berlin");
    finish(
        tables
            .createStatementSet()
            .addInsertSql("INSERT OVERWRITE h" + NEW_ROW)
            .addInsertSql("INSERT OVERWRITE local_days" + NEW_ROW)
            .execute());
    useZone("UTC");
    run("INSERT OVERWRITE t" + NEW_ROW);
    assertThat(ids("t")).containsExactly(1, 2, 5, 9);
    assertThat(ids("h")).containsExactly(9);
    assertThat(ids("local_days")).containsExactly(9);
  }

  @Test
  void aPartitionClauseMeansAllOfItsBuckets() {
    run("CREATE TABLE b (id INT, r STRING) WITH ('partitioning'='r, bucket(4, id)')");
    run(
        "CREATE TEMPORARY TABLE declared (id INT, r STRING) PARTITIONED BY (r) WITH"
            + " ('connector'='thaw', 'location'='"
            + table("b").location()
            + "')");
    commit(
        "b",
        writer ->
            IntStream.range(0, 9).forEach(id -> writer.insert(Row.of(id, id == 0 ? "us" : "eu"))));
    assertRefused("INSERT OVERWRITE declared" + hint("id = 9") + " PARTITION (r='eu') VALUES (9)")
        .contains("PARTITION clause");
    run("INSERT OVERWRITE declared PARTITION (r='eu') VALUES (9)");
    assertThat(ids("b")).containsExactly(0, 9);
  }

  @Test
  void aFilterIsRefusedWhereItWouldBeIgnoredOrMisread() {
    assertRefused("INSERT INTO t" + hint(THE_DAY) + NEW_ROW).contains("only to INSERT OVERWRITE");
    assertRefused("DELETE FROM t" + hint(THE_DAY)).contains("'overwrite-filter'");
    assertRefused("INSERT OVERWRITE t SELECT * FROM t" + hint(THE_DAY))
        .contains("a table that is read");
    assertRefused("INSERT OVERWRITE t SELECT * FROM t /*+ OPTIONS('overwrite-mode'='static') */")
        .contains("a table that is read");
    assertRefused("INSERT OVERWRITE t" + hint(THE_DAY, ", 'overwrite-mode'='static'") + NEW_ROW)
        .contains("Leave one of them out");
    for (String filter :
        List.of(
            "", "MOD(id, 2) = 0", "CAST(id AS DATE) = '2026-03-29'", "ts > CURRENT_TIMESTAMP")) {
      assertRefused("INSERT OVERWRITE t" + hint(filter) + NEW_ROW)
          .containsAnyOf("Cannot read the condition", "non-empty");
    }

    assertRefused("ALTER TABLE t SET ('overwrite-filter'='id = 1')")
        .contains("cannot be a property");
    assertRefused("CREATE TABLE u (id INT) WITH ('overwrite-filter'='id = 1')")
        .contains("cannot be a property");
    Judge.load(table("t")).updateProperties().set("overwrite-filter", "id > 0").commit();
    assertRefused("INSERT OVERWRITE t" + NEW_ROW).contains("cannot be a property");
    run("ALTER TABLE t RESET ('overwrite-filter')");
    assertThat(table("t").snapshots()).hasSize(1);
  }
}
