package dev.thaw.examples.pgbench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.filter.Filter;
import dev.thaw.servers.Postgres;
import dev.thaw.servers.PostgresPrograms;
import dev.thaw.servers.Program;
import dev.thaw.table.Table;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** pgbench on PostgreSQL, its changes into an Iceberg table, and out again as a changelog. */
final class PgbenchExample {
  static final TableName ACCOUNTS = new TableName("default", "accounts");

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LAST_ACCOUNT = -1;
  private static final int LOG_PHASE_COMMITS = 10;

  private final SqlJobs jobs;
  private final Cleanup cleanup;
  private final Catalog catalog;
  private final Changelog changelog = new Changelog();
  private final Watch watch;

  PgbenchExample(SqlJobs jobs, Cleanup cleanup, Consumer<String> output) throws IOException {
    this.jobs = jobs;
    this.cleanup = cleanup;
    this.catalog = cleanup.open(() -> Catalog.open(jobs.warehouse()));
    this.watch = new Watch(output, () -> commits() + " commits; read back " + changelog.counts());
  }

  Comparison run(PostgresPrograms programs) throws IOException {
    watch.say("Starting PostgreSQL from " + programs.folder() + ", with 100,000 accounts");
    Postgres postgres = cleanup.open(() -> Postgres.start(programs));
    Program.run("pgbench", postgres.command("pgbench", "--initialize", "--quiet"), jobs.folder());
    postgres.sql(
        "ALTER TABLE pgbench_accounts REPLICA IDENTITY FULL; CREATE SEQUENCE new_aid START 100001");

    watch.say("Starting pgbench: updates, deletes, re-inserts and key changes");
    Program pgbench = cleanup.open(() -> startLoad(postgres));
    Watch.Check loadRuns = pgbench::checkRunning;
    watch.add(loadRuns);

    watch.say("Starting pipeline.sql: PostgreSQL into the table");
    watch.add(cleanup.open(() -> jobs.startPipeline(postgres))::checkRunning);
    watch.until("the table exists", () -> catalog.tableExists(ACCOUNTS));

    watch.say("Starting changelog.sql: the table as a changelog");
    Program reader = cleanup.open(jobs::startChangelog);
    CompletableFuture<?> replay =
        CompletableFuture.runAsync(() -> replay(reader.output()), task -> new Thread(task).start());
    watch.add(reader::checkRunning);
    watch.add(() -> checkReplay(replay));

    // The initial snapshot sends each key once, so a key that comes back has come from the log.
    watch.until("changes come from PostgreSQL's log", () -> changelog.counts().reinserts() > 0);
    watch.say("The initial snapshot is in; following PostgreSQL's log");
    int enough = commits() + LOG_PHASE_COMMITS;
    watch.until("the table has " + enough + " commits", () -> commits() >= enough);

    watch.say("Stopping pgbench, and waiting for both jobs to catch up");
    watch.remove(loadRuns);
    pgbench.close();
    List<Account> expected = finish(postgres);
    Table table = catalog.loadTable(ACCOUNTS);
    watch.until(
        "the last change is in the table",
        () -> table.newScan().filter(Filter.equal("aid", LAST_ACCOUNT)).rows().count() > 0);
    List<Account> stored = table.newScan().rows().map(Account::of).toList();
    // If it never does, the comparison says how it differs.
    watch.reaches(() -> Comparison.differences(stored, changelog.rows()).isEmpty());
    reader.close();
    replay.exceptionally(failure -> null).join();
    checkReplay(replay);
    watch.say("Done: " + commits() + " commits; read back " + changelog.counts());
    return new Comparison(expected, stored, changelog.rows());
  }

  Changelog.Counts counts() {
    return changelog.counts();
  }

  private Program startLoad(Postgres postgres) throws IOException {
    // pgbench reads an @ in a script's path as a weight, so it gets a plain name.
    Path churn = Files.copy(jobs.file("churn.pgbench"), jobs.folder().resolve("churn.pgbench"));
    ProcessBuilder command =
        postgres.command(
            "pgbench",
            "--no-vacuum",
            "--client=4",
            "--rate=300",
            "--time=3600",
            "--builtin=tpcb-like@3",
            "--file=" + churn.getFileName() + "@1");
    return Program.start(
        "pgbench",
        command.directory(jobs.folder().toFile()).redirectOutput(ProcessBuilder.Redirect.DISCARD),
        jobs.folder());
  }

  /** Adds one more account after every other change, and returns all of them. */
  private static List<Account> finish(Postgres postgres) throws IOException {
    // A statement that pgbench sent before it ended may still be on its way.
    while (!postgres
        .sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'pgbench'")
        .isEmpty()) {
      Thread.onSpinWait();
    }
    postgres.sql("INSERT INTO pgbench_accounts (aid) VALUES (" + LAST_ACCOUNT + ")");
    List<Account> rows = new ArrayList<>();
    for (String row : postgres.sql("SELECT row_to_json(a) FROM pgbench_accounts a")) {
      rows.add(JSON.readValue(row, Account.class));
    }
    return rows;
  }

  private void replay(InputStream output) {
    try (MappingIterator<JsonNode> changes = JSON.readerFor(JsonNode.class).readValues(output)) {
      while (changes.hasNextValue()) {
        JsonNode change = changes.nextValue();
        changelog.apply(change.path("_op").asText(), JSON.treeToValue(change, Account.class));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void checkReplay(CompletableFuture<?> replay) {
    try {
      replay.getNow(null);
    } catch (CompletionException e) {
      throw e.getCause() instanceof ExampleException wrong ? wrong : e;
    }
  }

  private int commits() {
    return catalog.tableExists(ACCOUNTS) ? catalog.loadTable(ACCOUNTS).snapshots().size() : 0;
  }
}
