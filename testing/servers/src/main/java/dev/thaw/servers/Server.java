package dev.thaw.servers;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Runs a {@link TemporaryServer}, in a container or in a local process. */
interface Server extends AutoCloseable {
  /** How to run a server in a container, where it listens on the same port as outside. */
  record Image(String name, int port, Map<String, String> environment, List<String> command) {}

  /** Starts the server. After {@link #stop}, it keeps the data that it had. */
  void start() throws IOException;

  void stop() throws IOException;

  void checkRunning() throws IOException;

  /** One of the server's own programs, set up to reach it. */
  ProcessBuilder command(List<String> line);

  /** Ends the server and removes its data. */
  @Override
  void close() throws IOException;
}
