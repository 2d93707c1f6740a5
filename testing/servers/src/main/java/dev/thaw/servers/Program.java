package dev.thaw.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A child process whose errors go to a log file. Closing it ends it. */
public final class Program implements AutoCloseable {
  private final String name;
  private final Process process;
  private final Path log;

  private Program(String name, Process process, Path log) {
    this.name = name;
    this.process = process;
    this.log = log;
  }

  /** Looks for an executable on PATH, and then in one more folder. */
  public static Optional<Path> find(String name, String folder) {
    return Stream.concat(searchPath(), Stream.of(Path.of(folder)))
        .map(each -> each.resolve(name).toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst();
  }

  static Stream<Path> searchPath() {
    String path = System.getenv().getOrDefault("PATH", "");
    return Pattern.compile(File.pathSeparator).splitAsStream(path).map(Path::of);
  }

  /**
   * PostgreSQL and Elasticsearch refuse to run as root, so root runs them as {@code nobody}. That
   * user gets the folder, with all that it holds.
   */
  static ProcessBuilder unprivileged(Path folder, ProcessBuilder command) throws IOException {
    if ("root".equals(System.getProperty("user.name"))) {
      String group = run("id", new ProcessBuilder("id", "-g", "nobody")).strip();
      run("chown", new ProcessBuilder("chown", "-R", "nobody", folder.toString()));
      command
          .command()
          .addAll(0, List.of("setpriv", "--reuid=nobody", "--regid=" + group, "--clear-groups"));
    }
    return command;
  }

  /** The command for a JVM of this JDK. The arguments are its options, main class and the rest. */
  public static ProcessBuilder java(List<Path> classPath, List<String> arguments) {
    String path = String.join(File.pathSeparator, classPath.stream().map(Path::toString).toList());
    ProcessBuilder command = new ProcessBuilder(jdkTool("java"), "-cp", path);
    command.command().addAll(arguments);
    return command;
  }

  public static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  public static Program start(String name, ProcessBuilder command, Path logFolder)
      throws IOException {
    Program program = startWithInput(name, command, logFolder);
    program.input().close();
    return program;
  }

  /** Starts a program whose {@link #input} stays open. */
  public static Program startWithInput(String name, ProcessBuilder command, Path logFolder)
      throws IOException {
    Path log = Files.createTempFile(logFolder, name, ".log");
    return new Program(name, command.redirectError(log.toFile()).start(), log);
  }

  /** Runs a program to its end, and returns what it printed. */
  public static String run(String name, ProcessBuilder command) throws IOException {
    try (TemporaryFolder logs = TemporaryFolder.create("thaw-log-")) {
      return run(name, command, logs.path());
    }
  }

  /** The same, and keeps its log. */
  public static String run(String name, ProcessBuilder command, Path logFolder) throws IOException {
    try (Program program = start(name, command, logFolder)) {
      String output = new String(program.output().readAllBytes(), UTF_8);
      if (program.process.onExit().join().exitValue() != 0) {
        throw program.ended();
      }
      return output;
    }
  }

  public OutputStream input() {
    return process.getOutputStream();
  }

  public InputStream output() {
    return process.getInputStream();
  }

  public void checkRunning() throws IOException {
    if (!process.isAlive()) {
      throw ended();
    }
  }

  private IOException ended() throws IOException {
    String errors = new String(Files.readAllBytes(log), UTF_8).strip();
    return new IOException(name + " ended with status " + process.exitValue() + ":\n" + errors);
  }

  /** Leaves the output open, so that what the program printed last can still be read. */
  @Override
  public void close() {
    // Its children must end too, such as the node that Elasticsearch's launcher starts.
    List<ProcessHandle> children = process.descendants().toList();
    process.toHandle().destroy();
    process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join();
    process.toHandle().destroyForcibly();
    process.onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
