package dev.thaw.examples.pgbench;

import dev.thaw.examples.flink.Flink;
import dev.thaw.filter.Filter;
import dev.thaw.servers.Elasticsearch;
import dev.thaw.servers.ElasticsearchIndex;
import dev.thaw.servers.Loopback;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The pgbench example with an index behind the table, and with trouble along the way. */
final class ElasticsearchExample {
  private static final String JOB = "index.sql";
  private static final int SPOILED = 1000;

  private final PgbenchExample pgbench;
  private final Flink flink;
  private final Elasticsearch elasticsearch;
  private final ElasticsearchIndex index;
  private final Watch watch;
  private final String sql;

  ElasticsearchExample(
      Checkout checkout, PgbenchExample pgbench, Elasticsearch elasticsearch, Watch watch)
      throws IOException {
    this.pgbench = pgbench;
    this.flink = pgbench.flink();
    this.elasticsearch = elasticsearch;
    this.index = new ElasticsearchIndex(elasticsearch, "accounts");
    this.watch = watch;
    this.sql =
        pgbench.inLake(
            checkout.sql(
                "elasticsearch/index.sql",
                Map.of(
                    "elasticsearch",
                    Loopback.url(elasticsearch.port()),
                    "elasticsearch_password",
                    elasticsearch.password())));
  }

  Comparison run() throws IOException {
    watch.say("Starting index.sql: the table into Elasticsearch");
    flink.run(JOB, sql);
    pgbench.awaitLogPhase();
    watch.until("index.sql has a checkpoint", () -> flink.lastCheckpoint(JOB).isPresent());
    watch.until("the index has documents", () -> index.count("*") > 0);

    watch.say("Cancelling index.sql, and restoring it from its last checkpoint");
    flink.cancel(JOB);
    flink.restore(JOB, sql);

    watch.say("Restarting Elasticsearch");
    elasticsearch.restart();

    spoilAndRollBack();

    watch.say("Cancelling index.sql, and starting it without state: it goes on as its consumer");
    flink.cancel(JOB);
    pgbench.awaitCommits(2);
    flink.run(JOB, sql);
    pgbench.awaitCommits(3);

    Comparison end = pgbench.finish();
    watch.until(
        "the last change is in the index",
        () -> index.count("aid:\"" + Load.LAST_ACCOUNT + "\"") > 0);
    // If it never does, the comparison says how it differs.
    watch.reaches(() -> Comparison.differences(end.table(), documents()).isEmpty());
    return end.withIndex(documents());
  }

  /** A rollback would also undo what the pipeline commits meanwhile, so that waits. */
  private void spoilAndRollBack() throws IOException {
    watch.say("Cancelling pipeline.sql, and running a mistaken UPDATE on the table");
    pgbench.stopPipeline();
    long before = pgbench.table().currentSnapshot().orElseThrow().id();
    long rows = pgbench.table().newScan().filter(Filter.lessOrEqual("aid", SPOILED)).rows().count();
    runBatch("UPDATE accounts SET abalance = 0, filler = 'mistake' WHERE aid <= " + SPOILED);
    watch.until("the index shows the mistake", () -> index.count("filler:mistake") == rows);

    watch.say("The index shows it in " + rows + " documents; rolling the table back");
    runBatch("CALL sys.rollback_to_snapshot('default.accounts', " + before + ")");
    watch.until("the index is rid of the mistake", () -> index.count("filler:mistake") == 0);

    watch.say("The index is rid of it; restoring pipeline.sql from its last checkpoint");
    pgbench.resumePipeline();
  }

  private void runBatch(String statement) throws IOException {
    flink.run(
        "statement",
        pgbench.inLake(
            "SET 'execution.runtime-mode' = 'batch';\nSET 'parallelism.default' = '1';\n"
                + statement
                + ";"));
  }

  private List<Account> documents() throws IOException {
    return index.documents().values().stream().map(Account::from).toList();
  }
}
