package dev.thaw.servers.flink;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The jars of one release of Flink.
 *
 * @param lib what every process has on its class path
 * @param sqlClient the extra jars of the SQL client
 */
public record FlinkDistribution(List<Path> lib, List<Path> sqlClient) {
  /** Takes the jars in {@code lib/} and {@code opt/} of each of the folders that has them. */
  public static FlinkDistribution of(Path... homes) throws IOException {
    List<Path> lib = new ArrayList<>();
    List<Path> sqlClient = new ArrayList<>();
    for (Path home : homes) {
      lib.addAll(jars(home.resolve("lib"), "*.jar"));
      sqlClient.addAll(jars(home.resolve("opt"), "flink-{sql-client,sql-gateway,python}*.jar"));
    }
    return new FlinkDistribution(lib, sqlClient);
  }

  /** With one more jar in {@code lib/}. */
  public FlinkDistribution with(Path jar) {
    return new FlinkDistribution(Stream.concat(lib.stream(), Stream.of(jar)).toList(), sqlClient);
  }

  private static List<Path> jars(Path folder, String glob) throws IOException {
    List<Path> jars = new ArrayList<>();
    if (Files.isDirectory(folder)) {
      try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, glob)) {
        found.forEach(jars::add);
      }
    }
    Collections.sort(jars);
    return jars;
  }
}
