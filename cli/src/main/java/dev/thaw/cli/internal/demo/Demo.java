package dev.thaw.cli.internal.demo;

import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.sql.Execution;
import dev.thaw.cli.internal.sql.ResultRows;
import dev.thaw.cli.internal.sql.ScratchFolder;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SqlSession;
import dev.thaw.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** The demo: one Flink job writes changes of orders to a table, and another reads its changelog. */
public final class Demo {
  private static final String CREATE_TABLE =
      """
      CREATE TABLE orders (id BIGINT, status STRING, total DECIMAL(8, 2), placed TIMESTAMP(6),
        PRIMARY KEY (id) NOT ENFORCED) WITH ('partitioning'='days(placed)')\
      """;
  private static final String CREATE_SOURCE =
      """
      CREATE TEMPORARY TABLE order_changes (id BIGINT, status STRING, total DECIMAL(8, 2), placed TIMESTAMP(6),
        PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector'='filesystem', 'format'='debezium-json', 'source.monitor-interval'='100 ms', 'path'='%s')\
      """;
  private static final String WRITE = "INSERT INTO orders SELECT * FROM order_changes";
  private static final String READ = "SELECT * FROM orders /*+ OPTIONS('streaming'='true') */";

  private Demo() {}

  /** Runs the demo, and fails if the changes that were read differ from those that were written. */
  public static void run(Output out) throws IOException, InterruptedException, ExecutionException {
    say(
        out,
        "Starting Flink in a temporary folder: one job writes an Iceberg table, another follows"
            + " it.\n");
    try (ScratchFolder scratch = new ScratchFolder("thaw-demo-")) {
      Path inbox = Files.createDirectory(scratch.folder().resolve("inbox"));
      Map<String, String> catalog =
          Map.of("warehouse", scratch.folder().resolve("warehouse").toString());
      try (SqlSession session = new SqlSession(catalog, List.of())) {
        start(session, "SET 'execution.checkpointing.interval'='500 ms'").await();
        start(session, CREATE_SOURCE.formatted(inbox.toString().replace("'", "''"))).await();
        say(out, CREATE_TABLE + ";");
        start(session, CREATE_TABLE).await();
        Table table = TableLoader.fromCatalog(catalog, TableName.parse("orders")).load();
        say(out, WRITE + ";\n" + READ + ";");
        try (Execution writer = start(session, WRITE);
            Execution reader = start(session, READ);
            ResultRows changelog = new ResultRows(reader.result())) {
          new DemoRun(out, inbox, writer, table, changelog).play();
        }
      }
    }
  }

  private static Execution start(SqlSession session, String sql) {
    return session.start(new ScriptStatement(sql, 1, 1));
  }

  private static void say(Output out, String text) {
    out.line(text);
    out.flush();
  }
}
