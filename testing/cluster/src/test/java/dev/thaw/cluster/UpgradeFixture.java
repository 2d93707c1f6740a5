package dev.thaw.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.row.Row;
import dev.thaw.servers.Wait;
import dev.thaw.servers.flink.FlinkCluster;
import dev.thaw.servers.flink.SqlClient;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What one release leaves for all later ones: tables, and the savepoint of a job that copies them.
 * The savepoint holds files that two sinks have yet to commit, and readers in the middle of a step.
 * Every fixture must pass {@link #assertGoesOn}, so add to this scenario but take nothing from it.
 */
final class UpgradeFixture {
  private static final Path WAREHOUSE = FixtureHome.PATH.resolve("lake");
  private static final Path SAVEPOINT = FixtureHome.PATH.resolve("savepoint");
  private static final int ORDERS = 600;
  private static final String STREAM =
      "/*+ OPTIONS('streaming'='true', 'monitor-interval'='100 ms', 'consumer-id'='copy',"
          + " 'consumer-expiration'='36500 d'%s) */";
  private static final String COPY =
      """
      EXECUTE STATEMENT SET BEGIN
        INSERT INTO orders_copy SELECT id, region, %s FROM orders %s;
        INSERT INTO clicks_copy SELECT * FROM clicks %s;
      END
      """;
  // The same value, but the second version of a row takes tens of milliseconds.
  private static final String VERSION_SLOWLY =
      "CASE WHEN SHA512(REPEAT(region, (version - 1) * 2000000)) <> '' THEN version END";

  private final FlinkCluster cluster;
  private final SqlClient sql;
  private final ClusterJobs jobs;
  private final Catalog catalog = Catalog.open(WAREHOUSE);

  UpgradeFixture(FlinkCluster cluster, SqlClient sql, ClusterJobs jobs) throws IOException {
    this.cluster = cluster;
    this.sql = sql;
    this.jobs = jobs;
    String name = "fixture_" + UUID.randomUUID().toString().substring(0, 8);
    sql.run("CREATE CATALOG " + name + " WITH ('type'='thaw', 'warehouse'='" + WAREHOUSE + "')");
    sql.run("USE CATALOG " + name);
    sql.set("parallelism.default", 2);
  }

  void write() throws IOException {
    sql.batch();
    sql.run(
        """
        CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, region STRING, version INT, twice AS id * 2)
        WITH ('partitioning'='region')
        """);
    sql.run(
        "CREATE TABLE orders_copy (id INT PRIMARY KEY NOT ENFORCED, region STRING, version INT)"
            + " WITH ('format-version'='3')");
    sql.run("CREATE TABLE clicks (n INT)");
    sql.run("CREATE TABLE clicks_copy (n INT)");
    upsertAllOrders(1);
    sql.run("CALL sys.create_tag('default.orders', 'first')");
    sql.run("INSERT INTO clicks VALUES (1), (2)");

    sql.streaming("1 h");
    String job = copy(VERSION_SLOWLY);
    checkpointUntil(
        job, () -> rows("orders_copy").size() == ORDERS && rows("clicks_copy").size() == 2);
    click(3);
    sql.batch();
    upsertAllOrders(2);
    checkpointUntil(job, () -> rows("orders_copy").stream().anyMatch(orders(2)::contains));
    click(4);
    Wait.pause(Duration.ofSeconds(1));
    // Unlike a stop, this commits nothing.
    FixtureHome.copy(Path.of(URI.create(cluster.rest().savepoint(job))), SAVEPOINT);
    jobs.cancelAll();
  }

  void assertGoesOn() throws IOException {
    Table orders = table("orders");
    assertThat(orders.newScan("first").rows()).containsExactlyInAnyOrderElementsOf(orders(1));
    assertThat(orders.newScan().rows()).containsExactlyInAnyOrderElementsOf(orders(2));
    assertThat(sql.run("DESCRIBE orders")).contains("AS `id` * 2");
    assertThat(rows("orders_copy"))
        .as("the copy is under way")
        .containsAnyElementsOf(orders(1))
        .containsAnyElementsOf(orders(2));
    assertThat(rows("clicks_copy")).doesNotContain(Row.of(4));

    click(5);
    try (var writer = orders.newWriter()) {
      writer.insert(Row.of(0, "new", 3)).commit();
    }
    Set<Row> expected = new HashSet<>(orders(2));
    expected.add(Row.of(0, "new", 3));
    sql.streaming("300 ms");
    sql.set("execution.state-recovery.path", SAVEPOINT);
    sql.set("parallelism.default", 3);
    copy("version");
    jobs.reaches(
        () -> rows("orders_copy").containsAll(expected) && rows("clicks_copy").contains(Row.of(5)));
    jobs.stopAll();

    assertThat(Judge.rows(table("orders_copy"))).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(Judge.rows(table("clicks_copy")))
        .containsExactlyInAnyOrder(Row.of(1), Row.of(2), Row.of(3), Row.of(4), Row.of(5));
    assertThat(table("orders").properties().get("thaw.consumer.copy")).contains("\"lane-count\":3");
    assertThat(sinks("orders_copy")).as("the sink has kept its identity").hasSize(1);
  }

  private String copy(String version) throws IOException {
    String job =
        jobs.watch(
            sql.submit(
                COPY.formatted(
                    version, STREAM.formatted(""), STREAM.formatted(", 'append-only'='true'"))));
    jobs.await("the job runs", () -> cluster.rest().runsAllTasks(job));
    return job;
  }

  private void checkpointUntil(String job, Wait.Condition condition) throws IOException {
    jobs.await(
        "the rows are copied",
        () -> {
          cluster.rest().checkpoint(job);
          // Commits follow the checkpoint.
          Wait.pause(Duration.ofSeconds(2));
          return condition.holds();
        });
  }

  private void upsertAllOrders(int version) throws IOException {
    sql.run(
        "INSERT INTO orders VALUES "
            + orders(version).stream()
                .map(row -> "(%s, '%s', %s)".formatted(row.get(0), row.get(1), row.get(2)))
                .collect(Collectors.joining(",")));
  }

  private void click(int number) {
    try (var writer = table("clicks").newWriter()) {
      writer.insert(Row.of(number)).commit();
    }
  }

  // The second version moves every row to the other partition.
  private static List<Row> orders(int version) {
    return IntStream.rangeClosed(1, ORDERS)
        .mapToObj(id -> Row.of(id, (id + version) % 2 == 0 ? "eu" : "us", version))
        .toList();
  }

  private List<String> sinks(String name) {
    return table(name).properties().keySet().stream()
        .filter(key -> key.startsWith("thaw.sink."))
        .toList();
  }

  private List<Row> rows(String name) {
    return table(name).newScan().rows().toList();
  }

  private Table table(String name) {
    return catalog.loadTable(TableName.parse(name));
  }
}
