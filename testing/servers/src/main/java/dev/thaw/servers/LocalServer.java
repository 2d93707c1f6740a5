package dev.thaw.servers;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A server that is one child process, with its files in a temporary folder. */
final class LocalServer implements Server {
  private final String name;
  private final TemporaryFolder home;
  private final Function<List<String>, ProcessBuilder> commands;
  private final Setup setup;
  private @Nullable ProcessBuilder command;
  private @Nullable Program program;

  /** Fills the folder, and returns the command that runs the server there. */
  interface Setup {
    ProcessBuilder in(Path folder) throws IOException;
  }

  /** {@code commands} sets one of the server's programs up to reach it. */
  LocalServer(String name, Function<List<String>, ProcessBuilder> commands, Setup setup)
      throws IOException {
    this.commands = commands;
    this.name = name;
    this.setup = setup;
    this.home = TemporaryFolder.create("thaw-" + name + "-");
  }

  @Override
  public void start() throws IOException {
    if (command == null) {
      command =
          setup
              .in(home.path())
              .directory(home.path().toFile())
              .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    }
    program = Program.start(name, command, home.path());
  }

  @Override
  public void stop() {
    if (program != null) {
      program.close();
    }
  }

  @Override
  public void checkRunning() throws IOException {
    requireNonNull(program).checkRunning();
  }

  @Override
  public ProcessBuilder command(List<String> line) {
    return commands.apply(line).directory(home.path().toFile());
  }

  @Override
  public void close() throws IOException {
    try (home) {
      stop();
    }
  }
}
