package dev.thaw.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** PostgreSQL and Elasticsearch refuse to run as root, so root runs them as {@code nobody}. */
final class Unprivileged {
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private Unprivileged() {}

  /** Gives the folder, with all that it holds, to the user whom the command will run as. */
  static ProcessBuilder in(Path folder, ProcessBuilder command) throws IOException {
    if (ROOT) {
      String group = Program.run("id", new ProcessBuilder("id", "-g", "nobody")).strip();
      Program.run("chown", new ProcessBuilder("chown", "-R", "nobody", folder.toString()));
      command
          .command()
          .addAll(0, List.of("setpriv", "--reuid=nobody", "--regid=" + group, "--clear-groups"));
    }
    return command;
  }
}
