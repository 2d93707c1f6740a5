package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.RecordedMetrics;
import dev.thaw.internal.TableAccess;
import dev.thaw.row.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Streams that start after the table's first rows, into queries with and without state. */
@Tag("planner")
class MidHistoryTest extends SqlTestBase {
  private static final String CONSUMER = stream("t", "'consumer-id'='c'");

  private long first;

  @BeforeEach
  void createTables() {
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING NOT NULL)",
        "CREATE TABLE counts (v STRING PRIMARY KEY NOT ENFORCED, n BIGINT)");
    first =
        commit(
            "t", rows -> rows.insert(Row.of(1, "a")).insert(Row.of(2, "a")).insert(Row.of(3, "b")));
  }

  @Test
  void queriesWithStateGetTheRowsOfEveryKindOfStartFirst() {
    long second = change();
    long time =
        TableAccess.handle(table("t")).metadata().history().snapshot(second).timestampMillis();
    run("CALL sys.create_tag(`table` => 't', tag => 'first', snapshot_id => " + first + ")");
    String byId = stream("t", "'start-snapshot-id'='" + first + "'");
    String byTag = stream("t", "'start-tag'='first', 'changelog-mode'='upsert'");
    String byTime = stream("t", "'start-snapshot-timestamp'='" + time + "'");
    String latest = stream("t", "'starting-strategy'='INCREMENTAL_FROM_LATEST_SNAPSHOT'");
    String after = stream("t", "'starting-strategy'='INCREMENTAL_FROM_LATEST_SNAPSHOT_EXCLUSIVE'");
    String net = stream("t", "'start-tag'='first', 'net-changes'='true'");

    assertThat(
            result(
                String.join(
                    " UNION ALL ",
                    "SELECT 'group ' || v, COUNT(*) FROM " + byId + " GROUP BY v",
                    "SELECT 'count', COUNT(*) FROM " + byTag,
                    "SELECT 'join', x.id FROM "
                        + byTime
                        + " x JOIN "
                        + latest
                        + " y ON x.id = y.id + 1",
                    "SELECT 'rank', id FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY id) r FROM "
                        + after
                        + ") WHERE r <= 1",
                    "SELECT DISTINCT 'distinct ' || v, 0 FROM " + net)))
        .containsExactlyInAnyOrder(
            "+I[group a, 3]", "+I[count, 3]", "+I[join, 2]", "+I[rank, 1]", "+I[distinct a, 0]");
  }

  @Test
  void aQueryWithoutStateGetsOnlyTheChanges() {
    change();
    String changes = stream("t", "'start-snapshot-id'='" + first + "', 'scan.parallelism'='3'");
    run("CREATE TABLE copied (id INT PRIMARY KEY NOT ENFORCED, v STRING)");
    commit("copied", rows -> rows.insert(Row.of(30, "b")));

    assertThat(query("SELECT id, UPPER(v) FROM " + changes + " WHERE id > 0"))
        .containsExactlyInAnyOrder("-D[3, B]", "+I[4, A]");
    // The key is computed, so a keyed operator stands before the sink.
    tables.getConfig().set("table.exec.sink.require-on-conflict", "false");
    run("INSERT INTO copied SELECT id * 10, v FROM " + changes);
    assertThat(judged("copied")).containsExactly(Row.of(40, "a"));
  }

  @Test
  void flinksNormalizerAndMaterializerPassOnTheDeleteOfAnEarlierRow() throws Exception {
    change();
    String changes = stream("t", "'start-snapshot-id'='" + first + "'");
    Schema keyedByText =
        Schema.newBuilder().column("k", DataTypes.STRING().notNull()).primaryKey("k").build();

    tables.getConfig().set("table.exec.sink.require-on-conflict", "false");
    // The key is computed, so Flink cannot pass the changes on as they are.
    List<org.apache.flink.types.Row> upserts =
        tables
            .toChangelogStream(
                tables.sqlQuery("SELECT CAST(id * 10 AS STRING) AS k FROM " + changes),
                keyedByText,
                ChangelogMode.upsert())
            .executeAndCollect(100);
    assertThat(upserts).map(Object::toString).contains("-D[30]", "+I[40]");

    tables.getConfig().set("table.exec.source.cdc-events-duplicate", "true");
    assertThat(query("SELECT * FROM " + changes)).contains("-D[3, b]", "+I[4, a]");
  }

  @Test
  void aRowThatAnUpdateTakesOutOfTheNormalizersFilterIsDeleted() {
    tables.getConfig().set("table.exec.source.cdc-events-duplicate", "true");
    String copy = "INSERT INTO %s SELECT * FROM %s WHERE v < 'x'";
    run("CREATE TABLE resumed LIKE t", "CREATE TABLE started LIKE t");
    run(copy.formatted("resumed", CONSUMER));
    commit("started", rows -> rows.insert(Row.of(1, "a")).insert(Row.of(2, "a")));
    commit("t", rows -> rows.insert(Row.of(1, "z")).delete(Row.of(3, "b")));

    run(copy.formatted("resumed", CONSUMER));
    run(copy.formatted("started", stream("t", "'start-snapshot-id'='" + first + "'")));

    assertThat(judged("resumed")).containsExactly(Row.of(2, "a"));
    assertThat(judged("started")).containsExactly(Row.of(2, "a"));
  }

  @Test
  void oneReadCannotServeQueriesWithAndWithoutState() {
    change();
    run(
        "CREATE TABLE copied LIKE t",
        "CREATE TEMPORARY VIEW changes AS SELECT * FROM "
            + stream("t", "'start-snapshot-id'='" + first + "'"));

    assertRefused(
            "EXECUTE STATEMENT SET BEGIN INSERT INTO copied SELECT * FROM changes;"
                + " INSERT INTO counts SELECT v, COUNT(*) FROM changes GROUP BY v; END")
        .contains("Table default.t", "GroupAggregate", "separate jobs");
    assertThat(table("copied").snapshots()).isEmpty();
    assertThat(table("counts").snapshots()).isEmpty();
  }

  @Test
  void aConsumerRebuildsAnAggregateButRefusesWhereOldOutputCouldStay() {
    String counts = "SELECT v, COUNT(*) FROM " + CONSUMER + " GROUP BY v";
    run("INSERT INTO counts " + counts);
    change();

    assertRefused("INSERT INTO counts " + counts + " HAVING COUNT(*) = 1")
        .contains("Table default.t", "Consumer 'c'", "GroupAggregate", "Restore the job");
    assertThat(judged("counts")).containsExactlyInAnyOrder(Row.of("a", 2L), Row.of("b", 1L));

    run("INSERT INTO counts " + counts);
    assertThat(judged("counts")).containsExactly(Row.of("a", 3L));
    assertThat(result(counts + " HAVING COUNT(*) = 3")).containsExactly("+I[a, 3]");
  }

  @Test
  void aTableOfSumsCountsEachRowOnceOrRefuses() {
    run(
        "ALTER TABLE counts SET ('merge-engine'='aggregation',"
            + " 'fields.n.aggregate-function'='sum')");
    String changes = stream("t", "'start-snapshot-id'='" + first + "'");
    String grouped = "INSERT INTO counts SELECT v, COUNT(*) FROM %s GROUP BY v";
    assertRefused("INSERT INTO counts SELECT v, 1 FROM " + changes).contains("never added");
    run(grouped.formatted(CONSUMER));
    change();

    assertRefused(grouped.formatted(CONSUMER)).contains("Consumer 'c'", "Restore the job");
    assertRefused(grouped.formatted(changes)).contains("would add them twice");
    run("INSERT INTO counts SELECT v, 1 FROM " + changes);
    assertThat(judged("counts")).containsExactlyInAnyOrder(Row.of("a", 3L), Row.of("b", 0L));
  }

  @Test
  void anAppendOnlyStreamIsTheRowsAfterItsStart() {
    commit("t", rows -> rows.insert(Row.of(4, "a")));
    String count =
        "SELECT COUNT(*) FROM "
            + stream(
                "t",
                "'append-only'='true', 'consumer-id'='c', 'start-snapshot-id'='" + first + "'");

    assertThat(result(count)).containsExactly("+I[1]");
    assertRefused(count).contains("Consumer 'c'", "Restore the job");
  }

  @Test
  void aCancelledConsumerResumesAtItsSinksLastCommit() {
    run("CREATE TABLE log (id INT, v STRING)");
    String copy =
        "INSERT INTO log SELECT id, UPPER(v) FROM "
            + stream("t", "'append-only'='true', 'consumer-id'='c'");
    tables.getConfig().set("execution.checkpointing.interval", "1000 d");
    JobClient job =
        tables.executeSql(copy.replace("'end-tag'='main',", "")).getJobClient().orElseThrow();
    Await.until(job, "the rows are read", () -> RecordedMetrics.sum(job, "numRecordsSend") == 3);
    String checkpointId = Jobs.checkpoint(job).replaceAll(".*chk-", "");
    Await.until(
        job,
        "the sink and the consumer have committed",
        () -> {
          // Flink 2.3 takes first checkpoints by itself, after which nothing may be unconfirmed.
          String entry = table("t").properties().get("thaw.consumer.c");
          return judged("log").size() == 3
              && (entry.contains("\"" + checkpointId + "\":") || !entry.contains("unconfirmed"));
        });
    Jobs.cancel(job);

    commit("t", rows -> rows.insert(Row.of(4, "c")));
    tables.getConfig().set("execution.checkpointing.interval", "100 ms");
    run(copy);

    assertThat(judged("log"))
        .containsExactlyInAnyOrder(Row.of(1, "A"), Row.of(2, "A"), Row.of(3, "B"), Row.of(4, "C"));
  }

  private long change() {
    return commit("t", rows -> rows.delete(Row.of(3, "b")).insert(Row.of(4, "a")));
  }

  private static String stream(String table, String options) {
    return table
        + " /*+ OPTIONS('streaming'='true', 'monitor-interval'='50 ms', 'end-tag'='main', "
        + options
        + ") */";
  }

  /**
   * The rows that are left, in whatever order the changes came. After a UNION ALL, Flink deals the
   * changes of a count or a rank out to several subtasks, so a retraction can overtake its row.
   */
  private List<String> result(String sql) {
    List<String> rows = new ArrayList<>();
    List<String> retracted = new ArrayList<>();
    for (org.apache.flink.types.Row change : collect(sql)) {
      boolean adds = change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER;
      change.setKind(RowKind.INSERT);
      (adds ? rows : retracted).add(change.toString());
    }
    retracted.forEach(row -> assertThat(rows.remove(row)).as("%s was given", row).isTrue());
    return rows;
  }
}
