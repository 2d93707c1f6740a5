package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Conditions on floats and on fields inside structs, in jobs whose state must keep fitting. */
class StreamingPushDownTest extends SqlTestBase {
  private static final int ROWS = 60_000;
  private static final AtomicInteger SEEN = new AtomicInteger();
  private static volatile boolean slow;

  /** Counts the rows that reach it, and can keep a job inside its first step. */
  public static final class Paced extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Integer eval(Integer id) {
      SEEN.incrementAndGet();
      if (slow) {
        LockSupport.parkNanos(1_000_000);
      }
      return id;
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  @BeforeEach
  void createTable() {
    // A job ends only with a checkpoint, and Flink's one attempt at the end of the input may fail.
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(100), folder.resolve("checkpoints")));
    env.setParallelism(1);
    run("CREATE TABLE t (id INT, d DOUBLE, s ROW<n INT>) WITH ('monitor-interval'='50 ms')");
  }

  private static Row rowOf(int id) {
    return Row.of(id, (double) (id % 7), Row.of(id % 5));
  }

  /** A query fails unless its filter rules this file out. */
  private void insertMissingFile(Row row) throws IOException {
    commit("t", writer -> writer.insert(row));
    var judged = Judge.load(table("t"));
    for (var file : judged.currentSnapshot().addedDataFiles(judged.io())) {
      Files.delete(Locations.toPath(file.location()));
    }
  }

  private String streamToNow(String name, String options) {
    long end = table(name).currentSnapshot().orElseThrow().id();
    return "%s /*+ OPTIONS(%s'streaming'='true', 'end-snapshot-id'='%d') */"
        .formatted(name, options, end);
  }

  @Test
  @Tag("planner")
  void noKindOfReadOpensAFileThatTheyRuleOut() throws IOException {
    insertMissingFile(Row.of(1, 1.0, Row.of(4)));
    insertMissingFile(Row.of(2, 6.0, Row.of(1)));
    Warehouse.insert(table("t"), Row.of(3, 6.0, Row.of(4)));
    for (String read : List.of("t", streamToNow("t", ""), "`t$changes`")) {
      assertThat(query("SELECT id FROM " + read + " WHERE d > 2 AND s.n > 1"))
          .containsExactly("+I[3]");
    }
  }

  @ParameterizedTest
  @Tag("planner")
  @CsvSource({
    "d < 2, 0 1 5 6",
    "id + s.n < 0 OR d < 1, 0 5 6",
    "d IS DISTINCT FROM 1, 0 2 3 4 5 5 6 6"
  })
  void scansThatWereOneOperatorStayOneAndGetAllTheirRows(String other, String ids) {
    IntStream.range(0, 7).forEach(id -> Warehouse.insert(table("t"), rowOf(id)));
    String union = "SELECT id, d FROM t WHERE d > 4 UNION ALL SELECT id, d FROM t WHERE " + other;
    assertThat(tables.explainSql(union, ExplainDetail.JSON_EXECUTION_PLAN))
        .containsOnlyOnce("Data Source");
    assertThat(collect(union))
        .extracting(row -> String.valueOf(row.getField(0)))
        .containsExactlyInAnyOrder(ids.split(" "));
  }

  @Test
  @Tag("planner")
  void aScanThatSeveralSinksShareGivesEachItsRows() {
    IntStream.range(0, 7).forEach(id -> Warehouse.insert(table("t"), rowOf(id)));
    run(
        "CREATE TABLE high LIKE t",
        "CREATE TABLE copied LIKE t",
        """
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO high SELECT * FROM t WHERE d > 4;
          INSERT INTO copied SELECT * FROM t;
        END
        """);
    assertThat(judged("high")).containsExactlyInAnyOrder(rowOf(5), rowOf(6));
    assertThat(judged("copied")).hasSize(7);
  }

  @ParameterizedTest
  @CsvSource({"'', all", "PRIMARY KEY NOT ENFORCED, all", "PRIMARY KEY NOT ENFORCED, upsert"})
  void changesMoveRowsInAndOutOfTheResult(String key, String mode) {
    run("CREATE TABLE c (id INT " + key + ", d DOUBLE, s ROW<n INT>)");
    Warehouse.insert(table("c"), rowOf(1), rowOf(3), rowOf(4), rowOf(6));
    table("c").edit().delete(Filter.in("id", List.of(1, 3)));
    Warehouse.insert(table("c"), Row.of(1, 5.0, Row.of(1)), Row.of(3, 5.0, Row.of(0)));
    table("c").edit().update(Filter.equal("id", 4), row -> Row.of(4, 0.0, Row.of(4)));
    String options =
        "'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', "
            + (key.isEmpty() ? "" : "'changelog-mode'='" + mode + "', ");
    assertThat(query("SELECT id FROM " + streamToNow("c", options) + " WHERE d > 2 AND s.n > 0"))
        .map(change -> change.replaceAll("[IUD]", ""))
        .containsExactlyInAnyOrder("+[3]", "+[4]", "+[6]", "-[3]", "+[1]", "-[4]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSavepointThatCountsRowsWithoutThemGoesOnExactly(boolean streams) throws IOException {
    tables.createTemporaryFunction("paced", Paced.class);
    run("CREATE TABLE copied (id INT)", "ALTER TABLE t SET ('append-only'='true')");
    List<Row> rows = IntStream.range(0, ROWS).mapToObj(StreamingPushDownTest::rowOf).toList();
    Warehouse.insert(table("t"), rows);
    String copy = "INSERT INTO copied SELECT paced(id) FROM %s WHERE id >= 10 AND %s";
    String read = streams ? "t /*+ OPTIONS('streaming'='true') */" : "`t$changes`";
    slow = true;
    SEEN.set(0);
    // This has the plan and the state that 0.1.0 gives the statement below.
    JobClient job =
        tables
            .executeSql(copy.formatted(read, "ABS(d) > 2 AND ABS(s.n) > 1"))
            .getJobClient()
            .orElseThrow();
    Await.until(job, "some rows are read", () -> SEEN.get() > 100);
    String savepoint = Jobs.stop(job, folder.resolve("savepoints"));
    slow = false;
    List<Row> expected =
        IntStream.range(10, ROWS)
            .filter(id -> id % 7 > 2 && id % 5 > 1)
            .mapToObj(id -> Row.of(id))
            .toList();
    assertThat(SEEN.get()).isLessThan(expected.size());

    if (streams) {
      insertMissingFile(Row.of(ROWS, 1.0, Row.of(4)));
      read = streamToNow("t", "");
    }
    tables
        .getConfig()
        .set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
        .set("parallelism.default", "2");
    run(copy.formatted(read, "d > 2 AND s.n > 1"));

    assertThat(Replay.counts(judged("copied"))).isEqualTo(Replay.counts(expected));
  }
}
