package dev.thaw.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** PostgreSQL from its installed programs, in a temporary folder. */
final class LocalPostgres implements Server {
  private final PostgresPrograms programs =
      PostgresPrograms.find()
          .orElseThrow(() -> new NotInstalledException(PostgresPrograms.MISSING));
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
    command.command().set(0, programs.path(line.get(0)));
    command.environment().keySet().removeIf(name -> name.startsWith("PG"));
    command.environment().putAll(environment);
    command.environment().putAll(Map.of("PGDATA", data.toString(), "LC_ALL", "C"));
    return command;
  }

  private void asOwner(String... line) throws IOException {
    Program.run(line[0], Unprivileged.in(home.path(), command(List.of(line))));
  }

  @Override
  public void close() throws IOException {
    try (home) {
      stop();
    }
  }
}
