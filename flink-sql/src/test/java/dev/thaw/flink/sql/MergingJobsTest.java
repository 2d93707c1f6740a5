package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.testing.Await;
import dev.thaw.flink.testing.Jobs;
import dev.thaw.row.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Three changing tables fill one wide row, whose changelog feeds a running total, in jobs that run
 * side by side. The total is right only if that changelog is exact.
 */
@EnabledIfSystemProperty(named = "thaw.long", matches = "true")
class MergingJobsTest extends SqlTestBase {
  private static final List<String> STREAMS = List.of("a", "b", "c");
  private static final String FOLLOW =
      " /*+ OPTIONS('streaming'='true', 'monitor-interval'='50 ms') */";
  private static final int KEYS = 300;

  // By stream and key, the value and its sequence.
  private final Map<String, Map<Integer, Row>> live = new HashMap<>();
  private final Random random = new Random(4);
  private int sequence;

  @ParameterizedTest
  @CsvSource({"union, equality", "statements, position", "jobs, equality", "jobs, position"})
  void aWideRowAndItsRunningTotalFollowTheirInputs(String shape, String deletes) {
    session(Jobs.withCheckpointsEvery(Duration.ofMillis(200), folder.resolve("checkpoints")));
    tables.getConfig().set("parallelism.default", shape.equals("jobs") ? "1" : "2");
    STREAMS.forEach(
        name -> run("CREATE TABLE " + name + " (id INT PRIMARY KEY NOT ENFORCED, v INT, s INT)"));
    run(
        """
        CREATE TABLE wide (id INT PRIMARY KEY NOT ENFORCED, a INT, a_s INT, b INT, b_s INT, c INT, c_s INT)
        PARTITIONED BY (c)
        WITH ('merge-engine'='partial-update', 'write.upsert.deletes'='%s', 'fields.a_s.sequence-group'='a',
          'fields.b_s.sequence-group'='b', 'fields.c_s.sequence-group'='c')
        """
            .formatted(deletes),
        """
        CREATE TABLE totals (a INT PRIMARY KEY NOT ENFORCED, b BIGINT)
        WITH ('merge-engine'='aggregation', 'write.upsert.deletes'='%s', 'fields.b.aggregate-function'='sum')
        """
            .formatted(deletes));
    List<JobClient> jobs = new ArrayList<>();
    for (String sql : statements(shape)) {
      jobs.add(tables.executeSql(sql).getJobClient().orElseThrow());
    }
    jobs.add(
        tables
            .executeSql(
                "INSERT INTO totals SELECT a, b FROM wide" + FOLLOW + " WHERE a IS NOT NULL")
            .getJobClient()
            .orElseThrow());
    try {
      for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 4; i++) {
          STREAMS.forEach(this::change);
        }
        for (JobClient job : jobs) {
          Await.until(job, "the wide rows", () -> wide().equals(expectedWide()));
        }
      }
      Await.until(jobs.get(jobs.size() - 1), "the totals", () -> totals().equals(expectedTotals()));
      assertThat(totals()).hasSize(4);
    } finally {
      jobs.forEach(Jobs::cancel);
    }
  }

  private static List<String> statements(String shape) {
    List<String> inserts =
        STREAMS.stream()
            .map(
                name ->
                    "INSERT INTO wide (id, %1$s, %1$s_s) SELECT * FROM %1$s".formatted(name)
                        + FOLLOW)
            .toList();
    String none = "CAST(NULL AS INT), CAST(NULL AS INT)";
    return switch (shape) {
      case "jobs" -> inserts;
      case "statements" ->
          List.of("EXECUTE STATEMENT SET BEGIN " + String.join("; ", inserts) + "; END");
      default ->
          List.of(
              """
              INSERT INTO wide SELECT id, v, s, %1$s, %1$s FROM a%2$s
              UNION ALL SELECT id, %1$s, v, s, %1$s FROM b%2$s UNION ALL SELECT id, %1$s, %1$s, v, s FROM c%2$s
              """
                  .formatted(none, FOLLOW));
    };
  }

  private void change(String stream) {
    Map<Integer, Row> rows = live.computeIfAbsent(stream, name -> new HashMap<>());
    commit(
        stream,
        writer -> {
          for (int i = 0; i < 40; i++) {
            Row row = Row.of(random.nextInt(KEYS), 1 + random.nextInt(4), ++sequence);
            if (random.nextInt(4) == 0) {
              writer.delete(row);
              rows.remove((Integer) row.get(0));
            } else {
              writer.insert(row);
              rows.put((Integer) row.get(0), row);
            }
          }
        });
  }

  /** Without the sequence values, and without rows that every stream has left. */
  private List<Row> wide() {
    return filled(
        judged("wide").stream().map(row -> Row.of(row.get(0), row.get(1), row.get(3), row.get(5))));
  }

  private List<Row> expectedWide() {
    return filled(
        IntStream.range(0, KEYS)
            .mapToObj(id -> Row.of(id, value("a", id), value("b", id), value("c", id))));
  }

  private static List<Row> filled(Stream<Row> rows) {
    return rows.filter(row -> !row.equals(Row.of(row.get(0), null, null, null)))
        .sorted(Comparator.comparing(row -> (Integer) row.get(0)))
        .toList();
  }

  private Object value(String stream, int id) {
    return live.get(stream).getOrDefault(id, Row.of(id, null)).get(1);
  }

  private Map<Object, Object> totals() {
    return judged("totals").stream()
        .filter(row -> row.get(1) != null)
        .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
  }

  private Map<Object, Long> expectedTotals() {
    return expectedWide().stream()
        .filter(row -> row.get(1) != null && row.get(2) != null)
        .collect(
            Collectors.groupingBy(
                row -> row.get(1), Collectors.summingLong(row -> (Integer) row.get(2))));
  }
}
