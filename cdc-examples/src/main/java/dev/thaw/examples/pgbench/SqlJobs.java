package dev.thaw.examples.pgbench;

import dev.thaw.servers.Postgres;
import dev.thaw.servers.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts SQL files with {@code thaw sql}, each on an embedded Flink of its own.
 *
 * @param root the built checkout
 * @param folder for the warehouse, logs and Flink's temporary files
 */
record SqlJobs(Path root, Path folder) {
  Path warehouse() {
    return folder.resolve("warehouse");
  }

  Path file(String name) {
    return root.resolve("cdc-examples/pgbench").resolve(name);
  }

  Program startPipeline(Postgres postgres) throws IOException {
    String sql =
        Files.readString(file("pipeline.sql"))
            .replace("${port}", Integer.toString(postgres.port()))
            .replace("${password}", postgres.password());
    Path filled = Files.writeString(folder.resolve("pipeline.sql"), sql);
    Path connector = root.resolve("cdc-examples/target/postgres-cdc.jar");
    return Program.start(
        "pipeline.sql",
        thawSql(filled, "--jar", connector.toString())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD),
        folder);
  }

  /** Its output is one JSON object per change. */
  Program startChangelog() throws IOException {
    return Program.start(
        "changelog.sql", thawSql(file("changelog.sql"), "--format", "json"), folder);
  }

  private ProcessBuilder thawSql(Path script, String... options) {
    List<String> line =
        new ArrayList<>(
            List.of(
                root.resolve("thaw").toString(),
                "sql",
                "-f",
                script.toString(),
                "--warehouse",
                warehouse().toString()));
    line.addAll(List.of(options));
    ProcessBuilder command = new ProcessBuilder(line).directory(folder.toFile());
    command.environment().put("THAW_LIB", root.resolve("cli/target/lib").toString());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    // A run is too short to pay for the optimizing compiler.
    command.environment().putIfAbsent("THAW_JAVA_OPTS", "-Xmx1g -XX:TieredStopAtLevel=1");
    return command;
  }
}
