package dev.thaw.servers.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.servers.Wait;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Flink's own SQL client, driven through its standard input. */
public final class SqlClient {
  private static final String PROMPT = "Flink SQL> ";
  private static final Pattern JOB_ID = Pattern.compile("Job ID: (\\p{XDigit}{32})");

  private final Jvm process;
  private int seen;

  SqlClient(Jvm process) throws IOException {
    this.process = process;
    awaitPrompt();
  }

  /** From now on, an {@code INSERT} returns once its job is submitted. */
  public void streaming(String checkpointInterval) throws IOException {
    set("execution.runtime-mode", "streaming");
    set("execution.checkpointing.interval", checkpointInterval);
    set("table.dml-sync", false);
  }

  /** From now on, a statement returns once its job has ended. */
  public void batch() throws IOException {
    set("execution.runtime-mode", "batch");
    run("RESET 'execution.checkpointing.interval'");
    set("table.dml-sync", true);
  }

  public void set(String key, Object value) throws IOException {
    run("SET '" + key + "' = " + literal(value));
  }

  /** Runs one statement, which must have no line comments, and returns what the client printed. */
  public String run(String statement) throws IOException {
    process.input().write((statement.strip().replace('\n', ' ') + ";\n").getBytes(UTF_8));
    process.input().flush();
    String printed = awaitPrompt();
    if (printed.contains("[ERROR]")) {
      throw new IOException(statement + "\n" + printed);
    }
    return printed;
  }

  /** Runs a statement that starts a job, and returns the job's id. */
  public String submit(String statement) throws IOException {
    String printed = run(statement);
    Matcher id = JOB_ID.matcher(printed);
    if (!id.find()) {
      throw new IOException("No job was started by " + statement + "\n" + printed);
    }
    return id.group(1);
  }

  /** The rows that a statement prints, each as its cells with ", " between them. */
  public List<String> rows(String statement) throws IOException {
    return run(statement)
        .lines()
        .filter(line -> line.startsWith("|"))
        .skip(1)
        .map(line -> String.join(", ", line.substring(1).strip().split("\\s*\\|\\s*", 0)))
        .toList();
  }

  public static String literal(Object value) {
    return "'" + value.toString().replace("'", "''") + "'";
  }

  private String awaitPrompt() throws IOException {
    Wait.until(
        "the SQL client prompts",
        () -> {
          process.checkRunning();
          return process.output().indexOf(PROMPT, seen) >= 0;
        });
    String output = process.output();
    int prompt = output.indexOf(PROMPT, seen);
    String printed = output.substring(seen, prompt);
    seen = prompt + PROMPT.length();
    return printed;
  }
}
