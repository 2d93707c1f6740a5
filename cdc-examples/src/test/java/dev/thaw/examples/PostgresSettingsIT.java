package dev.thaw.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.flink.testing.Jobs;
import java.nio.file.Path;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real connector, in statements that are only planned and so connect to nothing. */
class PostgresSettingsIT {
  private static final String SKIP = "'scan.incremental.snapshot.backfill.skip'='true'";
  private static final String NO_DELAY = "'scan.lsn-commit.checkpoints-num-delay'='0'";

  private TableEnvironment tables;

  @Test
  void settingsThatLoseChangesAreRefused(@TempDir Path folder) {
    tables = TableEnvironment.create(Jobs.withManualCheckpoints(folder.resolve("checkpoints")));
    tables.executeSql(
        "CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='" + folder.resolve("lake") + "')");
    tables.executeSql("USE CATALOG lake");
    tables.executeSql("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED)");
    tables.executeSql(
        """
        CREATE TEMPORARY TABLE pg (id INT PRIMARY KEY NOT ENFORCED) WITH (
          'connector'='postgres-cdc', 'hostname'='127.0.0.1', 'username'='u', 'password'='p',
          'database-name'='d', 'schema-name'='s', 'table-name'='t', 'slot.name'='thaw',
          'scan.incremental.snapshot.enabled'='true')\
        """);

    assertThatThrownBy(() -> plan("'slot.name'='thaw'"))
        .hasStackTraceContaining("lake.default.pg")
        .hasStackTraceContaining(SKIP + " and " + NO_DELAY);
    assertThatThrownBy(() -> plan(SKIP)).hasStackTraceContaining("Give that table " + NO_DELAY);
    assertThat(plan(SKIP + ", " + NO_DELAY)).contains("Sink");
    assertThat(plan("'scan.startup.mode'='latest-offset'")).contains("Sink");
  }

  private String plan(String options) {
    return tables.explainSql("INSERT INTO t SELECT * FROM pg /*+ OPTIONS(" + options + ") */");
  }
}
