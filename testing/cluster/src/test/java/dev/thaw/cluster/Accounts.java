package dev.thaw.cluster;

import dev.thaw.row.Row;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Postgres;
import dev.thaw.servers.Program;
import dev.thaw.servers.Wait;
import dev.thaw.servers.flink.SqlClient;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL with 10,000 accounts, and pgbench at work on them. */
final class Accounts implements AutoCloseable {
  /** From this number on, an account is inserted once and never changed. */
  static final int FIRST_NEW_ACCOUNT = 10_001;

  private final Postgres postgres = Servers.postgres();
  private final Path folder;
  private Program pgbench;

  Accounts(Path folder) throws IOException {
    this.folder = folder;
  }

  void open() throws IOException {
    try (InputStream script = Accounts.class.getResourceAsStream("/chaos/load.pgbench")) {
      Files.copy(script, folder.resolve("load.pgbench"));
    }
    Program.run("pgbench", postgres.command("pgbench", "--initialize", "--init-steps=dtp"), folder);
    postgres.sql(
        """
        ALTER TABLE pgbench_accounts REPLICA IDENTITY FULL;
        INSERT INTO pgbench_accounts SELECT n, 1 + n %% 3, 0 FROM generate_series(1, %d - 1) n;
        CREATE SEQUENCE new_aid START %<d
        """
            .formatted(FIRST_NEW_ACCOUNT));
  }

  /** Declares the accounts and their changes as the table {@code postgres_accounts}. */
  void declareIn(SqlClient sql) throws IOException {
    // Without the last two options, this connector loses changes: see docs/guarantees.md.
    sql.run(
        """
        CREATE TEMPORARY TABLE postgres_accounts (
          aid INT, bid INT, abalance INT, PRIMARY KEY (aid) NOT ENFORCED
        ) WITH (
          'connector'='postgres-cdc', 'hostname'='%s', 'port'='%d', 'username'='postgres',
          'password'='%s', 'database-name'='postgres', 'schema-name'='public',
          'table-name'='pgbench_accounts', 'slot.name'='thaw', 'decoding.plugin.name'='pgoutput',
          'scan.incremental.snapshot.enabled'='true', 'scan.incremental.snapshot.backfill.skip'='true',
          'scan.lsn-commit.checkpoints-num-delay'='0')
        """
            .formatted(Loopback.HOST, postgres.port(), postgres.password()));
  }

  void startLoad(long seed) throws IOException {
    ProcessBuilder command =
        postgres.command(
            "pgbench",
            "--no-vacuum",
            "--client=2",
            "--rate=25",
            "--time=86400",
            "--random-seed=" + (seed >>> 1),
            "--file=load.pgbench");
    pgbench =
        Program.start(
            "pgbench",
            command.directory(folder.toFile()).redirectOutput(ProcessBuilder.Redirect.DISCARD),
            folder);
  }

  void stopLoad() throws IOException {
    pgbench.checkRunning();
    pgbench.close();
    Wait.until(
        "pgbench's last statements have run",
        () ->
            postgres
                .sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'pgbench'")
                .isEmpty());
  }

  /** Adds an account, and returns its number. */
  int addAccount() throws IOException {
    return Integer.parseInt(
        postgres
            .sql("INSERT INTO pgbench_accounts VALUES (nextval('new_aid'), 1, 0) RETURNING aid")
            .get(0));
  }

  List<Row> accounts() throws IOException {
    return postgres.sql("SELECT aid, bid, abalance FROM pgbench_accounts").stream()
        .map(line -> Row.of(Stream.of(line.split("\\|")).map(Integer::valueOf).toArray()))
        .toList();
  }

  @Override
  public void close() throws IOException {
    try (postgres) {
      if (pgbench != null) {
        pgbench.close();
      }
    }
  }
}
