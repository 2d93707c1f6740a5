package dev.thaw.examples.pgbench;

import dev.thaw.catalog.TableName;
import dev.thaw.examples.flink.FlinkProcess;
import dev.thaw.filter.Filter;
import dev.thaw.servers.Postgres;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** pgbench on PostgreSQL, its changes into an Iceberg table, and out again as a changelog. */
final class PgbenchExample {
  static final TableName ACCOUNTS = new TableName("default", "accounts");
  private static final String PIPELINE = "pipeline.sql";
  private static final int LOG_PHASE_COMMITS = 10;

  private final Checkout checkout;
  private final Postgres postgres;
  private final ExampleCatalog lake;
  private final ChangelogReplay changelog = new ChangelogReplay();
  private final Progress progress;
  private final PgbenchLoad load;
  private final FlinkProcess flink;

  /** Starts pgbench and both jobs. */
  PgbenchExample(
      Checkout checkout,
      Path folder,
      Postgres postgres,
      ExampleCatalog lake,
      Resources resources,
      Progress progress)
      throws IOException {
    this.checkout = checkout;
    this.postgres = postgres;
    this.lake = lake;
    this.progress = progress;
    progress.say(
        "Starting pgbench on 100,000 accounts: updates, deletes, re-inserts and key changes");
    load = resources.open(() -> new PgbenchLoad(postgres, checkout, folder));
    flink =
        resources.open(
            () ->
                new FlinkProcess(
                    checkout.root(),
                    folder,
                    lake.settings(),
                    change -> changelog.apply(change.path("_op").asText(), Account.from(change))));
    progress.add(load::checkRunning);
    progress.add(flink::checkRunning);
    progress.say("Starting pipeline.sql: PostgreSQL into the table");
    flink.run(PIPELINE, pipeline());
    progress.say("Starting changelog.sql: the table as a changelog");
    flink.run("changelog.sql", inLake(checkout.sql("pgbench/changelog.sql", Map.of())));
    progress.show(this::status);
  }

  FlinkProcess flink() {
    return flink;
  }

  String inLake(String sql) {
    return lake.sql() + sql;
  }

  Table table() {
    return lake.catalog().loadTable(ACCOUNTS);
  }

  ChangelogReplay.Counts counts() {
    return changelog.counts();
  }

  void awaitLogPhase() throws IOException {
    // The initial snapshot sends each key once, so a key that comes back has come from the log.
    progress.until("changes come from PostgreSQL's log", () -> counts().reinserts() > 0);
    progress.say("The initial snapshot is in; following PostgreSQL's log");
  }

  void awaitCommits(int more) throws IOException {
    long enough = commits() + more;
    progress.until("the table has " + enough + " commits", () -> commits() >= enough);
  }

  void stopPipeline() throws IOException {
    flink.cancel(PIPELINE);
  }

  void resumePipeline() throws IOException {
    flink.restore(PIPELINE, pipeline());
  }

  Comparison run() throws IOException {
    awaitLogPhase();
    awaitCommits(LOG_PHASE_COMMITS);
    return finish();
  }

  Comparison finish() throws IOException {
    progress.say("Stopping pgbench, and waiting for the jobs to catch up");
    List<Account> expected = load.finish();
    progress.until(
        "the last change is in the table",
        () ->
            table().newScan().filter(Filter.equal("aid", PgbenchLoad.LAST_ACCOUNT)).rows().count()
                > 0);
    List<Account> stored = table().newScan().rows().map(Account::of).toList();
    // On a timeout, the comparison shows the difference.
    progress.reaches(() -> Comparison.differences(stored, changelog.rows()).isEmpty());
    flink.cancel("changelog.sql");
    flink.checkRunning();
    progress.say("Done: " + status());
    return new Comparison(expected, stored, changelog.rows(), null);
  }

  private String pipeline() throws IOException {
    return inLake(checkout.sql("pgbench/pipeline.sql", postgres));
  }

  private String status() {
    return commits() + " commits; read back " + counts();
  }

  /** Unlike the number of snapshots, this does not fall when old ones expire. */
  private long commits() {
    return table().currentSnapshot().map(Snapshot::sequenceNumber).orElse(0L);
  }
}
