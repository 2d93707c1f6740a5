package dev.thaw.servers.flink;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.thaw.servers.Http;
import dev.thaw.servers.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A JobManager's REST API. While there is no JobManager to ask, the answers are empty. */
public record FlinkRest(int port) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public String version() {
    return get("/overview").path("flink-version").asText();
  }

  Set<String> taskManagers() {
    return Set.copyOf(get("/taskmanagers").findValuesAsText("id"));
  }

  /** Such as {@code RUNNING}. */
  public String state(String job) {
    return get("/jobs/" + job + "/status").path("status").asText();
  }

  /** The stack traces of the job's latest failures, newest first. */
  public List<String> failures(String job) {
    List<String> traces = new ArrayList<>();
    for (JsonNode entry : get("/jobs/" + job + "/exceptions").at("/exceptionHistory/entries")) {
      traces.add(entry.path("stacktrace").asText());
    }
    return traces;
  }

  public void cancel(String job) throws IOException {
    call("PATCH", "/jobs/" + job + "?mode=cancel", "");
  }

  /** Stops a job with a savepoint, and returns where that is. */
  public String stop(String job) throws IOException {
    return operate(job, "stop", "savepoints").path("location").asText();
  }

  /** Takes a savepoint of a job that keeps running, and returns where it is. */
  public String savepoint(String job) throws IOException {
    return operate(job, "savepoints", "savepoints").path("location").asText();
  }

  public void checkpoint(String job) throws IOException {
    operate(job, "checkpoints", "checkpoints");
  }

  /** Whether every task has started, as a checkpoint needs. */
  public boolean runsAllTasks(String job) {
    JsonNode vertices = get("/jobs/" + job).path("vertices");
    return !vertices.isEmpty()
        && vertices
            .valueStream()
            .allMatch(v -> v.at("/tasks/RUNNING").equals(v.path("parallelism")));
  }

  private JsonNode operate(String job, String operation, String results) throws IOException {
    String jobPath = "/jobs/" + job + "/";
    String request = call("POST", jobPath + operation, "{}").path("request-id").asText();
    String status = jobPath + results + "/" + request;
    Wait.until(
        status + " is complete",
        () -> call("GET", status, "").at("/status/id").asText().equals("COMPLETED"));
    JsonNode outcome = call("GET", status, "").path("operation");
    List<String> failure = outcome.findValuesAsText("stack-trace");
    if (!failure.isEmpty()) {
      throw new IOException(status + " failed: " + failure.get(0));
    }
    return outcome;
  }

  private JsonNode get(String path) {
    try {
      return call("GET", path, "");
    } catch (IOException noJobManager) {
      return MissingNode.getInstance();
    }
  }

  private JsonNode call(String method, String path, String body) throws IOException {
    return JSON.readTree(Http.request(port, method, path, body));
  }
}
