package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.testing.SharedCluster;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A SQL session on the shared cluster, with a Thaw catalog named lake in a fresh folder. */
@ExtendWith(SharedCluster.class)
@Timeout(180)
abstract class SqlTestBase {
  @TempDir Path folder;
  StreamExecutionEnvironment env;
  StreamTableEnvironment tables;

  @BeforeEach
  void startSession() {
    session(SharedCluster.configuration());
  }

  /** As under Flink's SQL gateway, a procedure's job goes to the session's cluster. */
  private static final class ProcedureJobs extends StreamExecutionEnvironment {
    static void useSessionsCluster() {
      initializeContextEnvironment(StreamExecutionEnvironment::new);
    }
  }

  final void session(Configuration configuration) {
    ProcedureJobs.useSessionsCluster();
    env = new StreamExecutionEnvironment(configuration);
    tables =
        StreamTableEnvironment.create(
            env, EnvironmentSettings.newInstance().withConfiguration(configuration).build());
    tables.executeSql(
        "CREATE CATALOG lake WITH ('type'='thaw', 'warehouse'='" + warehouse() + "')");
    tables.useCatalog("lake");
  }

  final void batchSession() {
    session(
        SharedCluster.configuration()
            .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH));
  }

  final Path warehouse() {
    return folder.resolve("lake");
  }

  final Table table(String name) {
    return Catalog.open(warehouse()).loadTable(TableName.parse(name));
  }

  /** Runs each statement to its end. */
  final void run(String... statements) {
    for (String statement : statements) {
      finish(tables.executeSql(statement));
    }
  }

  static void finish(TableResult result) {
    result
        .getJobClient()
        .ifPresent(
            job ->
                SharedCluster.cluster()
                    .requestJobResult(job.getJobID())
                    .join()
                    .getSerializedThrowable()
                    .ifPresent(
                        failure -> {
                          throw new IllegalStateException(
                              "The job failed",
                              failure.deserializeError(SqlTestBase.class.getClassLoader()));
                        }));
  }

  /** Rows as Flink prints them, such as {@code +I[1, a]}. */
  final List<String> query(String sql) {
    return collect(sql).stream().map(Object::toString).toList();
  }

  final List<org.apache.flink.types.Row> collect(String sql) {
    try (CloseableIterator<org.apache.flink.types.Row> rows = tables.executeSql(sql).collect()) {
      return CollectionUtil.iteratorToList(rows);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  final String showCreate(String name) {
    return (String) collect("SHOW CREATE TABLE " + name).get(0).getField(0);
  }

  /** The messages of a statement's failure and of its causes. */
  final AbstractStringAssert<?> assertRefused(String sql) {
    Throwable failure = org.assertj.core.api.Assertions.catchThrowable(() -> run(sql));
    assertThat(failure).as("failure of %s", sql).isNotNull();
    return assertThat(
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .map(Throwable::getMessage)
            .collect(Collectors.joining("\n")));
  }

  /** The rows that Iceberg's library reads. */
  final List<Row> judged(String name) {
    return Judge.rows(table(name));
  }

  /** Writes rows without Flink, and returns the snapshot's id. */
  final long commit(String name, Consumer<TableWriter> changes) {
    try (TableWriter writer = table(name).newWriter()) {
      changes.accept(writer);
      return writer.commit().orElseThrow().id();
    }
  }
}
