package dev.thaw.servers;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A server on loopback, in a container where Docker runs and in a local process otherwise. */
interface Server extends AutoCloseable {
  /** How to run a server in a container, where it listens on the same port as outside. */
  record Image(String name, int port, Map<String, String> environment, List<String> command) {}

  /** Sets a server up from installed programs, without starting it. */
  interface Local {
    Server install() throws IOException;
  }

  /** Fails while the server does not answer yet. */
  interface Probe {
    void ask(Server server) throws IOException;
  }

  /** Returns once the server answers. */
  static Server start(Image image, Local local, Probe probe) throws IOException {
    Server server = Docker.isChosen() ? new DockerServer(image) : local.install();
    try {
      server.start();
      server.await(probe);
      return server;
    } catch (IOException | RuntimeException e) {
      try (server) {
        throw e;
      }
    }
  }

  /** Starts the server. After {@link #stop}, it keeps the data that it had. */
  void start() throws IOException;

  void stop() throws IOException;

  void checkRunning() throws IOException;

  /** One of the server's own programs, set up to reach it. */
  ProcessBuilder command(List<String> line);

  default void await(Probe probe) throws IOException {
    boolean answers =
        Wait.reaches(
            () -> {
              checkRunning();
              try {
                probe.ask(this);
                return true;
              } catch (IOException notYet) {
                return false;
              }
            });
    if (!answers) {
      // Fails with the reason.
      probe.ask(this);
    }
  }

  /** Ends the server and removes its data. */
  @Override
  void close() throws IOException;
}
