package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.cli.internal.sql.Execution;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SessionParts;
import dev.thaw.cli.internal.sql.SqlSession;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.delegation.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class CancellationTest {
  @Test
  void aJobThatIsInterruptedWhileItIsSubmittedIsCancelled(@TempDir Path folder) throws IOException {
    StreamExecutionEnvironment flink;
    try (SessionParts parts = new SessionParts(folder, Map.of())) {
      flink =
          StreamExecutionEnvironment.getExecutionEnvironment(
              parts.configuration(RuntimeExecutionMode.STREAMING));
    }
    flink
        .fromSequence(0, Long.MAX_VALUE)
        .sinkTo(new org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink<>());
    Thread caller = Thread.currentThread();
    CompletableFuture<CompletableFuture<?>> end = new CompletableFuture<>();
    Executor interrupting =
        (Executor)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Executor.class},
                (proxy, method, arguments) -> {
                  caller.interrupt();
                  JobClient job = flink.executeAsync((StreamGraph) arguments[0]);
                  end.complete(job.getJobExecutionResult());
                  return job;
                });

    assertThatThrownBy(
            () -> SessionParts.cancelling(interrupting).executeAsync(flink.getStreamGraph()))
        .isInstanceOf(InterruptedException.class);
    assertThatThrownBy(end.join()::join).hasStackTraceContaining("JobCancellationException");
  }

  @Test
  void eachStatementCountsItsOwnRowsAndSnapshots(@TempDir Path folder) throws Exception {
    try (SqlSession session = new SqlSession(Map.of("warehouse", folder.toString()), List.of())) {
      try (Execution insert =
          session.start(
              new ScriptStatement(
                  "CREATE TABLE t AS SELECT * FROM (VALUES 1, 2, 3) v (n)", 1, 1))) {
        insert.await();
      }
      assertThat(session.counts().rowsRead()).isEqualTo(3);
      assertThat(session.counts().snapshotsCommitted()).isOne();
      session.start(new ScriptStatement("SHOW TABLES", 1, 1)).close();
      assertThat(session.counts().rowsRead()).isZero();
    }
  }
}
