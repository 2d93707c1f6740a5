package dev.thaw.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.cli.internal.command.Streams;
import dev.thaw.cli.internal.command.ThawCommand;
import dev.thaw.cli.internal.output.Output;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;

/** {@code thaw sql}, run in this process. Closing it is Ctrl-C. */
final class ThawSql implements AutoCloseable {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final StringWriter err = new StringWriter();
  private final FutureTask<Integer> status;
  private final Thread thread;

  private ThawSql(Path warehouse, String option, String value) {
    Streams streams =
        new Streams(
            InputStream.nullInputStream(), new Output(out), new PrintWriter(err), false, false);
    status =
        new FutureTask<>(
            () ->
                ThawCommand.run(
                    streams,
                    "sql",
                    "--format",
                    "json",
                    "--warehouse",
                    warehouse.toString(),
                    option,
                    value));
    thread = new Thread(status);
    thread.start();
  }

  static ThawSql ofExample(Path warehouse, String file) {
    return new ThawSql(
        warehouse, "-f", Path.of(System.getProperty("thaw.root"), "cdc-examples", file).toString());
  }

  static ThawSql of(Path warehouse, String sql) {
    return new ThawSql(warehouse, "-e", sql);
  }

  /** Waits for it to end well. Strings in the rows have single quotes. */
  List<String> rows() throws Exception {
    assertThat(status.get()).as(err::toString).isZero();
    return out.toString(UTF_8).replace('"', '\'').lines().toList();
  }

  /** Fails if it ends first. */
  void runUntil(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      assertThat(status).as(err::toString).isNotDone();
      Thread.sleep(100);
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    assertThat(status).succeedsWithin(Duration.ofMinutes(1));
  }
}
