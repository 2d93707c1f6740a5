package dev.thaw.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A PostgreSQL server of our own: on loopback and a free port, in a temporary folder. */
public final class Postgres implements AutoCloseable {

  // PostgreSQL refuses to run as root.
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private final PostgresPrograms programs;
  private final TemporaryFolder home;
  private final Path folder;
  private final Path data;
  private final int port;
  private final String password = UUID.randomUUID().toString();

  private Postgres(PostgresPrograms programs) throws IOException {
    this.programs = programs;
    this.port = Loopback.freePort();
    this.home = TemporaryFolder.create("thaw-postgres-");
    this.folder = home.path();
    this.data = folder.resolve("data");
  }

  public static Postgres start(PostgresPrograms programs) throws IOException {
    Postgres postgres = new Postgres(programs);
    try {
      postgres.boot();
      return postgres;
    } catch (IOException e) {
      postgres.close();
      throw e;
    }
  }

  private void boot() throws IOException {
    Path passwordFile = Files.writeString(folder.resolve("password"), password);
    if (ROOT) {
      var nobody =
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
      Files.setOwner(folder, nobody);
      Files.setOwner(passwordFile, nobody);
    }
    asOwner(
        "initdb",
        "--username=postgres",
        "--auth=scram-sha-256",
        "--pwfile=" + passwordFile,
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
    Files.writeString(
        data.resolve("postgresql.conf"),
        """
        listen_addresses = '%s'
        port = %d
        unix_socket_directories = ''
        wal_level = logical
        fsync = off
        """
            .formatted(Loopback.HOST, port),
        StandardOpenOption.APPEND);
    Path log = folder.resolve("server.log");
    try {
      asOwner("pg_ctl", "start", "--wait", "--log=" + log);
    } catch (IOException e) {
      throw new IOException(
          e.getMessage() + (Files.exists(log) ? "\n" + Files.readString(log) : ""), e);
    }
  }

  public int port() {
    return port;
  }

  public String password() {
    return password;
  }

  /** Returns the rows, one a line. */
  public List<String> sql(String statements) throws IOException {
    return Program.run(
            "psql",
            command(
                "psql",
                "--no-psqlrc",
                "--quiet",
                "--tuples-only",
                "--no-align",
                "--command",
                statements),
            folder)
        .lines()
        .toList();
  }

  /** One of PostgreSQL's programs, set up for this server and no other. */
  public ProcessBuilder command(String program, String... arguments) {
    List<String> line = new ArrayList<>(List.of(programs.path(program)));
    line.addAll(List.of(arguments));
    ProcessBuilder command = new ProcessBuilder(line).directory(folder.toFile());
    Map<String, String> environment = command.environment();
    environment.keySet().removeIf(name -> name.startsWith("PG"));
    environment.putAll(
        Map.of(
            "PGDATA",
            data.toString(),
            "PGHOST",
            Loopback.HOST,
            "PGPORT",
            Integer.toString(port),
            "PGUSER",
            "postgres",
            "PGPASSWORD",
            password,
            "LC_ALL",
            "C"));
    return command;
  }

  private void asOwner(String program, String... arguments) throws IOException {
    ProcessBuilder command = command(program, arguments);
    if (ROOT) {
      String group = Program.run("id", new ProcessBuilder("id", "-g", "nobody"), folder).strip();
      command
          .command()
          .addAll(0, List.of("setpriv", "--reuid=nobody", "--regid=" + group, "--clear-groups"));
    }
    Program.run(program, command, folder);
  }

  @Override
  public void close() throws IOException {
    try (home) {
      if (Files.exists(data.resolve("postmaster.pid"))) {
        asOwner("pg_ctl", "stop", "--wait", "--mode=immediate");
      }
    }
  }
}
