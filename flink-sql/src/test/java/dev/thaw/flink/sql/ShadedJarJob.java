package dev.thaw.flink.sql;

import java.time.Duration;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.ExceptionUtils;

/** Runs from source, in a JVM that has only Flink and the shaded jar. Its argument is a folder. */
public final class ShadedJarJob {
  private ShadedJarJob() {}

  public static void main(String[] args) throws Exception {
    System.out.println("Flink " + EnvironmentInformation.getVersion());
    TableEnvironment batch = session(RuntimeExecutionMode.BATCH, args[0]);
    TableEnvironment streaming = session(RuntimeExecutionMode.STREAMING, args[0]);
    batch.executeSql(
        "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, note STRING, twice AS id * 2) WITH"
            + " ('format-version'='3')");
    batch.executeSql("CREATE TABLE mirror LIKE orders");
    batch.executeSql("CREATE TABLE clicks (ts TIMESTAMP(3), WATERMARK FOR ts AS ts)");
    // Each codec is another library.
    batch
        .executeSql(
            """
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO orders VALUES (1, 'a'), (2, 'b');
              INSERT INTO orders /*+ OPTIONS('compression-codec'='snappy') */ VALUES (3, 'c');
              INSERT INTO orders /*+ OPTIONS('write-format'='avro') */ VALUES (4, 'd');
              INSERT INTO orders /*+ OPTIONS('write-format'='avro', 'compression-codec'='snappy') */
                VALUES (5, 'e');
              INSERT INTO clicks
                VALUES (TIMESTAMP '2024-01-01 00:00:01'), (TIMESTAMP '2024-01-01 00:00:02');
            END
            """)
        .await();
    streaming.executeSql("INSERT INTO orders VALUES (1, 'f')").await();
    String changes =
        "orders /*+ OPTIONS('streaming'='true',"
            + " 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-tag'='main') */";
    print(streaming, "SELECT * FROM " + changes + " WHERE id = 1");
    streaming.executeSql("INSERT INTO mirror SELECT id, note FROM " + changes).await();
    streaming.executeSql(
        "ALTER TABLE clicks SET ('streaming'='true', 'append-only'='true', 'end-tag'='main',"
            + " 'consumer-id'='windows')");
    print(
        streaming,
        """
        SELECT window_start, COUNT(*)
        FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
        GROUP BY window_start, window_end
        """);
    // These two refusals lean on Flink's internals.
    printFailure(batch, "REPLACE TABLE mirror AS SELECT * FROM mirror");
    printFailure(batch, "INSERT INTO orders SELECT NULLIF(id, 2), note FROM mirror");
    print(batch, "SELECT COUNT(*), SUM(id) FROM mirror");
  }

  private static TableEnvironment session(RuntimeExecutionMode mode, String warehouse) {
    Configuration configuration =
        new Configuration()
            .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
            .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
            .set(TaskManagerOptions.BIND_HOST, "127.0.0.1")
            .set(CoreOptions.DEFAULT_PARALLELISM, 2)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
            .set(ExecutionOptions.RUNTIME_MODE, mode);
    if (mode == RuntimeExecutionMode.STREAMING) {
      configuration.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(100));
    }
    TableEnvironment tables = TableEnvironment.create(configuration);
    tables.executeSql("CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='" + warehouse + "')");
    tables.useCatalog("lake");
    return tables;
  }

  private static void print(TableEnvironment tables, String query) throws Exception {
    try (var rows = tables.executeSql(query).collect()) {
      rows.forEachRemaining(System.out::println);
    }
  }

  private static void printFailure(TableEnvironment tables, String statement) {
    try {
      tables.executeSql(statement).await();
    } catch (Exception e) {
      System.out.println(ExceptionUtils.stringifyException(e));
    }
  }
}
