package dev.thaw.servers.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.servers.Program;
import dev.thaw.servers.TemporaryFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A small JVM that starts quickly, with a log and temporary files of its own. */
public final class Jvm {
  private static final List<String> FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:CompileThresholdScaling=2",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-Xms128m",
          "-Xmn24m",
          "-XX:MetaspaceSize=200m",
          "-Xmx512m",
          // So that a full collection leaves only what is really held.
          "-XX:SoftRefLRUPolicyMSPerMB=0",
          "-Xlog:disable",
          // Flink's option for this does not reach the transport, which then has ten seconds.
          "-Dpekko.remote.classic.startup-timeout=300s",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");
  // As in the configuration that Flink ships.
  private static final List<String> OPENED =
      List.of(
          "lang",
          "lang.reflect",
          "io",
          "net",
          "nio",
          "text",
          "time",
          "util",
          "util.concurrent",
          "util.concurrent.atomic",
          "util.concurrent.locks");

  private final String name;
  private final Path log;
  private final TemporaryFolder scratch;
  private final Process process;

  Jvm(String name, Path logs, List<Path> classPath, List<String> arguments) throws IOException {
    this.name = name;
    this.log = logs.resolve(name + ".out");
    this.scratch = TemporaryFolder.create("thaw-" + name + "-");
    List<String> line = new ArrayList<>(FLAGS);
    OPENED.forEach(opened -> line.add("--add-opens=java.base/java." + opened + "=ALL-UNNAMED"));
    line.add("-Djava.io.tmpdir=" + scratch.path());
    line.add("-Duser.home=" + scratch.path());

    line.addAll(arguments);
    ProcessBuilder command =
        Program.java(classPath, line)
            .directory(scratch.path().toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    command.environment().keySet().removeIf(key -> key.matches("(FLINK|HADOOP)_.*"));
    command.environment().put("FLINK_CONF_DIR", logs.toString());
    this.process = command.start();
  }

  public String name() {
    return name;
  }

  OutputStream input() {
    return process.getOutputStream();
  }

  /** Everything that it has printed. */
  public String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  public void checkRunning() throws IOException {
    if (!process.isAlive()) {
      String output = output();
      String end = output.substring(Math.max(0, output.length() - 4000));
      throw new IOException(name + " ended with status " + process.exitValue() + ":\n" + end);
    }
  }

  /** Runs one of {@code jcmd}'s commands in it. */
  public String diagnose(String... command) throws IOException {
    ProcessBuilder jcmd =
        new ProcessBuilder(
            Program.jdkTool("jcmd"), "-J-XX:TieredStopAtLevel=1", "" + process.pid());
    jcmd.command().addAll(List.of(command));
    return Program.run("jcmd", jcmd, scratch.path());
  }

  /** SIGKILL: no shutdown hook runs and nothing is flushed. Its local files are lost too. */
  void kill() throws IOException {
    process.destroyForcibly().onExit().join();
    if (Files.exists(scratch.path())) {
      scratch.close();
    }
  }
}
