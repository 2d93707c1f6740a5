package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.common.internal.WorkspaceOptions;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.compact.TaskRunner;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Runs compaction's tasks as a Flink job, and brings their results back to be committed. */
record FlinkTaskRunner(
    ProcedureContext context, String jobName, TableLoader loader, OptionValues workspace)
    implements TaskRunner {
  // Flink's collect refuses a record beyond 2 MB.
  private static final int PIECE_BYTES = 256 << 10;

  @Override
  public <R extends Serializable> void run(
      List<? extends Task<R>> tasks, long maxParallelism, Consumer<R> results) {
    if (tasks.isEmpty()) {
      return;
    }
    try (CloseableIterator<Tuple2<Integer, byte[]>> pieces = start(tasks, maxParallelism)) {
      Map<Integer, ByteArrayOutputStream> bySubtask = new HashMap<>();
      int left = tasks.size();
      while (pieces.hasNext()) {
        Tuple2<Integer, byte[]> piece = pieces.next();
        ByteArrayOutputStream result =
            bySubtask.computeIfAbsent(piece.f0, subtask -> new ByteArrayOutputStream());
        result.write(piece.f1);
        if (piece.f1.length == 0) {
          bySubtask.remove(piece.f0);
          left--;
          results.accept(
              InstantiationUtil.<R>deserializeObject(
                  result.toByteArray(), getClass().getClassLoader()));
        }
      }
      if (left != 0) {
        throw new IllegalStateException(
            String.format(
                "The job '%s' ended with %s tasks not run. Call the procedure again.",
                jobName, left));
      }
    } catch (Exception e) {
      Optional<ThawException> known =
          ExceptionUtils.findSerializedThrowable(
              e, ThawException.class, getClass().getClassLoader());
      if (known.isPresent()) {
        throw known.get();
      }
      throw new IllegalStateException(
          "The job '" + jobName + "' failed. The table's rows are unchanged", e);
    }
  }

  private CloseableIterator<Tuple2<Integer, byte[]>> start(
      List<? extends Task<?>> tasks, long maxParallelism) throws Exception {
    StreamExecutionEnvironment env = environment();
    List<byte[]> encoded = new ArrayList<>();
    for (Task<?> task : tasks) {
      encoded.add(InstantiationUtil.serializeObject(task));
    }
    int parallelism =
        (int) Math.min(maxParallelism, Math.min(tasks.size(), Math.max(1, env.getParallelism())));
    return env.fromData(encoded, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .name("Tasks")
        .setParallelism(1)
        .rebalance()
        .flatMap(
            new Work(FlinkStorage.extend(loader), workspace),
            Types.<Tuple2<Integer, byte[]>>TUPLE(
                Types.INT, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO))
        .name("Work")
        .setParallelism(parallelism)
        .executeAndCollect(jobName);
  }

  /**
   * Flink creates the environment for this call alone, but with settings meant for the session's
   * long jobs.
   */
  private StreamExecutionEnvironment environment() {
    StreamExecutionEnvironment env = context.getExecutionEnvironment();
    Configuration own =
        new Configuration()
            .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    if ("local".equals(env.getConfiguration().get(DeploymentOptions.TARGET))) {
      // The job starts its own cluster, and another job of the session may hold the default port.
      own.set(RestOptions.BIND_PORT, "0").set(RestOptions.BIND_ADDRESS, "127.0.0.1");
    }
    env.configure(own);
    env.getCheckpointConfig().disableCheckpointing();
    return env;
  }

  /** Emits each result in pieces, tagged with the subtask's index. An empty piece ends a result. */
  private static final class Work extends RichFlatMapFunction<byte[], Tuple2<Integer, byte[]>> {
    private static final long serialVersionUID = 1L;

    private final TableLoader loader;
    private final OptionValues workspace;
    private transient @Nullable TaskRunner worker;

    Work(TableLoader loader, OptionValues workspace) {
      this.loader = loader;
      this.workspace = workspace;
    }

    @Override
    public void flatMap(byte[] encoded, Collector<Tuple2<Integer, byte[]>> out)
        throws IOException, ClassNotFoundException {
      TaskInfo subtask = getRuntimeContext().getTaskInfo();
      if (worker == null) {
        worker =
            TaskRunner.local(
                TableAccess.handle(loader.load()),
                WorkspaceOptions.workspace(workspace, subtask.getNumberOfParallelSubtasks()));
      }
      Task<?> task =
          InstantiationUtil.deserializeObject(
              encoded, getRuntimeContext().getUserCodeClassLoader());
      byte[] result = InstantiationUtil.serializeObject(worker.runAll(List.of(task)).get(0));
      for (int start = 0; start < result.length; start += PIECE_BYTES) {
        out.collect(
            Tuple2.of(
                subtask.getIndexOfThisSubtask(),
                Arrays.copyOfRange(result, start, Math.min(result.length, start + PIECE_BYTES))));
      }
      out.collect(Tuple2.of(subtask.getIndexOfThisSubtask(), new byte[0]));
    }
  }
}
