package dev.thaw.flink.sql;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.table.api.TableEnvironment;

/** Runs from source, in a JVM that has only Flink and the shaded jar. Its argument is a folder. */
public final class ShadedJarJob {
  private ShadedJarJob() {}

  public static void main(String[] args) throws Exception {
    Configuration configuration =
        new Configuration()
            .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
            .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
            .set(TaskManagerOptions.BIND_HOST, "127.0.0.1")
            .set(CoreOptions.DEFAULT_PARALLELISM, 2);
    TableEnvironment tables = TableEnvironment.create(configuration);
    tables.executeSql("CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='" + args[0] + "')");
    tables.useCatalog("lake");
    tables.executeSql(
        "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, note STRING, twice AS id * 2) WITH"
            + " ('format-version'='3')");
    tables.executeSql("CREATE TABLE mirror LIKE orders");
    // Each codec is another library.
    tables
        .executeSql(
            """
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO orders VALUES (1, 'a'), (2, 'b');
              INSERT INTO orders /*+ OPTIONS('compression-codec'='snappy') */ VALUES (3, 'c');
              INSERT INTO orders /*+ OPTIONS('write-format'='avro') */ VALUES (4, 'd');
              INSERT INTO orders /*+ OPTIONS('write-format'='avro', 'compression-codec'='snappy') */
                VALUES (5, 'e');
            END
            """)
        .await();
    tables.executeSql("INSERT INTO orders VALUES (1, 'f')").await();
    String changes =
        "orders /*+ OPTIONS('streaming'='true',"
            + " 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT', 'end-tag'='main') */";
    try (var rows = tables.executeSql("SELECT * FROM " + changes + " WHERE id = 1").collect()) {
      rows.forEachRemaining(System.out::println);
    }
    tables.executeSql("INSERT INTO mirror SELECT id, note FROM " + changes).await();
  }
}
