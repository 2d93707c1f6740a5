package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Tables with {@code 'connector'='filesystem'} in {@code thaw sql}, on real Flink jobs. */
@Timeout(300)
class FileTablesTest {
  private static final String KEYED = "id INT PRIMARY KEY NOT ENFORCED, v STRING";
  private static final String PLAIN = "id INT, v STRING";

  @TempDir Path folder;
  private Path files;
  private Cli cli;

  @BeforeEach
  void createTable() throws IOException {
    files = Files.createDirectory(folder.resolve("files"));
    cli = new Cli(folder.resolve("warehouse"));
    Cli.insert(cli.createKeyed(), Row.of(0, "before"));
  }

  @Test
  void aFolderOfChangesIsAppliedInOrderAtAnyParallelism() throws IOException {
    for (int day = 1; day <= 12; day++) {
      StringBuilder events = new StringBuilder();
      for (int id = 0; id < 500; id++) {
        // Without an old row, as PostgreSQL sends updates by default.
        events.append("{\"op\":\"u\",\"after\":{\"id\":%d,\"v\":\"%d\"}}\r".formatted(id, day));
      }
      write("day-" + day + ".json", events.toString());
    }
    cli.sql(
            "SET 'parallelism.default'='3';"
                + table(KEYED, "debezium-json", "")
                + "INSERT INTO t /*+ OPTIONS('write-parallelism'='2') */ SELECT * FROM f")
        .lines();
    assertThat(rows()).hasSize(500).allMatch(row -> row.endsWith("\"12\"}"));
  }

  @Test
  void aLimitCountsRowsAndNotChanges() throws IOException {
    write(
        "1.json",
        """
        {"op":"c","after":{"id":1,"v":"a"}}
        {"op":"u","before":{"id":1,"v":"a"},"after":{"id":1,"v":"b"}}
        {"op":"c","after":{"id":2,"v":"c"}}
        """);
    cli.sql(table(PLAIN, "debezium-json", "") + "INSERT INTO t SELECT * FROM f LIMIT 2").lines();
    assertThat(rows()).containsExactlyInAnyOrder(row(0, "before"), row(1, "b"), row(2, "c"));
  }

  @Test
  void theLastPlainRowWinsAndUnclearNamesMatterOnlyForARepeatedKey() throws IOException {
    write("jan.csv", "id,v\n1,jan\n");
    write("feb.csv", "id,v\n1,feb\n2,feb\n");
    String table = table(PLAIN, "csv", "");
    assertThat(cli.sql(table + "INSERT INTO t SELECT * FROM f").failure())
        .contains("feb.csv, line 2, and ", "jan.csv, line 2, hold the same id", "No row was");

    write("feb.csv", "id,v\n2,feb\n");
    assertThat(cli.sql(table + "INSERT INTO t SELECT id / 10 AS id, v FROM f").failure())
        .contains("may hold the same key");
    write("days/9.csv", "3,nine");
    write("days/10.csv", "3,ten");
    cli.sql(
            "SET 'parallelism.default'='2';"
                + table
                + """
                EXECUTE STATEMENT SET BEGIN
                INSERT INTO t (v, id) SELECT UPPER(v), f.id AS k FROM f WHERE v <> 'FROM (';
                INSERT INTO t SELECT id + 10, MAX(v) FROM f WHERE id = 1 GROUP BY id;
                END
                """)
        .lines();
    assertThat(rows())
        .containsExactlyInAnyOrder(
            row(0, "before"), row(1, "JAN"), row(2, "FEB"), row(3, "TEN"), row(11, "jan"));
  }

  @Test
  void aTableThatMergesNeedsWholeOldRowsAndMayNotNeedAnOrder() throws IOException {
    String create =
        "CREATE TABLE m (%s) WITH ('merge-engine'='aggregation', 'fields.v.aggregate-function'='max');"
            .formatted(KEYED);
    write("jan.csv", "id,v\n1,jan\n");
    write("feb.csv", "id,v\n1,feb\n");
    cli.sql(create + table(PLAIN, "csv", "") + "INSERT INTO m SELECT * FROM f").lines();
    assertThat(String.join("\n", cli.sql("SELECT v FROM m").lines()))
        .contains("jan")
        .doesNotContain("feb");

    Files.delete(files.resolve("jan.csv"));
    Files.delete(files.resolve("feb.csv"));
    String copy =
        "ALTER TABLE m SET ('fields.v.aggregate-function'='last_value');"
            + table(KEYED, "debezium-json", "")
            + "INSERT INTO m SELECT * FROM f";
    write("1.json", keyOnlyDelete(1));
    assertThat(cli.sql(copy).failure()).contains("REPLICA IDENTITY FULL");
    write("1.json", "{\"op\":\"u\",\"after\":{\"id\":1,\"v\":\"a\"}}");
    assertThat(cli.sql(copy).failure()).contains("The update has no \"before\"");
  }

  @Test
  void aDeleteWithOnlyItsKeyIsRefusedWhereOtherOldValuesDecide() throws IOException {
    write("1.json", insert(1, "a") + insert(2, "b") + keyOnlyDelete(0) + keyOnlyDelete(1));
    String table = table(KEYED, "debezium-json", "");
    for (String statement :
        List.of(
            "INSERT INTO t SELECT * FROM f WHERE UPPER(v) <> 'X'",
            "CREATE TEMPORARY VIEW w AS SELECT id, v AS u FROM f; SELECT id FROM w WHERE u <> 'x'",
            "SELECT v, COUNT(*) FROM f GROUP BY v",
            "SELECT MAX(v) FROM f")) {
      assertThat(cli.sql(table + statement).failure())
          .as(statement)
          .contains("1.json, line 3, column v", "REPLICA IDENTITY FULL");
    }
    assertThat(rows()).containsExactly(row(0, "before"));

    cli.sql(
            table
                + "CREATE TEMPORARY VIEW w AS SELECT id, UPPER(v) AS u FROM f;"
                + "INSERT INTO t SELECT * FROM w WHERE id < 5")
        .lines();
    assertThat(rows()).containsExactly(row(2, "B"));
  }

  @Test
  void anUpdateWithoutItsOldRowIsRefusedInASubquery() throws IOException {
    write("1.json", insert(1, "b") + "{\"op\":\"u\",\"after\":" + row(1, "a") + "}");
    String insert = "INSERT INTO t SELECT id, (SELECT MAX(v) FROM f) FROM f";
    assertThat(cli.sql(table(KEYED, "debezium-json", "") + insert).failure())
        .contains("line 2: The update has no \"before\"");
  }

  @Test
  void rowsThatAJoinKeepsInOrderNeedFilesInAClearOrder() throws IOException {
    write("jan.csv", "1,jan\n");
    write("feb.csv", "1,feb\n");
    String insert = "INSERT INTO t SELECT id, u FROM f CROSS JOIN UNNEST(ARRAY[v]) AS x (u)";
    assertThat(cli.sql(table(PLAIN, "csv", "") + insert).failure())
        .contains("hold the same id", "do not show which is newer");
  }

  @Test
  void aKeyInTwoFilesIsRefusedWhereTheQueryLosesTheirOrder() throws IOException {
    write("day-1.csv", "0,old\n2,old\n");
    write("day-2.csv", "0,new\n");
    String tables =
        table(PLAIN, "csv", ", 'source.file-order'='name'")
            + "CREATE TEMPORARY VIEW w AS SELECT f.* FROM f, t WHERE f.id = t.id; INSERT INTO t ";
    for (String query :
        List.of(
            "SELECT f.id, f.v FROM f JOIN t ON f.id = t.id",
            "SELECT t.id, f.v FROM t LEFT JOIN f ON f.id = t.id",
            "SELECT * FROM w",
            "SELECT f.* FROM f, LATERAL (SELECT * FROM t WHERE t.id = f.id)",
            "SELECT * FROM f WHERE id IN (SELECT id FROM t)",
            "SELECT DISTINCT * FROM f")) {
      assertThat(cli.sql(tables + query).failure())
          .as(query)
          .contains("day-1.csv, line 1, and ", "day-2.csv, line 1, hold the same id", "No row was");
    }
    assertThat(rows()).containsExactly(row(0, "before"));

    cli.sql(
            tables
                + "SELECT l.id, l.v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY v)"
                + " AS n FROM f) AS l JOIN t ON l.id = t.id WHERE n = 1")
        .lines();
    assertThat(rows()).containsExactly(row(0, "new"));
  }

  @Test
  void aJoinTakesSeveralFilesOnEachSideIfNoKeyRepeats() throws IOException {
    write("f/jan.csv", "1,a\n");
    write("f/feb.csv", "2,a\n");
    write("d/x.csv", "a,first\n");
    write("d/y.csv", "b,second\n");
    String script =
        table(PLAIN, "csv", ", 'source.path.regex-pattern'='.*/f/.*'")
            + "CREATE TEMPORARY TABLE d (code STRING, name STRING) WITH ('connector'='filesystem',"
            + " 'format'='csv', 'path'='%s');".formatted(files.resolve("d"))
            + "INSERT INTO t SELECT id, name FROM f JOIN d ON v = code";
    cli.sql(script).lines();
    assertThat(rows())
        .containsExactlyInAnyOrder(row(0, "before"), row(1, "first"), row(2, "first"));

    write("d/z.csv", "a,third\n");
    assertThat(cli.sql(script).failure()).contains("z.csv, line 1, hold the same code");
  }

  @Test
  void aBadLastLineIsFoundBeforeAnythingIsCommitted() throws IOException {
    write("events.json", insert(1, "a").repeat(400_000) + "{\"op\":\"c\",\"after\":{\"id\":1.5}}");
    String script =
        "SET 'execution.checkpointing.interval'='10 ms';"
            + table(KEYED, "debezium-json", "")
            + "INSERT INTO t SELECT * FROM f";
    assertThat(cli.sql(script).failure())
        .contains(
            "events.json, line 400001, column id: '1.5' has a fraction", "No row was written");
    assertThat(rows()).containsExactly(row(0, "before"));
  }

  @Test
  void partitionsAndMetadataComeFromThePathsOfWhatFlinkWrote() {
    String script =
        """
        CREATE TEMPORARY TABLE f (d DATE, id INT, n DECIMAL(9, 2), z TIMESTAMP_LTZ(3), l ARRAY<STRING>, p STRING)
          PARTITIONED BY (d, p)
          WITH ('connector'='filesystem', 'format'='csv', 'path'='%s', 'source.file-order'='name');
        CREATE TEMPORARY TABLE g (size BIGINT METADATA FROM 'file.size') LIKE f;
        INSERT INTO f VALUES
          (DATE '2026-01-15', 1, 100000, TO_TIMESTAMP_LTZ(1, 3), ARRAY['a,b', 'c'], 'x/y'),
          (DATE '2026-01-15', 2, 1, TO_TIMESTAMP_LTZ(1, 3), ARRAY[''], CAST(NULL AS STRING)),
          (DATE '2026-01-16', 3, 1, TO_TIMESTAMP_LTZ(1, 3), ARRAY[''], 'x');
        SELECT p, size > 0 AS s, l, z, n, d FROM g WHERE d < DATE '2026-01-16' ORDER BY id
        """;
    String end = ",\"z\":\"1970-01-01T00:00:00.001Z\",\"n\":%s,\"d\":\"2026-01-15\"}";
    assertThat(cli.sql(script.formatted(files)).lines())
        .containsExactly(
            "{\"p\":\"x/y\",\"s\":true,\"l\":[\"a,b\",\"c\"]" + end.formatted("100000.00"),
            "{\"p\":null,\"s\":true,\"l\":[]" + end.formatted("1.00"));
  }

  @Test
  void aWatchedFolderStopsAtABadFileAndSaysWhatWasCommitted() throws Exception {
    write("1.json", insert(1, "a"));
    Cli.Run run = watch();
    awaitRow(run, row(1, "a"));
    write("2.json", insert(2, "b") + "{\"op\":\"t\"}");
    assertThat(run.failure()).contains("2.json, line 2", "rollback_to_snapshot");
    assertThat(rows()).containsExactlyInAnyOrder(row(0, "before"), row(1, "a"));
  }

  @Test
  @EnabledIfSystemProperty(named = "thaw.long", matches = "true")
  void aWatchedFileThatIsReplacedByOneOfItsSizeStopsTheJob() throws Exception {
    write("1.json", insert(1, "a"));
    Cli.Run run = watch();
    awaitRow(run, row(1, "a"));
    write("1.json", insert(2, "b"));
    assertThat(run.failure()).contains("1.json has changed");
  }

  @Test
  @EnabledIfSystemProperty(named = "thaw.long", matches = "true")
  void aWatchedFileThatGrowsStopsTheJob() throws Exception {
    write("1.json", insert(1, "a"));
    Cli.Run run = watch();
    awaitRow(run, row(1, "a"));
    Files.writeString(files.resolve("1.json"), insert(2, "b"), StandardOpenOption.APPEND);
    assertThat(run.failure()).contains("1.json has changed");
  }

  @Test
  void otherChangeFormatsAreOrderedTooAlsoInACompiledPlan() throws IOException {
    String event = "{\"type\":\"insert\",\"data\":{\"id\":%d,\"v\":\"%s\"}}\r";
    write("9.json", event.formatted(0, "nine"));
    write("10.json", event.formatted(1, "ten") + event.formatted(0, "ten"));
    cli.sql(
            table(KEYED, "maxwell-json", "")
                + "COMPILE PLAN '%1$s' FOR INSERT INTO t SELECT * FROM f WHERE id < 5; EXECUTE PLAN '%1$s'"
                    .formatted(folder.resolve("plan.json")))
        .lines();
    assertThat(rows()).containsExactlyInAnyOrder(row(0, "ten"), row(1, "ten"));
  }

  @Test
  void optionsAreCheckedForReadingAndWritingAndExplainReadsNothing() throws IOException {
    String unknown = table(PLAIN, "csv", ", 'csv.no-such-option'='1'");
    assertThat(cli.sql(unknown + "SELECT * FROM f").failure()).contains("is not an option");
    assertThat(cli.sql(unknown + "INSERT INTO f SELECT * FROM t").failure())
        .contains("is not an option");
    assertThat(
            cli.sql(table(PLAIN, "csv", ", 'csv.header'='true'") + "INSERT INTO f SELECT * FROM t")
                .failure())
        .contains("is for reading only");
    write("1.json", "broken");
    cli.sql(table(KEYED, "debezium-json", "") + "EXPLAIN INSERT INTO t SELECT * FROM f").lines();
  }

  private Cli.Run watch() {
    return cli.sql(
        "SET 'execution.checkpointing.interval'='100 ms';"
            + table(KEYED, "debezium-json", ", 'source.monitor-interval'='50 ms'")
            + "INSERT INTO t SELECT * FROM f");
  }

  private void awaitRow(Cli.Run run, String row) throws InterruptedException {
    while (!rows().contains(row)) {
      assertThat(run.err()).isEmpty();
      Thread.sleep(100);
    }
  }

  private String table(String columns, String format, String options) {
    return "CREATE TEMPORARY TABLE f (%s) WITH ('connector'='filesystem', 'format'='%s', 'path'='%s'%s);"
        .formatted(columns, format, files, options);
  }

  private void write(String name, String text) throws IOException {
    Path file = files.resolve(name);
    Files.createDirectories(file.getParent());
    Files.move(
        Files.writeString(files.resolve(".next"), text), file, StandardCopyOption.ATOMIC_MOVE);
  }

  private List<String> rows() {
    return cli.run("scan", "t", "--format", "json").lines();
  }

  private static String row(int id, String v) {
    return "{\"id\":%d,\"v\":\"%s\"}".formatted(id, v);
  }

  private static String keyOnlyDelete(int id) {
    return "{\"op\":\"d\",\"before\":{\"id\":%d,\"v\":null}}\n".formatted(id);
  }

  private static String insert(int id, String v) {
    return "{\"op\":\"c\",\"after\":" + row(id, v) + "}\n";
  }
}
