package dev.thaw.servers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A temporary PostgreSQL server, on loopback and a free port. */
public final class Postgres extends TemporaryServer {
  public static final String IMAGE = "postgres:15.18";
  private static final List<String> SETTINGS = List.of("--wal_level=logical", "--fsync=off");

  private final Map<String, String> environment =
      Map.of(
          "PGHOST",
          Loopback.HOST,
          "PGPORT",
          String.valueOf(port()),
          "PGUSER",
          "postgres",
          "PGPASSWORD",
          password(),
          "POSTGRES_PASSWORD",
          password());

  private Postgres() throws IOException {}

  public static Postgres start() throws IOException {
    return started(new Postgres());
  }

  @Override
  Server.Image image() {
    List<String> command = new ArrayList<>(List.of("docker-entrypoint.sh", "postgres"));
    command.addAll(SETTINGS);
    return new Server.Image(IMAGE, port(), environment, command);
  }

  @Override
  Server install() throws IOException {
    return LocalPostgres.install(environment, SETTINGS);
  }

  @Override
  void probe() throws IOException {
    sql("SELECT 1");
  }

  /** Returns the rows, one a line. */
  public List<String> sql(String statements) throws IOException {
    ProcessBuilder psql =
        command("psql", "--no-psqlrc", "-q", "--tuples-only", "--no-align", "-c", statements);
    return Program.run("psql", psql).lines().toList();
  }

  /**
   * One of PostgreSQL's programs, set up for this server and no other. It may run in a container,
   * so give it files by standard input.
   */
  public ProcessBuilder command(String program, String... arguments) {
    return server().command(Stream.concat(Stream.of(program), Stream.of(arguments)).toList());
  }
}
