package dev.thaw.cluster;

import dev.thaw.servers.flink.FlinkDistribution;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The oldest and the newest Flink that Thaw runs on, each with the shaded jar in {@code lib/}. */
enum FlinkRelease {
  /** Apache's distribution. */
  OLDEST("2.1"),
  /** Put together from Maven's jars. */
  NEWEST("2.3");

  static final Path ROOT = Path.of(System.getProperty("thaw.root"));
  static final Path TARGET = ROOT.resolve("testing/cluster/target");
  static final String THAW_VERSION = System.getProperty("thaw.version");

  private static final Path INSTALLED =
      Path.of(System.getenv().getOrDefault("FLINK_2_1_HOME", "/opt/flink-2.1/pyflink"));
  private static final String MISSING =
      "Flink 2.1.0 was not found in "
          + INSTALLED
          + ". Download it from flink.apache.org, unpack it and set FLINK_2_1_HOME.";

  final String release;

  FlinkRelease(String release) {
    this.release = release;
  }

  FlinkDistribution withThaw() throws IOException {
    FlinkDistribution stock =
        switch (this) {
          case OLDEST ->
              FlinkDistribution.of(
                  Servers.installed(Optional.of(INSTALLED).filter(Files::isDirectory), MISSING),
                  TARGET.resolve("flink-oldest"));
          case NEWEST -> FlinkDistribution.of(TARGET.resolve("flink-newest"));
        };
    return stock.with(ROOT.resolve("flink-sql/target/thaw-flink-" + THAW_VERSION + ".jar"));
  }
}
