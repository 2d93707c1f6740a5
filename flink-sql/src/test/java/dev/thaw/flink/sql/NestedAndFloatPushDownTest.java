package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.base.path.Locations;
import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class NestedAndFloatPushDownTest extends SqlTestBase {
  private static final List<Double> VALUES =
      List.of(
          Double.NaN,
          -0.0,
          0.0,
          0.1,
          (double) 0.1f,
          1.0,
          -2.5,
          16_777_216.0,
          Double.NEGATIVE_INFINITY);
  private static final List<String> LITERALS =
      List.of(
          "0", "0.0", "0E0", "0.1", "1E-1", "CAST(0.1 AS FLOAT)", "1", "1.0", "-2.5", "16777217");
  private static final List<String> RELATIONS = List.of("=", "<>", "<", "<=", ">", ">=");

  @BeforeEach
  void createTable() {
    batchSession();
    env.setParallelism(1);
    run(
        "CREATE TABLE t (id INT, d DOUBLE, f FLOAT, s ROW<d DOUBLE, t ROW<n INT NOT NULL, v"
            + " STRING>>)");
  }

  private static Row rowOf(int id, double value) {
    return Row.of(
        id, value, (float) value, Row.of(value, id % 4 == 0 ? null : Row.of(id, "v" + id)));
  }

  @Test
  void aPushedFilterGivesTheRowsOfAnUnpushedOne() {
    for (int id = 0; id < VALUES.size(); id++) {
      Warehouse.insert(table("t"), rowOf(id, VALUES.get(id)));
    }
    Warehouse.insert(table("t"), Row.of(-1, null, null, null));
    // Nothing is pushed through a DataStream.
    tables.createTemporaryView("unpushed", tables.toDataStream(tables.from("t")));
    for (int seed = 0; seed < Integer.getInteger("thaw.seeds", 1); seed++) {
      Random random = new Random(seed);
      List<String> conditions =
          Stream.generate(() -> condition(random, anyOf(List.of("d", "f", "s.d"), random), 0))
              .limit(20)
              .toList();
      assertThat(matches("t", conditions))
          .containsExactlyInAnyOrderElementsOf(matches("unpushed", conditions));
    }
  }

  private static String condition(Random random, String column, int depth) {
    String one = anyOf(LITERALS, random);
    String other = anyOf(LITERALS, random);
    String not = random.nextBoolean() ? " NOT" : "";
    return switch (random.nextInt(depth < 2 ? 12 : 8)) {
      case 0, 1, 2 -> column + " " + anyOf(RELATIONS, random) + " " + one;
      case 3 -> one + " " + anyOf(RELATIONS, random) + " " + column;
      case 4 -> column + not + " IN (" + one + ", " + other + ")";
      case 5 -> column + not + " BETWEEN " + one + " AND " + other;
      case 6 -> "s.t.n " + anyOf(RELATIONS, random) + " " + random.nextInt(-1, 4);
      case 7 -> anyOf(List.of(column, "s.t.n", "s.t.v"), random) + " IS" + not + " NULL";
      case 8 -> "NOT (" + condition(random, column, depth + 1) + ")";
      case 9 -> "(%s < %s OR %s > %s)".formatted(column, one, column, one);
      default ->
          "(%s %s %s)"
              .formatted(
                  condition(random, column, depth + 1),
                  anyOf(List.of("AND", "OR"), random),
                  condition(random, column, depth + 1));
    };
  }

  private static String anyOf(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private List<String> matches(String table, List<String> conditions) {
    String union =
        IntStream.range(0, conditions.size())
            .mapToObj(n -> "SELECT " + n + ", id FROM " + table + " WHERE " + conditions.get(n))
            .collect(Collectors.joining(" UNION ALL "));
    return collect(union).stream()
        .map(row -> conditions.get((Integer) row.getField(0)) + ": " + row.getField(1))
        .toList();
  }

  @Test
  void doesNotOpenFilesThatAFilterRulesOut() throws IOException {
    Warehouse.insert(table("t"), rowOf(1, 0), rowOf(2, 2), Row.of(3, null, null, null));
    Files.delete(
        Locations.toPath(Judge.tasks(Judge.load(table("t")).newScan()).get(0).file().location()));
    Warehouse.insert(table("t"), rowOf(5, 2.5));
    List<String> conditions =
        List.of(
            "d > 2",
            "f >= 2.1",
            "f = 2.5",
            "d IN (2.5, 7)",
            "NOT (d <= 2)",
            "s.d BETWEEN 2.1 AND 3",
            "s.t.n = 5",
            "s.t.v LIKE 'v5%'",
            "s.d < -1 OR s.t.n > 2");
    assertThat(matches("t", conditions))
        .containsExactlyInAnyOrderElementsOf(
            conditions.stream().map(text -> text + ": 5").toList());
  }

  @Test
  void onlyBatchModeShowsThePlannerTheseConditions() {
    String where = " WHERE d > 1 AND s.t.n = 5 AND f IS NULL";
    assertThat(pushedIn("SELECT id FROM t" + where)).contains(">(d, 1)", "s.t.n");
    startSession();
    for (String hint : List.of("", " /*+ OPTIONS('streaming'='true') */")) {
      assertThat(pushedIn("SELECT id FROM t" + hint + where))
          .contains("IS NULL(f)")
          .doesNotContain(">(d, 1)", "s.t.n");
    }
  }

  private String pushedIn(String query) {
    return tables
        .explainSql(query)
        .lines()
        .filter(line -> line.contains("filter="))
        .findAny()
        .orElseThrow();
  }

  @Test
  @Tag("planner")
  void aDeleteRemovesNoMoreThanItsConditionSays() {
    Warehouse.insert(
        table("t"), rowOf(1, Double.NaN), rowOf(2, 2), rowOf(3, 0), Row.of(4, null, null, null));
    run("DELETE FROM t WHERE d > 1");
    run("CALL sys.create_branch('t', 'b')");
    run("DELETE FROM t /*+ OPTIONS('branch'='b') */ WHERE s.t.n <> 1");
    assertThat(judged("t")).extracting(row -> row.get(0)).containsExactlyInAnyOrder(1, 3, 4);
    assertThat(table("t").newScan("b").rows().map(row -> row.get(0)))
        .containsExactlyInAnyOrder(1, 4);
  }
}
