package dev.thaw.servers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** PostgreSQL from its installed programs, in a temporary folder. */
final class LocalPostgres implements Server {
  private static final List<String> NEEDED =
      List.of("initdb", "pg_ctl", "postgres", "psql", "pgbench");

  private final Path programs = findPrograms();
  private final TemporaryFolder home = TemporaryFolder.create("thaw-postgres-");
  private final Path data = home.path().resolve("data");
  private final Path log = home.path().resolve("server.log");
  private final Map<String, String> environment;
  private final List<String> settings;

  LocalPostgres(Map<String, String> environment, List<String> settings) throws IOException {
    this.environment = environment;
    this.settings = settings;
  }

  @Override
  public void start() throws IOException {
    if (!Files.exists(data)) {
      create();
    }
    try {
      asOwner("pg_ctl", "start", "--wait", "--log=" + log);
    } catch (IOException e) {
      throw new IOException(
          e.getMessage() + (Files.exists(log) ? "\n" + Files.readString(log) : ""), e);
    }
  }

  private void create() throws IOException {
    asOwner(
        "initdb",
        "--username=postgres",
        "--auth=scram-sha-256",
        "--pwfile="
            + Files.writeString(home.path().resolve("password"), environment.get("PGPASSWORD")),
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
    List<String> lines = new ArrayList<>(settings);
    lines.add("listen_addresses='" + Loopback.HOST + "'");
    lines.add("unix_socket_directories=''");
    Files.write(data.resolve("postgresql.conf"), lines, StandardOpenOption.APPEND);
  }

  @Override
  public void stop() throws IOException {
    if (isRunning()) {
      asOwner("pg_ctl", "stop", "--wait", "--mode=immediate");
    }
  }

  private boolean isRunning() {
    return Files.exists(data.resolve("postmaster.pid"));
  }

  @Override
  public void checkRunning() throws IOException {
    if (!isRunning()) {
      throw new IOException("PostgreSQL ended:\n" + Files.readString(log));
    }
  }

  @Override
  public ProcessBuilder command(List<String> line) {
    ProcessBuilder command =
        new ProcessBuilder(new ArrayList<>(line)).directory(home.path().toFile());
    command.command().set(0, programs.resolve(line.get(0)).toString());
    command.environment().keySet().removeIf(name -> name.startsWith("PG"));
    command.environment().putAll(environment);
    command.environment().putAll(Map.of("PGDATA", data.toString(), "LC_ALL", "C"));
    return command;
  }

  private void asOwner(String... line) throws IOException {
    Program.run(line[0], Program.unprivileged(home.path(), command(List.of(line))));
  }

  @Override
  public void close() throws IOException {
    try (home) {
      stop();
    }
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
