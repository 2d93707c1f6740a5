package dev.thaw.examples.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The process behind {@link FlinkProcess}: stock Flink SQL, controlled by one JSON object per line.
 * It ends with its input, or when a job fails.
 */
public final class SqlRunner {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern SET = Pattern.compile("SET '(.*)' = '(.*)'");

  private final Map<String, String> settings;
  private final Map<String, JobClient> jobs = new ConcurrentHashMap<>();

  /** Runs the SQL as a job of that name, or cancels that job if the SQL is null. */
  record Request(String name, @Nullable String sql) {}

  private SqlRunner(Map<String, String> settings) {
    this.settings = settings;
  }

  public static void main(String[] args) {
    try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      Map<String, String> settings = JSON.readerForMapOf(String.class).readValue(input.readLine());
      Configuration configuration = Configuration.fromMap(settings);
      FileSystem.initialize(
          configuration, PluginUtils.createPluginManagerFromRootFolder(configuration));
      SqlRunner runner = new SqlRunner(settings);
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        Request request = JSON.readValue(line, Request.class);
        if (request.sql() == null) {
          runner.cancel(request.name());
        } else {
          runner.run(request.name(), request.sql());
        }
        print(Map.of(FlinkProcess.DONE, request.name()));
      }
    } catch (Exception | LinkageError e) {
      die(e);
    }
    System.exit(0);
  }

  /** Waits for a batch job, and leaves a streaming one running. */
  private void run(String name, String script) throws InterruptedException, ExecutionException {
    Configuration configuration = Configuration.fromMap(settings);
    List<String> statements = new ArrayList<>();
    // Enough for the examples, which end each statement at the end of a line.
    for (String statement :
        script.replaceAll("(?m)^\\s*--.*$", "").strip().split("(?m);$\\s*", 0)) {
      Matcher set = SET.matcher(statement);
      if (set.matches()) {
        configuration.setString(set.group(1), set.group(2));
      } else {
        statements.add(statement);
      }
    }
    TableEnvironment tables = TableEnvironment.create(configuration);
    for (String statement : statements) {
      TableResult result = tables.executeSql(statement);
      JobClient job = result.getJobClient().orElse(null);
      if (job == null
          || configuration.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
        result.await();
      } else {
        jobs.put(name, job);
        new Thread(() -> follow(name, job, result, statement.startsWith("SELECT"))).start();
      }
    }
  }

  private void follow(String name, JobClient job, TableResult result, boolean query) {
    try {
      CompletableFuture<?> end = job.getJobExecutionResult();
      if (query) {
        result.collect().forEachRemaining(SqlRunner::printChange);
      }
      end.join();
    } catch (RuntimeException e) {
      if (job.equals(jobs.get(name))) {
        die(new IllegalStateException("The job " + name + " failed", e));
      }
    }
  }

  private void cancel(String name) {
    JobClient job = requireNonNull(jobs.remove(name));
    CompletableFuture<?> end = job.getJobExecutionResult();
    job.cancel().thenCompose(cancelling -> end.handle((result, cancelled) -> name)).join();
  }

  private static void printChange(Row row) {
    Map<String, @Nullable Object> change = new HashMap<>();
    change.put("_op", row.getKind().shortString());
    requireNonNull(row.getFieldNames(true))
        .forEach(column -> change.put(column, row.getField(column)));
    print(change);
  }

  private static void print(Object line) {
    System.out.println(JSON.valueToTree(line).toString());
  }

  private static void die(Throwable cause) {
    System.err.println(ExceptionUtils.stringifyException(cause));
    Runtime.getRuntime().halt(1);
  }
}
