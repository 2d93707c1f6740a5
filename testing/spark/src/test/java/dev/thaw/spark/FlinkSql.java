package dev.thaw.spark;

import dev.thaw.flink.testing.Jobs;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Flink SQL sessions on the shared cluster. */
final class FlinkSql {
  private FlinkSql() {}

  static Configuration checkpointing(Path folder, int parallelism) {
    return Jobs.withCheckpointsEvery(Duration.ofMillis(300), folder)
        .set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
  }

  /** A session whose current database is {@code db} of a Thaw catalog. */
  static StreamTableEnvironment on(StreamExecutionEnvironment env, Path warehouse) {
    StreamTableEnvironment session =
        StreamTableEnvironment.create(
            env,
            EnvironmentSettings.newInstance()
                .withConfiguration(Configuration.fromMap(env.getConfiguration().toMap()))
                .build());
    session.executeSql(
        "CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='%s')"
            .formatted(warehouse.toString().replace("'", "''")));
    session.executeSql("USE lake.db");
    return session;
  }
}
