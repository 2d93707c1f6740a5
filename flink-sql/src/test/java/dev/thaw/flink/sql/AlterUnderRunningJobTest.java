package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import dev.thaw.testing.Replay;
import java.time.Duration;
import java.util.List;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One job follows {@code source} and upserts into {@code target}, while either is altered. */
class AlterUnderRunningJobTest extends SqlTestBase {
  private JobClient job;

  @BeforeEach
  void startCopying() {
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    run(
        "CREATE TABLE source (id INT PRIMARY KEY NOT ENFORCED, n INT, v STRING, unread INT) WITH"
            + " ('monitor-interval'='50 ms')",
        "CREATE TABLE target (id INT PRIMARY KEY NOT ENFORCED, n INT, v STRING) WITH"
            + " ('partitioning'='bucket(2, id)')");
    commit("source", writer -> writer.insert(Row.of(1, 10, "a", 0)).insert(Row.of(2, 20, "b", 0)));
    job =
        tables
            .executeSql(
                "INSERT INTO target SELECT id, n, v FROM source /*+ OPTIONS('streaming'='true') */")
            .getJobClient()
            .orElseThrow();
    Await.until(job, "the first rows are copied", () -> judged("target").size() == 2);
  }

  @Test
  void bothEndsSurviveCompatibleChangesAndTheSourceStopsAtAWiderType() {
    run(
        "ALTER TABLE source ADD extra INT FIRST",
        "ALTER TABLE source RENAME n TO renamed",
        "ALTER TABLE source DROP unread",
        "ALTER TABLE source SET ('partitioning'='v')",
        "ALTER TABLE target MODIFY (id BIGINT, n BIGINT FIRST)",
        "ALTER TABLE target DROP v",
        "ALTER TABLE target ADD v INT",
        "ALTER TABLE target SET ('partitioning'='n')");
    commit("target", writer -> writer.insert(Row.of(99L, 3L, 7)));
    commit(
        "source",
        writer ->
            writer
                .insert(Row.of(5, 1, 11, "c"))
                .insert(Row.of(5, 3, 30, "c"))
                .delete(Row.of(null, 2, null, null)));
    Await.until(
        job,
        "the changes are copied",
        () ->
            Replay.counts(judged("target"))
                .equals(Replay.counts(List.of(Row.of(11L, 1L, null), Row.of(30L, 3L, 7)))));

    run("ALTER TABLE source MODIFY renamed BIGINT");
    commit("source", writer -> writer.insert(Row.of(5, 1, 1L << 40, "c")));
    assertThat(Await.failure(job))
        .contains("default.source", "'n' changed its type from int to long");
    assertThat(judged("target")).contains(Row.of(11L, 1L, null));
  }

  @Test
  void theSinkStopsWhenTheKeyChanges() {
    run("ALTER TABLE target DROP PRIMARY KEY");
    commit("source", writer -> writer.insert(Row.of(1, 11, "c", 0)));
    assertThat(Await.failure(job)).contains("default.target", "primary key changed");
    assertThat(judged("target")).containsExactlyInAnyOrder(Row.of(1, 10, "a"), Row.of(2, 20, "b"));
  }
}
