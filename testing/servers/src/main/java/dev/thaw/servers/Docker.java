package dev.thaw.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Decides whether servers run in containers. {@code THAW_SERVERS} overrides the choice. */
final class Docker {
  private Docker() {}

  static boolean isChosen() {
    String choice = System.getenv().getOrDefault("THAW_SERVERS", "");
    return switch (choice) {
      case "local" -> false;
      case "docker" -> true;
      case "" -> isSetUp() && DockerServer.engineAnswers();
      default ->
          throw new IllegalArgumentException(
              "THAW_SERVERS is '" + choice + "'. Set it to 'local' or 'docker', or unset it.");
    };
  }

  /** A quick check before the slow search for an engine. Only a local engine can use loopback. */
  private static boolean isSetUp() {
    String host = System.getenv("DOCKER_HOST");
    return host != null
        ? host.startsWith("unix:")
        : Stream.of("/var/run", System.getProperty("user.home") + "/.docker/run")
            .anyMatch(folder -> Files.exists(Path.of(folder, "docker.sock")));
  }
}
