package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.TestClock;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SavepointTest extends SqlTestBase {
  // One table is read twice, and one is written twice.
  private static final String JOB =
      """
      EXECUTE STATEMENT SET BEGIN
        INSERT INTO copied SELECT * FROM t /*+ OPTIONS('streaming'='true') */ WHERE n > 0;
        INSERT INTO copied /*+ OPTIONS('write-format'='avro') */
          SELECT * FROM t /*+ OPTIONS('streaming'='true') */ WHERE n < 0;
      END
      """;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aResubmittedStatementGoesOnFromItsSavepoint(boolean sameSession) {
    session(checkpointing());
    run(
        "CREATE TABLE t (n INT) WITH ('append-only'='true', 'monitor-interval'='50 ms')",
        "CREATE TABLE copied (n INT)");
    commit("t", writer -> writer.insert(Row.of(1)).insert(Row.of(-1)));
    JobClient job = tables.executeSql(JOB).getJobClient().orElseThrow();
    Await.until(job, "both rows are copied", () -> judged("copied").size() >= 2);
    String savepoint = Jobs.stop(job, folder.resolve("savepoints"));
    commit("t", writer -> writer.insert(Row.of(2)).insert(Row.of(-2)));
    if (!sameSession) {
      session(checkpointing());
    }
    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    JobClient resumed = tables.executeSql(JOB).getJobClient().orElseThrow();
    Await.until(
        resumed,
        "the new rows are copied",
        () -> judged("copied").containsAll(List.of(Row.of(2), Row.of(-2))));
    assertThat(judged("copied"))
        .containsExactlyInAnyOrder(Row.of(1), Row.of(-1), Row.of(2), Row.of(-2));
  }

  @Test
  void aSavepointOutlivesMaintenanceUntilItsSnapshotExpires() {
    String copy = "INSERT INTO copied SELECT * FROM t /*+ OPTIONS('streaming'='true') */";
    session(checkpointing());
    run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT)"
            + " WITH ('monitor-interval'='50 ms')",
        "CREATE TABLE copied LIKE t");
    commit("t", writer -> writer.insert(Row.of(1, 1)).insert(Row.of(2, 1)).insert(Row.of(3, 1)));
    JobClient job = tables.executeSql(copy).getJobClient().orElseThrow();
    Await.until(job, "the rows are copied", () -> judged("copied").size() == 3);
    String savepoint = Jobs.stop(job, folder.resolve("savepoints"));

    commit("t", writer -> writer.insert(Row.of(1, 2)).delete(Row.of(2, null)));
    for (String name : List.of("t", "copied")) {
      table(name).compaction().convertEqualityDeletes();
      table(name).cleanup().rewriteManifests();
      table(name).compaction().newRewrite().option("rewrite-all", "true").commit();
    }
    keepOneSnapshot("copied");
    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    JobClient resumed = tables.executeSql(copy).getJobClient().orElseThrow();
    Await.until(resumed, "the changes are copied", () -> judged("copied").size() == 2);
    commit("t", writer -> writer.insert(Row.of(4, 1)));
    Await.until(resumed, "the last row is copied", () -> judged("copied").contains(Row.of(4, 1)));
    savepoint = Jobs.stop(resumed, folder.resolve("savepoints"));
    assertThat(judged("copied")).containsExactlyInAnyOrderElementsOf(judged("t"));
    assertThat(Compactions.files(table("copied"), ContentFile.Content.DATA))
        .as("the rows that maintenance moved are not sent again")
        .extracting(ContentFile::recordCount)
        .containsExactlyInAnyOrder(3L, 1L, 1L);

    long last = table("t").currentSnapshot().orElseThrow().id();
    commit("t", writer -> writer.insert(Row.of(5, 1)));
    keepOneSnapshot("t");
    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    assertThat(Await.failure(tables.executeSql(copy).getJobClient().orElseThrow()))
        .contains("Snapshot " + last + " has expired", "To resync", "'consumer-id'");
  }

  private void keepOneSnapshot(String name) {
    Table table = table(name);
    TestClock.of(table).advance(Duration.ofSeconds(1));
    table.updateProperties(
        Map.of(
            TableProperty.MAX_SNAPSHOTS.key(),
            "1",
            TableProperty.MIN_SNAPSHOT_AGE.key(),
            "0",
            TableProperty.HOURLY_TAGS.key(),
            "false"),
        Set.of());
    table.cleanup().applyRetention();
    assertThat(table.snapshots()).hasSize(1);
  }

  @Test
  @Tag("planner")
  void twoDataStreamsOfOneTableRunInOneJob() throws Exception {
    run("CREATE TABLE t (n INT)");
    commit("t", writer -> writer.insert(Row.of(1)));
    var both =
        tables.toDataStream(tables.from("t")).union(tables.toChangelogStream(tables.from("t")));
    assertThat(both.executeAndCollect(10)).hasSize(2);
  }

  @Test
  @Tag("planner")
  void aCompiledPlanRuns() {
    run(
        "CREATE TABLE t (n INT PRIMARY KEY NOT ENFORCED) WITH ('partitioning'='bucket(2, n)')",
        "CREATE TABLE copied LIKE t");
    commit("t", writer -> writer.insert(Row.of(1)).insert(Row.of(2)));
    // When it restores a plan, Flink asks no catalog for a sink.
    run(
        "CREATE TEMPORARY TABLE c (n INT) WITH ('connector'='thaw', 'location'='"
            + table("copied").location()
            + "')");
    String plan = tables.compilePlanSql("INSERT INTO c SELECT * FROM t WHERE n > 1").asJsonString();
    finish(tables.executePlan(org.apache.flink.table.api.PlanReference.fromJsonString(plan)));
    assertThat(judged("copied")).containsExactly(Row.of(2));
  }

  @Test
  @Tag("planner")
  void aCompiledBatchPlanRunsInAnotherSessionOnTheNewestRows() {
    batchSession();
    run("CREATE TABLE t (n DECIMAL(5, 2))", "CREATE TABLE copied LIKE t");
    String sink =
        "CREATE TEMPORARY TABLE c (n DECIMAL(5, 2)) WITH ('connector'='thaw', 'location'='"
            + table("copied").location()
            + "')";
    run(sink);
    String plan = tables.compilePlanSql("INSERT INTO c SELECT * FROM t").asJsonString();
    batchSession();
    run(sink);
    for (int rows = 1; rows <= 2; rows++) {
      commit("t", writer -> writer.insert(Row.of(new BigDecimal("1.00"))));
      finish(tables.executePlan(org.apache.flink.table.api.PlanReference.fromJsonString(plan)));
    }
    assertThat(judged("copied")).hasSize(1 + 2);
  }

  private Configuration checkpointing() {
    return Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints"));
  }
}
