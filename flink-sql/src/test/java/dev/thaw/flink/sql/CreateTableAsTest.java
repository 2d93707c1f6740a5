package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectPath;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code CREATE TABLE … AS} and {@code REPLACE TABLE}, with Flink's default settings. */
@Tag("planner")
class CreateTableAsTest extends SqlTestBase {
  private static final String FOLLOW =
      " (PRIMARY KEY (id) NOT ENFORCED) AS SELECT * FROM s /*+ OPTIONS('streaming'='true',"
          + " 'monitor-interval'='50 ms') */";

  @BeforeEach
  void createTheSource() {
    run("CREATE TABLE s (id INT PRIMARY KEY NOT ENFORCED, v STRING)");
    commit("s", writer -> writer.insert(Row.of(1, "a")));
  }

  @Test
  void ifNotExistsAddsNothingToATableThatExists() {
    String create =
        "CREATE TABLE IF NOT EXISTS t (PRIMARY KEY (id) NOT ENFORCED) DISTRIBUTED BY (id) INTO 2"
            + " BUCKETS PARTITIONED BY (v) AS SELECT id, v, CAST(7 AS TINYINT) AS n, 'x' AS c,"
            + " TIMESTAMP '2024-01-01 00:00:00' AS ts FROM s";
    assertThat(tables.explainSql(create)).contains("Sink");
    assertThat(tables.listTables()).containsExactly("s");
    run(create);
    assertThat(judged("t"))
        .containsExactly(Row.of(1, "a", 7, "x", LocalDateTime.of(2024, 1, 1, 0, 0)));
    assertThat(showCreate("t")).contains("v, bucket(2, id)");

    // The query has other columns, and would never end.
    run("CREATE TABLE IF NOT EXISTS t" + FOLLOW);
    assertRefused("CREATE TABLE t AS SELECT * FROM s").contains("default.t", "already exists");
    assertThat(table("t").snapshots()).hasSize(1);
  }

  @Test
  void aStatementThatFailsAtAnyStageLeavesNoTable() {
    Map.of(
            "t AS SELECT v, COUNT(*) AS n FROM s GROUP BY v",
            "takes inserts only",
            "t WITH ('stremaing'='true') AS SELECT * FROM s",
            "'streaming'",
            "t" + FOLLOW,
            "nothing would ever be committed",
            "t AS SELECT CAST(v AS INT) AS n FROM s",
            "NumberFormatException",
            "t (n DECIMAL(2, 0)) AS SELECT id * 1000 AS n FROM s",
            "cannot hold 1000",
            "nowhere.t AS SELECT * FROM s",
            "does not exist")
        .forEach(
            (statement, cause) -> {
              assertThatThrownBy(() -> run("CREATE TABLE " + statement))
                  .hasStackTraceContaining(cause);
              assertThat(warehouse().resolve("default/t")).as(statement).doesNotExist();
            });

    // Flink tells nobody that it has given up on this job.
    tables.getConfig().set(DeploymentOptions.TARGET, "no-such-executor");
    assertRefused("CREATE TABLE t AS SELECT * FROM s").contains("ExecutorFactory");
    assertThat(tables.listTables()).containsExactly("s");
  }

  @Test
  void aCancelledStatementDropsOnlyItsOwnEmptyTable() {
    session(Jobs.withCheckpointsEvery(Duration.ofHours(1), folder.resolve("checkpoints")));
    // The sources emit nothing, so an early checkpoint cannot commit a row.
    run("CREATE TABLE idle LIKE s");
    List<JobClient> jobs =
        Stream.of("own", "written", "remade")
            .map(name -> start("CREATE TABLE " + name + FOLLOW.replace("FROM s", "FROM idle")))
            .toList();
    assertThat(tables.listTables()).contains("own", "written", "remade");
    commit("written", writer -> writer.insert(Row.of(2, "another writer's")));
    run("DROP TABLE remade", "CREATE TABLE remade (n INT)");

    jobs.forEach(CreateTableAsTest::cancel);
    assertThat(tables.listTables()).containsExactly("idle", "remade", "s", "written");
    assertThat(judged("written")).hasSize(1);
  }

  @Test
  void aBoundedQueryThatEndsEarlyLeavesNoTableThoughItHasCommittedRows() {
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    run(
        "CREATE TEMPORARY TABLE slow (n INT) WITH ('connector'='datagen', 'rows-per-second'='10',"
            + " 'number-of-rows'='1000000')");
    JobClient own = start("CREATE TABLE own AS SELECT * FROM slow");
    JobClient shared = start("CREATE TABLE shared AS SELECT * FROM slow");
    Await.until(own, "rows are committed", () -> !judged("own").isEmpty());
    commit("shared", writer -> writer.insert(Row.of(1)));
    cancel(own);
    cancel(shared);
    assertThat(tables.listTables()).containsExactly("s", "shared", "slow");
  }

  @Test
  void aStreamKeepsWhatItHasCommittedAndResumesFromItsSavepoint() {
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    String create = "CREATE TABLE IF NOT EXISTS t" + FOLLOW;
    JobClient job = start(create);
    Await.until(job, "the row is copied", () -> judged("t").size() == 1);
    String savepoint = Jobs.stop(job, folder.resolve("savepoints"));

    commit("s", writer -> writer.insert(Row.of(2, "b")));
    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    JobClient resumed = start(create);
    Await.until(resumed, "the next row is copied", () -> judged("t").contains(Row.of(2, "b")));
    cancel(resumed);
    assertThat(judged("t")).containsExactlyInAnyOrder(Row.of(1, "a"), Row.of(2, "b"));

    tables.getConfig().set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
    assertRefused(create).contains("may be another job's");
  }

  @Test
  void noStatementButADropLosesATable() throws Exception {
    for (boolean staged : List.of(true, false)) {
      tables.getConfig().set(TableConfigOptions.TABLE_RTAS_CTAS_ATOMICITY_ENABLED, staged);
      for (String verb : List.of("REPLACE", "CREATE OR REPLACE")) {
        assertRefused(verb + " TABLE s AS SELECT * FROM s")
            .contains("default.s", "REPLACE TABLE is not supported");
      }
    }
    for (String start : List.of("TABLE IF NOT EXISTS s", "TABLE t", "OR REPLACE TABLE t")) {
      assertRefused("CREATE " + start + " AS SELECT * FROM s").contains("atomicity-enabled' off");
    }
    assertThat(judged("s")).containsExactly(Row.of(1, "a"));

    run("CREATE TABLE a LIKE s", "CREATE TABLE b LIKE s", "DROP TABLE s");
    tables.dropTable("a");
    tables.getCatalog("lake").orElseThrow().dropTable(new ObjectPath("default", "b"), false);
    assertThat(tables.listTables()).isEmpty();
  }

  @Test
  void inAnotherCatalogItAddsNoRowsToATableThatExists() {
    String rest = declaring("t") + "SELECT 1 AS n";
    sessionWithoutThawCatalog();
    run("CREATE TABLE IF NOT EXISTS d" + rest, "CREATE TABLE IF NOT EXISTS d" + rest);
    assertRefused("CREATE OR REPLACE TABLE d" + rest).contains("REPLACE TABLE is not supported");
    run("CREATE TABLE IF NOT EXISTS d" + declaring("other") + "SELECT 2 AS n");
    assertRefused("CREATE TABLE d" + declaring("other") + "SELECT 2 AS n")
        .contains("already exists");
    assertRefused("CREATE OR REPLACE TABLE d" + declaring("other") + "SELECT 2 AS n")
        .contains("REPLACE TABLE is not supported");
    assertThat(warehouse().resolve("default/other")).doesNotExist();

    sessionWithoutThawCatalog();
    assertRefused("CREATE TABLE d" + rest).contains("already exists");
    run("CREATE TABLE IF NOT EXISTS d" + rest, "INSERT INTO d VALUES (3)");
    assertThat(judged("t")).containsExactlyInAnyOrder(Row.of(1), Row.of(3));

    tables.getConfig().set(TableConfigOptions.TABLE_RTAS_CTAS_ATOMICITY_ENABLED, false);
    assertRefused("CREATE TABLE IF NOT EXISTS d" + rest).contains("atomicity-enabled' off");
  }

  @Test
  void inAnotherCatalogAFailureLeavesNoTableAndTheStatementCanRunAgain() {
    sessionWithoutThawCatalog();
    String create = "CREATE TABLE d" + declaring("t");
    assertThat(tables.explainSql(create + "SELECT 1 AS n")).contains("Sink");
    assertRefused(create + "SELECT CAST(v AS INT) AS n FROM (VALUES '1', 'a') AS s (v)")
        .contains("For input string");
    assertThat(warehouse().resolve("default/t")).doesNotExist();

    run(create + "SELECT 'a' AS v");
    assertThat(query("SELECT v FROM d")).containsExactly("+I[a]");
  }

  private void sessionWithoutThawCatalog() {
    tables =
        StreamTableEnvironment.create(
            new StreamExecutionEnvironment(SharedCluster.configuration()));
  }

  private String declaring(String table) {
    return " WITH ('connector'='thaw', 'warehouse'='%s', 'catalog-database'='default', 'catalog-table'='%s') AS "
        .formatted(warehouse(), table);
  }

  private JobClient start(String statement) {
    return tables.executeSql(statement).getJobClient().orElseThrow();
  }

  private static void cancel(JobClient job) {
    SharedCluster.cluster().cancelJob(job.getJobID()).join();
    SharedCluster.cluster().requestJobResult(job.getJobID()).join();
  }
}
