package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.table.Snapshot;
import dev.thaw.testing.Replay;
import java.time.Duration;
import java.util.List;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;

/** {@code 'write.upsert.deletes'='position'} under SQL statements, and under a running sink. */
class PositionDeletesTest extends SqlTestBase {
  private static final String COLUMNS = "(id INT PRIMARY KEY NOT ENFORCED, region STRING)";

  private JobClient job;

  @Test
  void statementsLeaveNoEqualityDelete() {
    batchSession();
    run(
        "CREATE TABLE t "
            + COLUMNS
            + " PARTITIONED BY (region) WITH ('write.upsert.deletes'='position',"
            + " 'write.update.mode'='merge-on-read', 'write.delete.mode'='merge-on-read',"
            + " 'write.merge.mode'='merge-on-read')");
    commit("t", writer -> List.of(1, 2, 3, 4, 5).forEach(id -> writer.insert(Row.of(id, "a"))));

    run(
        "UPDATE t SET region = 'b' WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "CALL sys.merge_into('MERGE INTO `default`.t USING (VALUES 3, 6) AS s (id) ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET region = ''c'' WHEN NOT MATCHED THEN INSERT VALUES"
            + " (s.id, ''c'')')",
        // The key's old row is in a partition that stays.
        "INSERT OVERWRITE t PARTITION (region = 'b') VALUES (4)");

    assertThat(judged("t"))
        .containsExactlyInAnyOrder(Row.of(3, "c"), Row.of(4, "b"), Row.of(5, "a"), Row.of(6, "c"));
    assertThat(table("t").snapshots())
        .hasSize(5)
        .noneMatch(PositionDeletesTest::hasEqualityDeletes);
  }

  @Test
  void aRunningSinkGoesOnThroughASwitchEachWay() {
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    run(
        "CREATE TABLE source " + COLUMNS + " WITH ('monitor-interval'='50 ms')",
        "CREATE TABLE t " + COLUMNS + " PARTITIONED BY (region) WITH ('format-version'='3')");
    commit("source", writer -> writer.insert(Row.of(1, "a")).insert(Row.of(2, "a")));
    job =
        tables
            .executeSql("INSERT INTO t SELECT * FROM source /*+ OPTIONS('streaming'='true') */")
            .getJobClient()
            .orElseThrow();
    move("a");
    assertThat(hasEqualityDeletes(move("b"))).isTrue();

    run("ALTER TABLE t SET ('write.upsert.deletes'='position')");
    assertThat(List.of(head(), move("c"), move("a")))
        .noneMatch(PositionDeletesTest::hasEqualityDeletes);

    run("ALTER TABLE t SET ('write.upsert.deletes'='equality')");
    move("b");
    Jobs.cancel(job);
  }

  /** Moves a key to another partition of the source, and waits until the sink has followed. */
  private Snapshot move(String region) {
    commit("source", writer -> writer.insert(Row.of(1, region)));
    List<Row> expected = List.of(Row.of(1, region), Row.of(2, "a"));
    Await.until(
        job,
        "the key is in " + region,
        () -> Replay.counts(judged("t")).equals(Replay.counts(expected)));
    return head();
  }

  private Snapshot head() {
    return table("t").currentSnapshot().orElseThrow();
  }

  private static boolean hasEqualityDeletes(Snapshot snapshot) {
    return !snapshot.summary().get("total-equality-deletes").equals("0");
  }
}
