package dev.thaw.cli;

import static dev.thaw.cli.Cli.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class SqlCommandTest {
  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void openWarehouse() {
    cli = new Cli(folder.resolve("it's a warehouse"));
  }

  @Test
  void temporaryObjectsSurviveSwitchesBetweenBatchAndStreaming() throws IOException {
    Path events =
        Files.writeString(
            folder.resolve("events.json"),
            """
            {"after":{"id":1,"v":"a"},"op":"c"}
            {"before":{"id":1,"v":"a"},"after":{"id":1,"v":"b"},"op":"u"}
            """);
    String script =
        """
        CREATE DATABASE shop; USE shop;
        CREATE CATALOG memory WITH ('type'='generic_in_memory');
        CREATE TABLE t (id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED);
        CREATE TEMPORARY TABLE events (id INT, v STRING) WITH ('connector'='filesystem', 'format'='debezium-json', 'path'='%s');
        CREATE TEMPORARY VIEW changes AS SELECT * FROM events;
        CREATE TEMPORARY VIEW stored AS SELECT * FROM t;
        INSERT INTO t SELECT * FROM changes;
        SELECT * FROM stored ORDER BY id;
        SELECT * FROM changes;
        SHOW CATALOGS LIKE 'mem%%'
        """;
    assertThat(cli.sql(script.formatted(events)).lines())
        .containsExactly(
            "{\"id\":1,\"v\":\"b\"}",
            "{\"_op\":\"+I\",\"id\":1,\"v\":\"a\"}",
            "{\"_op\":\"-U\",\"id\":1,\"v\":\"a\"}",
            "{\"_op\":\"+U\",\"id\":1,\"v\":\"b\"}",
            "{\"catalog name\":\"memory\"}");
  }

  /** Thaw hooks into the planner once per process, so this needs a process of its own. */
  @Test
  void aCallMayBeTheFirstStatementOfAProcess() throws Exception {
    Path warehouse = folder.resolve("first");
    Table table = new Cli(warehouse).createKeyed();
    String snapshot = Cli.insert(table, Row.of(1, "a"));
    Path output = folder.resolve("output");
    Process thaw =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Thaw.class.getName(),
                "sql",
                "--warehouse=" + warehouse,
                "--execute=CALL create_tag('t', 'first')")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = thaw.waitFor();
      assertThat(status).as(Files.readString(output)).isZero();
    } finally {
      thaw.destroy();
    }
    assertThat(Long.toString(table.snapshot("first").id())).isEqualTo(snapshot);
  }

  @Test
  void aTemporaryTablesWatermarkWorksWhateverTheModeOfItsCreation() throws IOException {
    String event = "{\"op\":\"c\",\"after\":{\"ts\":\"2026-01-15 11:30:0%d\"}}";
    Path events =
        Files.writeString(folder.resolve("events.json"), event.formatted(1) + event.formatted(2));
    Path rows = Files.writeString(folder.resolve("rows.csv"), "2026-01-15 11:30:01");
    String script =
        """
        CREATE TEMPORARY TABLE events (ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
          WITH ('connector'='filesystem', 'format'='debezium-json', 'path'='%s');
        CREATE TEMPORARY TABLE bounded WITH ('format'='csv', 'path'='%s') LIKE events;
        CREATE TEMPORARY VIEW first_view AS SELECT * FROM bounded;
        CREATE TEMPORARY VIEW v (ts) AS SELECT * FROM first_view;
        SELECT COUNT(*) AS n FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end;
        SELECT COUNT(*) AS n FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end;
        SET 'execution.runtime-mode'='streaming';
        SELECT COUNT(*) AS n FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end
        """;

    assertThat(cli.sql(script.formatted(events, rows)).lines())
        .containsExactly("{\"_op\":\"+I\",\"n\":2}", "{\"n\":1}", "{\"_op\":\"+I\",\"n\":1}");
  }

  @Test
  void setOverridesTheModeUntilReset() {
    String script =
        "SET 'execution.runtime-mode'='streaming'; SET; SELECT 1 AS a; RESET"
            + " 'execution.runtime-mode'; SELECT 2 AS a";
    assertThat(cli.sql(script).lines())
        .containsExactly(
            "{\"key\":\"execution.runtime-mode\",\"value\":\"streaming\"}",
            "{\"_op\":\"+I\",\"a\":1}",
            "{\"a\":2}");
  }

  @Test
  void anErrorInFlinksPlannerIsAFailureOfItsStatement() {
    cli.createKeyed();
    assertThat(cli.sql("SELECT * FROM t /*+ OPTION('branch'='b') */").failure())
        .contains("line 1: ", "Hint: OPTION");
  }

  @Test
  void statementSetWritesEveryTable() {
    Table first = cli.createKeyed();
    Table second = cli.create("u", first.schema());
    assertThat(
            cli.sql(
                    "BEGIN STATEMENT SET; INSERT INTO t VALUES (1, ';'); INSERT INTO u VALUES (2,"
                        + " 'b'); END;")
                .lines())
        .isEmpty();
    assertThat(Judge.rows(first)).containsExactly(Row.of(1, ";"));
    assertThat(Judge.rows(second)).containsExactly(Row.of(2, "b"));
  }

  @Test
  void streamingRowsAppearAsTheyComeUntilInterrupted() throws InterruptedException {
    Table table = cli.createKeyed();
    insert(table, Row.of(1, "a"));
    Cli.Run query =
        cli.run("sql", "-e", "SELECT * FROM t /*+ OPTIONS('streaming'='true') */; DROP TABLE t");
    assertThat(query.awaitLines(3)).containsExactly("op  id  v", "--  --  -", "+I   1  a");
    insert(table, Row.of(2, "b"));
    assertThat(query.awaitLines(4)).endsWith("+I   2  b");
    assertThat(query.interrupt()).isEqualTo(130);
    assertThat(query.err()).isEmpty();
    assertThat(Judge.rows(table)).hasSize(2);
  }

  @Test
  void scriptStopsAtTheFirstFailureAndNamesItsLine() throws IOException {
    Path script =
        Files.writeString(
            folder.resolve("s.sql"),
            "CREATE DATABASE a;\r\n\r\nSELECT\r\n  FROM;\r\nCREATE DATABASE b",
            StandardCharsets.UTF_16);
    assertThat(cli.run("sql", "-f", script.toString()).failure())
        .contains("s.sql, line 3:", "at line 4, column 3")
        .hasLineCount(1);
    assertThat(cli.sql("SHOW DATABASES").lines())
        .containsExactly("{\"database name\":\"a\"}", "{\"database name\":\"default\"}");
  }

  @Test
  void failingStreamingJobFailsItsStatementWithThawsMessage() {
    Table table = cli.createKeyed();
    insert(table, Row.of(1, "a"));
    Arrays.stream(new File(table.location(), "data").listFiles()).forEach(File::delete);
    assertThat(cli.sql("SELECT * FROM t /*+ OPTIONS('streaming'='true') */").failure())
        .startsWith("thaw: line 1: Table default.t: ")
        .contains(".parquet")
        .hasLineCount(1);
  }

  @Test
  void promptGoesOnAfterAFailureButAPipeDoesNot() {
    String input = "SET 'execution.runtime-mode'='fast';\nSHOW CURRENT\nCATALOG;\n";
    Cli.Run typed = cli.typing(input, true, "sql");
    assertThat(typed.lines()).endsWith("lake");
    assertThat(typed.err()).contains("thaw> ", "   -> ", "'fast'");
    Cli.Run piped = cli.typing(input, false, "sql");
    assertThat(piped.failure()).contains("'fast'").doesNotContain("thaw> ");
    assertThat(piped.out()).isEmpty();
  }

  @Test
  void suggestsWhatAMisspeltNameMayMean() {
    cli.create(
        "orders", Schema.builder().required("id", Types.INT).optional("value", Types.INT).build());
    String typed =
        """
        SELECT * FROM ordrs;
        INSERT INTO order_s VALUES (1, 1);
        DROP TABLE Orders;
        SELECT valeu FROM orders;
        SELECT * FROM defualt.orders;
        SELECT * FROM invoices;
        CREATE DATABASE shop; USE shopp; USE shop;
        DESCRIBE orders;
        SET 'paralelism.default'='2';
        SET 'parallelism.default'='2';
        """;
    Cli.Run run = cli.typing(typed, true, "sql");
    run.lines();
    assertThat(Pattern.compile("Did you mean (.*)\\?").matcher(run.err()).results())
        .as(run.err())
        .map(match -> match.group(1))
        .containsExactly(
            "orders",
            "orders",
            "orders",
            "`value`",
            "`default`",
            "shop",
            "`default`.orders",
            "'parallelism.default'");
  }

  @Test
  void badInputIsRefusedByName() throws IOException {
    Path latin =
        Files.writeString(folder.resolve("latin.sql"), "\nSELECT 'é'", StandardCharsets.ISO_8859_1);
    assertThat(cli.run("sql", "-f", latin.toString()).failure())
        .contains("not UTF-8 text, at line 2");
    assertThat(cli.run("sql", "-f", "absent.sql").failure())
        .contains("absent.sql", "does not exist");
    assertThat(cli.run("sql", "--jar", latin.toString(), "-e", "SELECT 1").failure())
        .contains("not a jar file");
    assertThat(cli.sql("SHOW JOBS").failure()).contains("Flink's SQL client");
    assertThat(cli.sql("SET 'rest.bind-address'='localhost'").failure()).contains("loopback only");
    assertThat(
            cli.sql(
                    "CREATE TEMPORARY TABLE k (a INT) WITH ('connector'='kafka',"
                        + " 'password'='hunter2'); SELECT * FROM k")
                .failure())
        .contains("kafka", "filesystem")
        .doesNotContain("hunter2");
  }
}
