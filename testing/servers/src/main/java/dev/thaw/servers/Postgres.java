package dev.thaw.servers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A temporary PostgreSQL server, on loopback and a free port. */
public final class Postgres implements AutoCloseable {
  public static final String IMAGE = "postgres:15.18";
  private static final List<String> SETTINGS = List.of("wal_level=logical", "fsync=off");

  private final int port = Loopback.freePort();
  private final String password = UUID.randomUUID().toString();
  private final Server server;

  private Postgres() throws IOException {
    Map<String, String> environment =
        Map.of(
            "PGHOST",
            Loopback.HOST,
            "PGPORT",
            String.valueOf(port),
            "PGUSER",
            "postgres",
            "PGPASSWORD",
            password,
            "POSTGRES_PASSWORD",
            password);
    List<String> command = new ArrayList<>(List.of("docker-entrypoint.sh", "postgres"));
    SETTINGS.forEach(setting -> command.add("--" + setting));
    server =
        Server.start(
            new Server.Image(IMAGE, port, environment, command),
            () -> new LocalPostgres(environment, SETTINGS),
            started -> sql(started, "SELECT 1"));
  }

  public static Postgres start() throws IOException {
    return new Postgres();
  }

  public int port() {
    return port;
  }

  public String password() {
    return password;
  }

  /** Returns the rows, one a line. */
  public List<String> sql(String statements) throws IOException {
    return sql(server, statements);
  }

  private static List<String> sql(Server server, String statements) throws IOException {
    List<String> line =
        List.of("psql", "--no-psqlrc", "-q", "--tuples-only", "--no-align", "-c", statements);
    return Program.run("psql", server.command(line)).lines().toList();
  }

  /**
   * One of PostgreSQL's programs, set up for this server and no other. It may run in a container,
   * so give it files by standard input.
   */
  public ProcessBuilder command(String program, String... arguments) {
    return server.command(Stream.concat(Stream.of(program), Stream.of(arguments)).toList());
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
