package dev.thaw.examples.pgbench;

import dev.thaw.examples.flink.FlinkProcess;
import dev.thaw.filter.Filter;
import dev.thaw.servers.Elasticsearch;
import dev.thaw.servers.ElasticsearchIndex;
import dev.thaw.servers.Loopback;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The pgbench example plus an index fed from the table, through restarts and a rollback. */
final class ElasticsearchExample {
  private static final String JOB = "index.sql";
  private static final int WRONG_ROWS = 1000;

  private final PgbenchExample pgbench;
  private final FlinkProcess flink;
  private final Elasticsearch elasticsearch;
  private final ElasticsearchIndex index;
  private final Progress progress;
  private final String sql;

  ElasticsearchExample(
      Checkout checkout, PgbenchExample pgbench, Elasticsearch elasticsearch, Progress progress)
      throws IOException {
    this.pgbench = pgbench;
    this.flink = pgbench.flink();
    this.elasticsearch = elasticsearch;
    this.index = new ElasticsearchIndex(elasticsearch, "accounts");
    this.progress = progress;
    String url = Loopback.url(elasticsearch.port());
    Map<String, String> values =
        Map.of("elasticsearch", url, "elasticsearch_password", elasticsearch.password());
    this.sql = pgbench.inLake(checkout.sql("elasticsearch/index.sql", values));
  }

  Comparison run() throws IOException {
    progress.say("Starting index.sql: the table into Elasticsearch");
    flink.run(JOB, sql);
    pgbench.awaitLogPhase();
    progress.until("index.sql has a checkpoint", () -> flink.lastCheckpoint(JOB).isPresent());
    progress.until("the index has documents", () -> index.count("*") > 0);

    progress.say("Cancelling index.sql, and restoring it from its last checkpoint");
    flink.cancel(JOB);
    flink.restore(JOB, sql);

    progress.say("Restarting Elasticsearch");
    elasticsearch.restart();

    updateByMistakeAndRollBack();

    progress.say(
        "Cancelling index.sql, and starting it without state: it resumes from its consumer-id");
    flink.cancel(JOB);
    pgbench.awaitCommits(2);
    flink.run(JOB, sql);
    pgbench.awaitCommits(3);

    Comparison end = pgbench.finish();
    progress.until(
        "the last change is in the index",
        () -> index.count("aid:\"" + PgbenchLoad.LAST_ACCOUNT + "\"") > 0);
    // On a timeout, the comparison shows the difference.
    progress.reaches(() -> Comparison.differences(end.table(), documents()).isEmpty());
    return end.withIndex(documents());
  }

  /** The pipeline is stopped meanwhile, since the rollback would also undo its commits. */
  private void updateByMistakeAndRollBack() throws IOException {
    progress.say("Cancelling pipeline.sql, and running a mistaken UPDATE on the table");
    pgbench.stopPipeline();
    long before = pgbench.table().currentSnapshot().orElseThrow().id();
    long rows =
        pgbench.table().newScan().filter(Filter.lessOrEqual("aid", WRONG_ROWS)).rows().count();
    runBatch("UPDATE accounts SET abalance = 0, filler = 'mistake' WHERE aid <= " + WRONG_ROWS);
    progress.until("the index shows the mistake", () -> index.count("filler:mistake") == rows);

    progress.say("The index shows it in " + rows + " documents; rolling the table back");
    runBatch("CALL sys.rollback_to_snapshot('default.accounts', " + before + ")");
    progress.until("the mistake is gone from the index", () -> index.count("filler:mistake") == 0);

    progress.say("The index is right again; restoring pipeline.sql from its last checkpoint");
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
