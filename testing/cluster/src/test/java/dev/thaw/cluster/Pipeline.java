package dev.thaw.cluster;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.servers.flink.FlinkCluster;
import dev.thaw.servers.flink.SqlClient;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/**
 * Two jobs. One keeps two tables equal to PostgreSQL's, and compacts and expires them meanwhile:
 * {@code accounts} with equality deletes, and {@code positions} with position deletes.
 *
 * <p>The other writes the changelog of {@code accounts} to files, and sums that of {@code
 * positions} into {@code branches}. It also looks each new account up in {@code positions}, and
 * appends it to {@code opened}. Neither of these tables could absorb a change written twice.
 */
final class Pipeline {
  private static final String INGEST =
      """
      EXECUTE STATEMENT SET BEGIN
        INSERT INTO accounts /*+ OPTIONS('sink.parallelism'='%d') */
          SELECT * FROM postgres_accounts;
        INSERT INTO positions /*+ OPTIONS('sink.parallelism'='%<d') */
          SELECT * FROM postgres_accounts;
      END
      """;
  private static final String FOLLOW =
      """
      EXECUTE STATEMENT SET BEGIN
        %s SELECT * FROM accounts /*+ OPTIONS('streaming'='true', 'lanes'='3',
          'monitor-interval'='1 s', 'scan.parallelism'='%d', 'consumer-id'='changelog') */;
        INSERT INTO branches /*+ OPTIONS('sink.parallelism'='%<d') */
          SELECT bid, abalance, 1 FROM positions /*+ OPTIONS('streaming'='true',
          'monitor-interval'='1 s', 'consumer-id'='branches') */;
        INSERT INTO opened /*+ OPTIONS('sink.parallelism'='%<d') */
          SELECT /*+ LOOKUP('table'='p', 'shuffle'='true', 'retry-predicate'='lookup_miss',
            'retry-strategy'='fixed_delay', 'fixed-delay'='200 ms', 'max-attempts'='10000') */
            a.aid, p.bid, p.abalance
          FROM (
            SELECT aid, PROCTIME() AS seen FROM accounts /*+ OPTIONS('streaming'='true',
            'append-only'='true', 'monitor-interval'='1 s', 'consumer-id'='opened') */
            WHERE aid >= %d) a
          LEFT JOIN positions FOR SYSTEM_TIME AS OF a.seen p ON a.aid = p.aid;
      END
      """;
  private static final String SHORT_HISTORY =
      "'history.expire.auto.max-snapshots'='20', 'history.expire.auto.min-snapshot-age-ms'='5000'";

  private final SqlClient sql;
  private final ClusterJobs jobs;
  private final Accounts bank;
  private final RestLake lake;
  private final ChangelogFiles changelog;
  private int parallelism = 2;
  private String ingest;
  private String follow;

  /** {@code positions} has the given format version, and {@code branches} the other one. */
  Pipeline(
      FlinkCluster cluster,
      Accounts bank,
      RestLake lake,
      ChangelogFiles changelog,
      IndexFiles indexes,
      int formatVersion,
      String checkpointPause)
      throws IOException {
    this.sql = cluster.sqlClient();
    this.jobs = new ClusterJobs(cluster);
    this.bank = bank;
    this.lake = lake;
    this.changelog = changelog;
    lake.useIn(sql);
    bank.declareIn(sql);
    String common = SHORT_HISTORY + ", " + indexes.option();
    // Rows move between these partitions, so the equality deletes are global.
    String accounts =
        "(aid INT PRIMARY KEY NOT ENFORCED, bid INT, abalance INT) PARTITIONED BY (bid)";
    String byPosition = common + ", 'write.upsert.deletes'='position', 'format-version'=";
    sql.run("CREATE TABLE accounts %s WITH (%s)".formatted(accounts, common));
    sql.run(
        "CREATE TABLE positions %s WITH (%s'%d')".formatted(accounts, byPosition, formatVersion));
    sql.run(
        """
        CREATE TABLE branches (bid INT PRIMARY KEY NOT ENFORCED, balance BIGINT, accounts INT)
        WITH ('merge-engine'='aggregation', 'fields.default-aggregate-function'='sum', %s'%d')
        """
            .formatted(byPosition, formatVersion == 2 ? 3 : 2));
    sql.run("CREATE TABLE opened (aid INT, bid INT, abalance INT) WITH (" + common + ")");
    changelog.declareIn(sql, "aid INT, bid INT, abalance INT");
    sql.streaming(checkpointPause);
    sql.set("execution.checkpointing.min-pause", checkpointPause);
    // For PostgreSQL's log and the changelog's files, which have one order each.
    sql.set("parallelism.default", 1);
    jobs.await("the cluster is up", cluster::isUp);
    submitBoth("", "");
  }

  /** Something to do while no job runs. */
  interface Pause {
    void fill() throws IOException;
  }

  ClusterJobs jobs() {
    return jobs;
  }

  /** Stops both jobs with savepoints, and starts them with other numbers of writers and readers. */
  void rescale(Pause meanwhile) throws IOException {
    parallelism = parallelism == 2 ? 3 : 2;
    String followed = jobs.stop(follow);
    String ingested = jobs.stop(ingest);
    meanwhile.fill();
    submitBoth(ingested, followed);
  }

  private void submitBoth(String ingested, String followed) throws IOException {
    ingest = submit(INGEST.formatted(parallelism), ingested);
    follow =
        submit(
            FOLLOW.formatted(ChangelogFiles.INSERT, parallelism, Accounts.FIRST_NEW_ACCOUNT),
            followed);
  }

  private String submit(String statement, String savepoint) throws IOException {
    if (!savepoint.isEmpty()) {
      sql.set("execution.state-recovery.path", savepoint);
    }
    return jobs.watch(sql.submit(statement));
  }

  /** Waits until a new account has come through both jobs. */
  void awaitProgress() throws IOException {
    int account = bank.addAccount();
    jobs.await(
        "account " + account + " is in the changelog",
        () -> changelog.replay().containsKey(account));
  }

  /** Once PostgreSQL is quiet: waits for the jobs to catch up, and compares. */
  void assertCatchesUp() throws IOException {
    awaitProgress();
    List<Row> accounts = bank.accounts();
    // If they never do, the comparison says how they differ.
    jobs.reaches(
        () ->
            differences(accounts, changelog.replay().values()).isEmpty()
                && lake.rows("opened").size() >= opened(accounts).size()
                && differences(accounts, lake.rows("positions")).isEmpty()
                && differences(branches(accounts), lake.rows("branches")).isEmpty());
    assertEqualsPostgres();
  }

  void assertEqualsPostgres() throws IOException {
    List<Row> accounts = bank.accounts();
    assertThat(differences(accounts, lake.rows("accounts"))).as("the table").isEmpty();
    assertThat(differences(accounts, changelog.replay().values())).as("the changelog").isEmpty();
    assertThat(differences(opened(accounts), lake.rows("opened")))
        .as("the table without a key, from the lookup join")
        .isEmpty();
    assertThat(differences(accounts, lake.rows("positions")))
        .as("the table with position deletes")
        .isEmpty();
    assertThat(differences(branches(accounts), lake.rows("branches"))).as("the sums").isEmpty();
    for (String table : List.of("positions", "branches")) {
      assertThat(lake.table(table).snapshots())
          .extracting(snapshot -> snapshot.summary().get("total-equality-deletes"))
          .as("the equality deletes of %s", table)
          .containsOnly("0");
    }
  }

  private static List<Row> branches(List<Row> accounts) {
    Map<Object, LongSummaryStatistics> balances =
        accounts.stream()
            .collect(groupingBy(row -> row.get(1), summarizingLong(row -> (int) row.get(2))));
    return balances.entrySet().stream()
        .map(
            branch ->
                Row.of(
                    branch.getKey(),
                    branch.getValue().getSum(),
                    (int) branch.getValue().getCount()))
        .toList();
  }

  private static List<Row> opened(List<Row> accounts) {
    return accounts.stream().filter(row -> (int) row.get(0) >= Accounts.FIRST_NEW_ACCOUNT).toList();
  }

  /** How many times too often, or too seldom, each row is there. */
  private static Map<Row, Integer> differences(Collection<Row> expected, Collection<Row> actual) {
    Map<Row, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    return surplus;
  }
}
