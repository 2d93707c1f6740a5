package dev.thaw.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.cli.internal.command.LogFile;
import dev.thaw.cli.internal.command.Streams;
import dev.thaw.cli.internal.command.ThawCommand;
import dev.thaw.cli.internal.output.Output;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;

/** The {@code thaw} command. */
public final class Thaw {
  private Thaw() {}

  public static void main(String[] args) {
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    System.setErr(err);
    LogFile.silence();
    Streams streams =
        new Streams(
            System.in,
            new Output(new FileOutputStream(FileDescriptor.out)),
            new PrintWriter(err, true, UTF_8),
            Boolean.getBoolean("thaw.terminal"),
            true);
    System.exit(ThawCommand.run(streams, args));
  }
}
