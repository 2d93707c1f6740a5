package dev.thaw.servers;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server on loopback, with a free port and a random password. It runs in a container if a Docker
 * engine answers, and else in a local process. {@code THAW_SERVERS} overrides that choice.
 */
abstract class TemporaryServer implements AutoCloseable {
  private final int port = Loopback.freePort();
  private final String password = UUID.randomUUID().toString();
  private @Nullable Server server;

  TemporaryServer() throws IOException {}

  abstract Server.Image image();

  /** Sets the server up from installed programs, without starting it. */
  abstract Server install() throws IOException;

  /** Fails while the server does not answer yet. */
  abstract void probe() throws IOException;

  /** Returns once the server answers. */
  static <S extends TemporaryServer> S started(S created) throws IOException {
    TemporaryServer base = created;
    base.server = usesDocker() ? new DockerServer(base.image()) : base.install();
    try {
      base.startAndAwait();
      return created;
    } catch (IOException | RuntimeException e) {
      try (base) {
        throw e;
      }
    }
  }

  final void startAndAwait() throws IOException {
    server().start();
    if (!Wait.reaches(this::answers)) {
      // Fails with the reason.
      probe();
    }
  }

  private boolean answers() throws IOException {
    server().checkRunning();
    try {
      probe();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  final Server server() {
    return requireNonNull(server);
  }

  public int port() {
    return port;
  }

  public String password() {
    return password;
  }

  /** Ends the server and removes its data. */
  @Override
  public void close() throws IOException {
    server().close();
  }

  private static boolean usesDocker() {
    String choice = System.getenv().getOrDefault("THAW_SERVERS", "");
    return switch (choice) {
      case "local" -> false;
      case "docker" -> true;
      case "" -> isDockerSetUp() && DockerServer.engineAnswers();
      default ->
          throw new IllegalArgumentException(
              "THAW_SERVERS is '" + choice + "'. Set it to 'local' or 'docker', or unset it.");
    };
  }

  /** A quick check before the slow search for an engine. Only a local engine can use loopback. */
  private static boolean isDockerSetUp() {
    String host = System.getenv("DOCKER_HOST");
    return host != null
        ? host.startsWith("unix:")
        : Stream.of("/var/run", System.getProperty("user.home") + "/.docker/run")
            .anyMatch(folder -> Files.exists(Path.of(folder, "docker.sock")));
  }
}
