package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.cli.internal.command.Streams;
import dev.thaw.cli.internal.command.ThawCommand;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Runs the command in this process, on one warehouse. */
record Cli(Path warehouse) {
  /** What a command has printed so far, and how it ends. */
  static final class Run {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final StringWriter err = new StringWriter();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private Thread thread;

    String out() {
      return out.toString(UTF_8);
    }

    String err() {
      return err.toString();
    }

    int status() {
      return status.join();
    }

    /** The output of a command that must succeed. */
    List<String> lines() {
      assertThat(status()).as(this::err).isZero();
      return out().lines().toList();
    }

    /** The message of a command that must fail. */
    String failure() {
      assertThat(status()).as(this::out).isNotZero();
      return err();
    }

    List<String> awaitLines(int count) throws InterruptedException {
      while (out().chars().filter(c -> c == '\n').count() < count) {
        assertThat(status).as(this::err).isNotDone();
        Thread.sleep(20);
      }
      return out().lines().toList();
    }

    boolean hasEnded() {
      return status.isDone();
    }

    int interrupt() {
      thread.interrupt();
      return status();
    }
  }

  Run run(String... args) {
    return typing("", false, args);
  }

  Run sql(String script) {
    return run("sql", "--format", "json", "-e", script);
  }

  Run typing(String input, boolean terminal, String... args) {
    return start(
        input,
        terminal,
        Stream.concat(Stream.of(args), Stream.of("--warehouse", warehouse.toString()))
            .toArray(String[]::new));
  }

  /** Runs a command line as it is. */
  static Run start(String input, boolean terminal, String... line) {
    Run run = new Run();
    Streams streams =
        new Streams(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new Output(run.out),
            new PrintWriter(run.err),
            terminal,
            false);

    run.thread = new Thread(() -> run.status.complete(ThawCommand.run(streams, line)));
    run.thread.setUncaughtExceptionHandler((thread, e) -> run.status.completeExceptionally(e));
    run.thread.start();
    return run;
  }

  Table create(String name, Schema schema) {
    try (Catalog catalog = Catalog.open(warehouse)) {
      if (!catalog.databaseExists("default")) {
        catalog.createDatabase("default", Map.of());
      }
      return catalog.createTable(
          TableName.parse(name), schema, PartitionSpec.unpartitioned(), Map.of());
    }
  }

  /** A table {@code default.t} of a key {@code id} and a string {@code v}. */
  Table createKeyed() {
    return create(
        "t",
        Schema.builder()
            .required("id", Types.INT)
            .optional("v", Types.STRING)
            .primaryKey("id")
            .build());
  }

  /** A table's first column, sorted, as Iceberg's library reads it. */
  List<Integer> numbers(String table) {
    try (Catalog catalog = Catalog.open(warehouse)) {
      return Judge.rows(catalog.loadTable(TableName.parse(table))).stream()
          .map(row -> (Integer) row.get(0))
          .sorted()
          .toList();
    }
  }

  /** Commits rows, and returns the snapshot's id. */
  static String insert(Table table, Row... rows) {
    try (TableWriter writer = table.newWriter()) {
      Stream.of(rows).forEach(writer::insert);
      return Long.toString(writer.commit().orElseThrow().id());
    }
  }
}
