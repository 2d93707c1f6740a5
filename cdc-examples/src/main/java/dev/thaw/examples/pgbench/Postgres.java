package dev.thaw.examples.pgbench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A PostgreSQL server of our own: on loopback and a free port, in a temporary folder. */
final class Postgres implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  // PostgreSQL refuses to run as root.
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private final PostgresPrograms programs;
  private final Path folder;
  private final Path data;
  private final int port;
  private final String password = UUID.randomUUID().toString();

  private Postgres(PostgresPrograms programs, Path folder) throws IOException {
    this.programs = programs;
    this.folder = folder;
    this.data = folder.resolve("data");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      this.port = free.getLocalPort();
    }
  }

  static Postgres start(PostgresPrograms programs, Cleanup cleanup) throws IOException {
    Path folder = cleanup.open(() -> TemporaryFolder.create("thaw-postgres-")).path();
    return cleanup.open(() -> new Postgres(programs, folder).boot());
  }

  private Postgres boot() throws IOException {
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
            .formatted(LOOPBACK, port),
        StandardOpenOption.APPEND);
    Path log = folder.resolve("server.log");
    try {
      asOwner("pg_ctl", "start", "--wait", "--log=" + log);
    } catch (ExampleException e) {
      close();
      throw new ExampleException(
          e.getMessage() + (Files.exists(log) ? "\n" + Files.readString(log) : ""));
    }
    return this;
  }

  int port() {
    return port;
  }

  String password() {
    return password;
  }

  /** Returns the rows, one a line. */
  List<String> sql(String statements) throws IOException {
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
  ProcessBuilder command(String program, String... arguments) {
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
            LOOPBACK,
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
    if (Files.exists(data.resolve("postmaster.pid"))) {
      asOwner("pg_ctl", "stop", "--wait", "--mode=immediate");
    }
  }
}
