package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Judge;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A job runs again from the start under its id, as after a failover of the JobManager. Its commit
 * and the snapshot that it read have both expired by then.
 */
class StatementRerunTest extends SqlTestBase {
  private static MiniCluster standby;

  private final List<JobGraph> jobs = new ArrayList<>();

  @BeforeAll
  static void startStandby() {
    standby = SharedCluster.startCluster();
  }

  @AfterAll
  static void stopStandby() throws Exception {
    standby.close();
  }

  @BeforeEach
  void keepJobs() {
    Configuration batch =
        SharedCluster.configuration()
            .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
    env =
        new StreamExecutionEnvironment(batch) {
          @Override
          public JobClient executeAsync(StreamGraph graph) throws Exception {
            JobGraph job = graph.getJobGraph();
            jobs.add(InstantiationUtil.clone(job));
            SharedCluster.cluster().submitJob(job).join();
            return new MiniClusterJobClient(
                job.getJobID(),
                SharedCluster.cluster(),
                getClass().getClassLoader(),
                MiniClusterJobClient.JobFinalizationBehavior.NOTHING);
          }
        };
    tables =
        StreamTableEnvironment.create(
            env, EnvironmentSettings.newInstance().withConfiguration(batch).build());
    run(
        "CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='" + warehouse() + "')",
        "USE CATALOG lake",
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, n INT)");
    commit("t", writer -> writer.insert(Row.of(1, 0)).insert(Row.of(2, 0)));
  }

  private void changeAndExpire() {
    commit(
        "t", writer -> writer.insert(Row.of(1, 100)).insert(Row.of(2, 100)).insert(Row.of(3, 100)));
    Compactions.rewrite(table("t")).commit();
    Judge.load(table("t")).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
  }

  private static JobResult runAgain(JobGraph job) {
    standby.submitJob(job).join();
    return standby.requestJobResult(job.getJobID()).join();
  }

  @Test
  void noStatementAppliesTwiceOrFails() {
    run(
        "INSERT OVERWRITE t VALUES (1, 1), (2, 1)",
        "UPDATE t SET n = n + 1",
        "INSERT INTO t SELECT id, n + 1 FROM t",
        "INSERT OVERWRITE t SELECT id, n + 1 FROM t",
        "DELETE FROM t WHERE MOD(id, 2) = 0");
    assertThat(judged("t")).containsExactly(Row.of(1, 4));
    changeAndExpire();

    assertThat(jobs)
        .hasSize(5)
        .allSatisfy(job -> assertThat(runAgain(job).getSerializedThrowable()).isEmpty());
    assertThat(table("t").snapshots()).hasSize(1);
    assertThat(judged("t"))
        .containsExactlyInAnyOrder(Row.of(1, 100), Row.of(2, 100), Row.of(3, 100));
  }

  @Test
  void aScanThatFeedsAnotherSinkIsNotSkipped() {
    run("CREATE TEMPORARY TABLE other (id INT, n INT) WITH ('connector'='blackhole')");
    finish(
        tables
            .createStatementSet()
            .addInsertSql("INSERT OVERWRITE t SELECT id, n + 1 FROM t")
            .addInsertSql("INSERT INTO other SELECT * FROM t")
            .execute());
    changeAndExpire();

    assertThat(
            runAgain(jobs.get(0))
                .getSerializedThrowable()
                .orElseThrow()
                .getFullStringifiedStackTrace())
        .contains("default.t", "has committed, so do not run it again");
  }
}
