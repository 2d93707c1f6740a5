package dev.thaw.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The folder that holds PostgreSQL's server and client programs. */
record PostgresPrograms(Path folder) {
  static final String MISSING =
      "PostgreSQL's programs (initdb, pg_ctl, postgres, psql, pgbench) were not found. Install"
          + " them, with 'apt install postgresql' or 'brew install postgresql@17', or put their"
          + " folder on PATH.";

  private static final List<String> NEEDED =
      List.of("initdb", "pg_ctl", "postgres", "psql", "pgbench");

  /** Looks on PATH, then where pg_config points, then where package managers install. */
  static Optional<PostgresPrograms> find() {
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
        .map(folder -> new PostgresPrograms(folder.toAbsolutePath()));
  }

  String path(String program) {
    return folder.resolve(program).toString();
  }

  private static Stream<Path> fromPgConfig() {
    try {
      Process process =
          new ProcessBuilder("pg_config", "--bindir")
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      return new String(process.getInputStream().readAllBytes(), UTF_8).lines().map(Path::of);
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
