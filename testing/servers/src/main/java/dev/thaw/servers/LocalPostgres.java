package dev.thaw.servers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** PostgreSQL from its installed programs, in a temporary folder. */
final class LocalPostgres {
  private static final List<String> NEEDED = List.of("initdb", "postgres", "psql", "pgbench");
  private static final String CREATE =
      "initdb -D data --username=postgres --auth=scram-sha-256 --pwfile=password --encoding=UTF8"
          + " --no-locale --no-sync";

  // SIGTERM would wait for every client to leave, so the shell turns it into an immediate shutdown.
  private static final String SERVE =
      "trap 'kill -QUIT $!; wait' TERM INT; \"$0\" -D data \"$@\" & wait $!";

  private LocalPostgres() {}

  /** {@code options} are for the program {@code postgres}. */
  static Server install(Map<String, String> environment, List<String> options) throws IOException {
    Path programs = findPrograms();
    Function<List<String>, ProcessBuilder> commands =
        line -> {
          ProcessBuilder command = new ProcessBuilder(new ArrayList<>(line));
          command.command().set(0, programs.resolve(line.get(0)).toString());
          command.environment().keySet().removeIf(name -> name.startsWith("PG"));
          command.environment().putAll(environment);
          command.environment().put("LC_ALL", "C");
          return command;
        };
    return new LocalServer(
        "postgres",
        commands,
        folder -> {
          Files.writeString(folder.resolve("password"), environment.get("PGPASSWORD"));
          ProcessBuilder create =
              commands.apply(List.of(CREATE.split(" "))).directory(folder.toFile());
          Program.run("initdb", Program.unprivileged(folder, create));
          ProcessBuilder serve = commands.apply(List.of("postgres", "-h", Loopback.HOST, "-k", ""));
          serve.command().addAll(options);
          serve.command().addAll(0, List.of("sh", "-c", SERVE));
          return Program.unprivileged(folder, serve);
        });
  }

  /** Looks on PATH, then where pg_config points, then where package managers install. */
  private static Path findPrograms() throws NotInstalledException {
    return Stream.of(
            Program.searchPath(),
            fromPgConfig(),
            versions("/usr/lib/postgresql", ""),
            versions("/usr", "pgsql-"),
            versions("/opt/homebrew/opt", "postgresql"),
            versions("/usr/local/opt", "postgresql"),
            versions("/home/linuxbrew/.linuxbrew/opt", "postgresql"))
        .flatMap(folders -> folders)
        .filter(folder -> NEEDED.stream().map(folder::resolve).allMatch(Files::isExecutable))
        .findFirst()
        .map(Path::toAbsolutePath)
        .orElseThrow(
            () ->
                new NotInstalledException(
                    "PostgreSQL's programs "
                        + NEEDED
                        + " were not found. Install them, with 'apt install postgresql' or 'brew"
                        + " install postgresql@17', or put their folder on PATH."));
  }

  private static Stream<Path> fromPgConfig() {
    try {
      return Program.run("pg_config", new ProcessBuilder("pg_config", "--bindir"))
          .lines()
          .map(Path::of);
    } catch (IOException notInstalled) {
      return Stream.empty();
    }
  }

  /** The {@code bin} folders of the versions installed side by side, the newest first. */
  private static Stream<Path> versions(String parent, String prefix) {
    return Stream.ofNullable(new File(parent).listFiles((folder, name) -> name.startsWith(prefix)))
        .flatMap(Stream::of)
        .sorted(Comparator.reverseOrder())
        .map(version -> version.toPath().resolve("bin"));
  }
}
