package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectPath;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A write never stores a TIME with fewer digits than it had. */
@Tag("planner")
class TimeOfDayTest extends SqlTestBase {
  private static final LocalTime MILLIS = LocalTime.parse("01:02:03.456");
  private static final LocalTime MICROS = LocalTime.parse("01:02:03.456789");
  private static final String CONSTANT = "TIME '01:02:03.456'";

  @BeforeEach
  void createTables() {
    batchSession();
    run("CREATE TABLE s (id INT, t TIME(3))", "CREATE TABLE copy LIKE s");
  }

  @Test
  void microsecondsAreShownCutButNeverStoredSo() {
    commit("s", writer -> writer.insert(Row.of(1, MICROS)));

    for (String statement :
        List.of(
            "INSERT INTO copy SELECT * FROM s",
            "INSERT INTO copy SELECT id, t FROM `s$changes`",
            "CREATE TABLE made AS SELECT ARRAY[t] AS times FROM s",
            "UPDATE s SET t = t + INTERVAL '1' HOUR",
            "CALL sys.merge_into('MERGE INTO `default`.copy USING s ON copy.id = s.id WHEN NOT"
                + " MATCHED THEN INSERT VALUES (s.id, s.t)')")) {
      assertRefused(statement).as(statement).contains("'t'", "01:02:03.456789", "milliseconds");
    }
    run("UPDATE s SET id = 2 WHERE t > TIME '01:00:00'");

    assertThat(query("SELECT * FROM s")).containsExactly("+I[2, 01:02:03.456]");
    assertThat(judged("s")).containsExactly(Row.of(2, MICROS));
    assertThat(judged("copy")).isEmpty();
  }

  @Test
  void aConstantKeepsItsMilliseconds() {
    commit("s", writer -> writer.insert(Row.of(1, MILLIS)).insert(Row.of(2, null)));
    // On Flink 2.2, CAST to TIME gives whole seconds, also in a plain SELECT.
    boolean castsWork = !EnvironmentInformation.getVersion().startsWith("2.2");
    List<String> inserts =
        Stream.of(
                "VALUES (#, @), (#, @)",
                "VALUES (#, @), (#, CAST('01:02:03.456' AS TIME(3)))",
                "SELECT #, @",
                "(t, id) SELECT @, # FROM s",
                "SELECT #, CAST(TIMESTAMP '2024-01-01 01:02:03.456' AS TIME(3))",
                "SELECT #, TIME '00:02:03.456' + INTERVAL '1' HOUR",
                "SELECT #, TIME '01:02:03' + INTERVAL '0.456' SECOND",
                "SELECT #, CAST(CONCAT('01:02:03', '.456') AS TIME(3))",
                "SELECT #, t FROM s WHERE t = CAST('01:02:03.456' AS TIME(3))",
                "SELECT #, t FROM s WHERE t = TIME '01:02:03' + INTERVAL '0.456' SECOND",
                "SELECT #, COALESCE(t, @) FROM s WHERE id = 2",
                "SELECT #, t FROM s WHERE t = @",
                "SELECT #, a.t FROM s a JOIN s b ON a.id = b.id AND a.t = @",
                "SELECT #, (SELECT MAX(t) FROM s WHERE t = @)",
                "SELECT #, t FROM s WHERE id = 1 UNION ALL SELECT #, @")
            .filter(query -> castsWork || !query.contains("CAST("))
            .toList();

    run(
        IntStream.range(0, inserts.size())
            .mapToObj(
                i ->
                    "INSERT INTO copy "
                        + inserts.get(i).replace("#", "" + i).replace("@", CONSTANT)
                        + ";")
            .collect(Collectors.joining(" ", "EXECUTE STATEMENT SET BEGIN ", " END")),
        "CREATE TABLE made AS SELECT " + CONSTANT + " AS t, ARRAY[" + CONSTANT + "] AS times",
        "UPDATE s SET t = " + CONSTANT + " WHERE id = 2",
        "CALL sys.merge_into('MERGE INTO `default`.s USING (VALUES 3) AS n (id) ON s.id = n.id WHEN"
            + " NOT MATCHED THEN INSERT VALUES (3, TIME ''01:02:03.456'')')");

    assertThat(judged("copy"))
        .hasSize(castsWork ? 19 : 14)
        .allMatch(row -> MILLIS.equals(row.get(1)));
    assertThat(judged("made")).containsExactly(Row.of(MILLIS, List.of(MILLIS)));
    assertThat(judged("s"))
        .containsExactlyInAnyOrder(Row.of(1, MILLIS), Row.of(2, MILLIS), Row.of(3, MILLIS));
  }

  @Test
  void aConstantInAViewKeepsItsMilliseconds() {
    run(
        "CREATE TEMPORARY VIEW v (n, t) AS SELECT 1, " + CONSTANT,
        "CREATE TEMPORARY VIEW w AS SELECT * FROM v",
        "CREATE TEMPORARY VIEW computed AS SELECT 2, TIME '01:02:03' + INTERVAL '0.456' SECOND",
        "CREATE VIEW default_catalog.default_database.x AS SELECT 3, TIME '00:00:00'",
        "ALTER VIEW default_catalog.default_database.x AS VALUES (3, " + CONSTANT + ")",
        "INSERT INTO copy SELECT * FROM computed",
        "INSERT INTO copy SELECT * FROM w"
            + " UNION ALL SELECT * FROM default_catalog.default_database.x");
    finish(tables.from("v").executeInsert("copy"));

    assertThat(judged("copy")).hasSize(4).allMatch(row -> MILLIS.equals(row.get(1)));
  }

  @Test
  void aConstantInAViewThatWasStoredWithoutThawIsKeptOrRefused() throws Exception {
    String text = "SELECT 1 AS id, " + CONSTANT + " AS t";
    Schema columns = Schema.newBuilder().column("id", "INT").column("t", "TIME").build();
    tables
        .getCatalog("default_catalog")
        .orElseThrow()
        .createTable(
            new ObjectPath("default_database", "v"),
            CatalogView.of(columns, null, text, text, Map.of()),
            false);
    run("CREATE TEMPORARY VIEW w AS SELECT * FROM default_catalog.default_database.v");

    for (String write : List.of("INSERT INTO copy", "CREATE TABLE made AS")) {
      if (EnvironmentInformation.getVersion().matches("2\\.[12]\\..*")) {
        assertRefused(write + " SELECT * FROM w").contains("default_database.v", "again");
      } else {
        run(write + " SELECT * FROM w");
      }
    }
    assertThat(judged("copy")).allMatch(row -> MILLIS.equals(row.get(1)));
  }

  @Test
  void aPartitionClauseTakesOnlyWholeSeconds() {
    run("CREATE TABLE p (id INT, t TIME(3)) PARTITIONED BY (t)");

    assertRefused("INSERT INTO p PARTITION (t='01:02:03.456') VALUES (1)")
        .contains("default.p", "fraction");
    run("INSERT INTO p PARTITION (t='01:02:03.000') VALUES (1)");

    assertThat(judged("p")).containsExactly(Row.of(1, MILLIS.withNano(0)));
  }
}
