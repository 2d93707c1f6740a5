package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.cli.internal.command.Streams;
import dev.thaw.cli.internal.command.ThawCommand;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Screen;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;

/** The {@code thaw} command. */
public final class Thaw {
  private Thaw() {}

  public static void main(String[] args) {
    OutputStream errors = new FileOutputStream(FileDescriptor.err);
    Screen screen =
        Boolean.getBoolean("thaw.screen")
            ? new Screen(errors, System.getenv().getOrDefault("NO_COLOR", "").isEmpty())
            : Screen.NONE;
    PrintStream err = new PrintStream(screen.share(errors), true, UTF_8);
    System.setErr(err);
    // Libraries must not log to the terminal. A command that starts Flink logs to a file.
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
    Streams streams =
        new Streams(
            System.in,
            new Output(new FileOutputStream(FileDescriptor.out), screen),
            new PrintWriter(err, true, UTF_8),
            Boolean.getBoolean("thaw.terminal"),
            true);
    System.exit(ThawCommand.run(streams, args));
  }
}
