package dev.thaw.examples.pgbench;

import dev.thaw.servers.Postgres;
import dev.thaw.servers.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs pgbench on the accounts. */
final class PgbenchLoad implements AutoCloseable {
  /** The account that is added after every other change. */
  static final int LAST_ACCOUNT = -1;

  private final Postgres postgres;
  private final Program pgbench;
  private boolean finished;

  PgbenchLoad(Postgres postgres, Checkout checkout, Path logs) throws IOException {
    this.postgres = postgres;
    Program.run("pgbench", postgres.command("pgbench", "--initialize", "--quiet"));
    postgres.sql(Files.readString(checkout.file("pgbench/prepare.sql")));
    ProcessBuilder command =
        postgres
            .command(
                "pgbench",
                "--no-vacuum",
                "--client=4",
                "--rate=100",
                "--time=3600",
                "--builtin=tpcb-like@3",
                "--file=-@1")
            .redirectInput(checkout.file("pgbench/churn.pgbench").toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    pgbench = Program.start("pgbench", command, logs);
  }

  void checkRunning() throws IOException {
    if (!finished) {
      pgbench.checkRunning();
    }
  }

  /** Stops pgbench, adds the last account, and returns all of them. */
  List<Account> finish() throws IOException {
    finished = true;
    pgbench.close();
    // A statement may still be on its way, and a pgbench in a container still runs.
    while (!postgres
        .sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name ="
                + " 'pgbench'")
        .isEmpty()) {
      Thread.onSpinWait();
    }
    postgres.sql("INSERT INTO pgbench_accounts (aid) VALUES (" + LAST_ACCOUNT + ")");
    return postgres.sql("SELECT row_to_json(a) FROM pgbench_accounts a").stream()
        .map(Account::parse)
        .toList();
  }

  @Override
  public void close() {
    pgbench.close();
  }
}
