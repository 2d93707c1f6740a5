package dev.thaw.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.row.Row;
import dev.thaw.servers.flink.FlinkCluster;
import dev.thaw.servers.flink.SqlClient;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The shaded jar alone in the {@code lib/} of one Flink release, used through its SQL client. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ClusterContract {
  private final FlinkRelease flink;
  private Path folder;
  private FlinkCluster cluster;
  private SqlClient sql;
  private ClusterJobs jobs;
  private Leaks leaks;

  ClusterContract(FlinkRelease flink) {
    this.flink = flink;
  }

  @BeforeAll
  void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
    this.folder = folder;
    cluster = FlinkCluster.start(flink.withThaw(), folder.resolve("flink"), false);
    sql = cluster.sqlClient();
    jobs = new ClusterJobs(cluster);
    jobs.await("the cluster is up", cluster::isUp);
    assertThat(cluster.rest().version()).startsWith(flink.release + ".");
    runAJobWithoutThaw();
    leaks = new Leaks(cluster);
  }

  /** A TaskManager starts a timer thread with its first slot, and keeps it. */
  private void runAJobWithoutThaw() throws IOException {
    sql.batch();
    sql.run(
        "CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector'='datagen', 'number-of-rows'='6',"
            + " 'scan.parallelism'='6')");
    sql.run("CREATE TEMPORARY TABLE nowhere (n INT) WITH ('connector'='blackhole')");
    sql.run("INSERT INTO nowhere SELECT n FROM numbers");
  }

  @BeforeEach
  void resetSession() throws IOException {
    sql.run("RESET");
    sql.set("parallelism.default", 2);
  }

  @AfterEach
  void cancelJobs() throws IOException {
    jobs.cancelAll();
  }

  @AfterAll
  void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void upsertsAndFollowsBesideOtherStatementsAndLeaksNothing() throws Exception {
    try (RestLake lake = new RestLake(folder.resolve("lake"))) {
      ChangelogFiles changelog = new ChangelogFiles(folder.resolve("changelog"));
      Path feed = Files.createDirectory(folder.resolve("feed"));
      lake.useIn(sql);
      sql.run("CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, total INT)");
      sql.run(
          "CREATE TEMPORARY TABLE feed (id INT, total INT) WITH ('connector'='filesystem', 'path'=%s, 'format'='json', 'source.monitor-interval'='200 ms')"
              .formatted(SqlClient.literal(feed.toUri())));
      changelog.declareIn(sql, "id INT, total INT");
      sql.streaming("300 ms");
      String sink = jobs.watch(sql.submit("INSERT INTO orders SELECT * FROM feed"));
      sql.set("parallelism.default", 1);
      String source =
          jobs.watch(
              sql.submit(
                  ChangelogFiles.INSERT
                      + """
                      SELECT * FROM orders /*+ OPTIONS('streaming'='true',
                        'monitor-interval'='100 ms', 'scan.parallelism'='2', 'consumer-id'='files') */
                      """));
      upsert(feed, Row.of(1, 10), Row.of(2, 20), Row.of(3, 30), Row.of(1, 11));
      assertBecomes(lake, changelog, Row.of(1, 11), Row.of(2, 20), Row.of(3, 30));

      sql.batch();
      sql.run("UPDATE orders SET total = total + 1 WHERE id = 2");
      sql.run("DELETE FROM orders WHERE id = 3");
      assertThat(
              sql.rows(
                  "CALL sys.rewrite_data_files(`table` => 'db.orders', options =>"
                      + " 'rewrite-all=true')"))
          .singleElement(InstanceOfAssertFactories.STRING)
          .matches("[1-9].*");
      assertBecomes(lake, changelog, Row.of(1, 11), Row.of(2, 21));

      for (int restart = 1; restart <= 2; restart++) {
        int sinkFailures = cluster.rest().failures(sink).size();
        int sourceFailures = cluster.rest().failures(source).size();
        lake.relay.cutOff(true);
        upsert(feed, Row.of(4, restart));
        jobs.await(
            "both jobs restart",
            () ->
                cluster.rest().failures(sink).size() > sinkFailures
                    && cluster.rest().failures(source).size() > sourceFailures);
        lake.relay.cutOff(false);
        assertBecomes(lake, changelog, Row.of(1, 11), Row.of(2, 21), Row.of(4, restart));
      }
      assertThat(sql.rows("SELECT * FROM orders ORDER BY id"))
          .containsExactly("1, 11", "2, 21", "4, 2");

      assertThat(leaks.threads()).as("while the jobs run").anyMatch(name -> name.contains("Thaw"));
      // The JobManager makes none for a job that brings no jar.
      assertThat(leaks.classLoaders()).as("while the jobs run").hasSize(2);
      jobs.cancelAll();
      jobs.reaches(() -> leaks.threads().isEmpty() && leaks.classLoaders().isEmpty());
      assertThat(leaks.threads()).isEmpty();
      assertThat(leaks.classLoaders()).isEmpty();
    }
  }

  @Test
  void writesEveryCodecAndRefusesWhatWouldLoseRows() throws IOException {
    Path warehouse = folder.resolve("local");
    sql.run(
        "CREATE CATALOG files WITH ('type'='thaw', 'warehouse'="
            + SqlClient.literal(warehouse)
            + ")");
    sql.run("USE CATALOG files");
    sql.batch();
    sql.run(
        "CREATE TABLE notes (id INT PRIMARY KEY NOT ENFORCED, note STRING, twice AS id * 2) WITH"
            + " ('format-version'='3')");
    sql.set("parallelism.default", 1);
    // Each codec is another library.
    sql.run(
        """
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO notes VALUES (1, 'a'), (2, 'b');
          INSERT INTO notes /*+ OPTIONS('compression-codec'='snappy') */ VALUES (3, 'c');
          INSERT INTO notes /*+ OPTIONS('write-format'='avro') */ VALUES (4, 'd');
          INSERT INTO notes /*+ OPTIONS('write-format'='avro', 'compression-codec'='snappy') */ VALUES (5, 'e');
        END
        """);
    sql.run(
        """
        CALL sys.merge_into('MERGE INTO `default`.notes n USING (VALUES (1, ''f'')) AS v (id, note)
          ON n.id = v.id WHEN MATCHED THEN UPDATE SET note = v.note')
        """);

    // These two refusals lean on Flink's internals.
    assertThatThrownBy(() -> sql.run("REPLACE TABLE notes AS SELECT * FROM notes"))
        .hasMessageContaining("REPLACE TABLE is not supported");
    assertThatThrownBy(() -> sql.run("INSERT INTO notes SELECT NULLIF(id, 2), note FROM notes"))
        .hasMessageContaining("Table default.notes: ");

    assertThat(sql.rows("SELECT COUNT(*), SUM(twice) FROM notes")).containsExactly("5, 30");
    assertThat(Judge.rows(Catalog.open(warehouse).loadTable(TableName.parse("notes"))))
        .containsExactlyInAnyOrder(
            Row.of(1, "f"), Row.of(2, "b"), Row.of(3, "c"), Row.of(4, "d"), Row.of(5, "e"));
  }

  @Test
  void closesWindowsByWatermarks() throws IOException {
    sql.run(
        "CREATE CATALOG events WITH ('type'='thaw', 'warehouse'="
            + SqlClient.literal(folder.resolve("events"))
            + ")");
    sql.run("USE CATALOG events");
    sql.run(
        "CREATE TABLE clicks (ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('streaming'='true',"
            + " 'append-only'='true')");
    sql.run("CREATE TABLE counts (clicks BIGINT)");
    Catalog catalog = Catalog.open(folder.resolve("events"));
    try (var writer = catalog.loadTable(TableName.parse("clicks")).newWriter()) {
      for (int second : List.of(1, 2, 61)) {
        writer.insert(Row.of(LocalDateTime.of(2024, 1, 1, 0, 0).plusSeconds(second)));
      }
      writer.commit();
    }

    sql.streaming("300 ms");
    jobs.watch(
        sql.submit(
            """
            INSERT INTO counts SELECT COUNT(*)
            FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
            GROUP BY window_start, window_end
            """));

    TableName counts = TableName.parse("counts");
    jobs.await("a window closes", () -> catalog.loadTable(counts).currentSnapshot().isPresent());
    assertThat(Judge.rows(catalog.loadTable(counts))).containsExactly(Row.of(2L));
  }

  @ParameterizedTest
  @MethodSource("dev.thaw.cluster.FixtureHome#archives")
  void opensTheTablesAndRestoresTheSavepointOfEveryRelease(Path archive) throws IOException {
    try (FixtureHome home = FixtureHome.acquire()) {
      home.unpack(archive);
      new UpgradeFixture(cluster, sql, jobs).assertGoesOn();
    }
  }

  private void assertBecomes(RestLake lake, ChangelogFiles changelog, Row... rows)
      throws IOException {
    jobs.reaches(() -> Set.copyOf(changelog.replay().values()).equals(Set.of(rows)));
    assertThat(changelog.replay().values()).containsExactlyInAnyOrder(rows);
    assertThat(lake.rows("orders")).containsExactlyInAnyOrder(rows);
  }

  private void upsert(Path feed, Row... rows) throws IOException {
    Path file = folder.resolve(UUID.randomUUID() + ".json");
    Files.write(
        file,
        Stream.of(rows)
            .map(row -> "{\"id\":%s,\"total\":%s}".formatted(row.get(0), row.get(1)))
            .toList());
    Files.move(file, feed.resolve(file.getFileName()));
  }
}
