package dev.thaw.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Postgres;
import dev.thaw.servers.Relay;
import dev.thaw.table.Table;
import dev.thaw.testing.Logs;
import dev.thaw.testing.Servers;
import dev.thaw.testing.Warehouse;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With version 1 of the catalog's schema. */
class PostgresCatalogTest extends JdbcContract {
  private Postgres postgres;
  private Relay relay;
  private Path warehouse;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    warehouse = folder;
    postgres = Servers.postgres();

    relay = new Relay(postgres.port());
  }

  @AfterAll
  void stop() throws IOException {
    if (postgres != null) {
      relay.close();
      postgres.close();
    }
  }

  @AfterEach
  void everyFaultHasStruck() {
    assertThat(relay.hasStruck()).isTrue();
  }

  private static String uri(int port) {
    return "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/postgres";
  }

  @Override
  Map<String, String> options() {
    return Map.of(
        "catalog-type",
        "jdbc",
        "uri",
        uri(relay.port()),
        "jdbc.user",
        "postgres",
        "jdbc.password",
        postgres.password(),
        "jdbc.schema-version",
        "V1",
        "warehouse",
        warehouse.toString());
  }

  @Override
  void loseNextReply() {
    relay.failNext("(UPDATE|DELETE FROM|INSERT INTO) iceberg_tables", Relay.Fault.LOSE_REPLY);
  }

  @Test
  void commitsOnceWhenRequestsAreLost() {
    relay.failNext("SELECT \\* FROM iceberg_tables", Relay.Fault.LOSE_REQUEST);
    relay.failNext("UPDATE iceberg_tables", Relay.Fault.LOSE_REQUEST);
    Warehouse.insert(table, A);

    assertRows(name, A);
  }

  @Test
  void deletesNothingWhenItsSecretGoesWithTheReply(@TempDir Path folder) throws IOException {
    File secret = Files.writeString(folder.resolve("password"), postgres.password()).toFile();
    Table own = openWith("jdbc.password", "${file:" + secret + "}").loadTable(name);
    relay.failNext("UPDATE iceberg_tables", Relay.Fault.LOSE_REPLY, secret::delete);
    Throwable failure = catchThrowable(() -> Warehouse.insert(own, A));

    assertRows(name, A);
    assertThat(failure).isInstanceOf(CommitUnknownException.class);
  }

  @Test
  void findsOutThatItCreatedATable() {
    loseNextReply();
    Warehouse.insert(create(sibling("u"), Warehouse.KEYED), A);

    assertRows(sibling("u"), A);
  }

  @Test
  void sharesALoginAmongCallsAndRestarts() {
    int before = relay.connectionsSoFar();
    for (int restart = 0; restart < 3; restart++) {
      Warehouse.insert(openWith("jdbc.ApplicationName", "restarted").loader(name).load(), A);
    }

    // A second one, if the first has reached its age meanwhile.
    assertThat(relay.connectionsSoFar() - before).isBetween(1, 2);
  }

  @Test
  void needsOneStatementToPollAndTwoToCommit() {
    Flush flush = flush(null, null, A);
    relay.takeRequests();

    TableAccess.handle(rival).refresh();
    assertThat(relay.takeRequests()).containsExactly("SELECT");
    SinkCommit.commit(new CommitContext(TableAccess.handle(table)), flush, false);
    assertThat(relay.takeRequests()).containsExactly("SELECT", "UPDATE");
  }

  @Test
  void swapsWithoutDoubtAfterItsConnectionsBroke() {
    MetadataStore.Version known = TableAccess.handle(table).refreshVersion();
    relay.cutOff(true);
    relay.cutOff(false);

    assertThat(TableAccess.handle(table).swap(known, known.metadata())).isTrue();
    assertThat(TableAccess.handle(rival).refreshVersion().file()).isNotEqualTo(known.file());
  }

  @Test
  void goesOnWhenAnotherEngineAddsAColumn() throws IOException {
    IntStream.range(0, 10).forEach(poll -> TableAccess.handle(table).refresh());
    postgres.sql("ALTER TABLE iceberg_tables ADD COLUMN newer VARCHAR(5)");

    Warehouse.insert(table, A);
    assertThat(Warehouse.rows(rival)).containsExactly(A);
  }

  @Test
  void takesThePasswordFromTheUrlOrAFile(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("password"), postgres.password() + "\n");

    assertThat(openWith("jdbc.password", "${file:" + file + "}").tableExists(name)).isTrue();
    assertThat(
            openWith(
                    "jdbc.password",
                    "",
                    "uri",
                    uri(relay.port()) + "?password=" + postgres.password() + "&tcpKeepAlive=true")
                .tableExists(name))
        .isTrue();
  }

  @Test
  void showsNoPasswordWhenItFails() {
    ByteArrayOutputStream driverLog = new ByteArrayOutputStream();
    var handler =
        new java.util.logging.StreamHandler(driverLog, new java.util.logging.SimpleFormatter());
    var driver = java.util.logging.Logger.getLogger("org.postgresql");
    handler.setLevel(java.util.logging.Level.FINE);
    driver.setLevel(java.util.logging.Level.FINE);
    driver.addHandler(handler);
    try (Logs logs = new Logs("dev.thaw")) {
      relay.failNext("user\0postgres", Relay.Fault.LOSE_REQUEST);
      for (String uri :
          List.of(
              uri(relay.port()) + "?password=hunter2",
              uri(relay.port()) + "/too/deep?password=hunter2",
              uri(relay.port()) + "?password=hunter2%",
              uri(relay.port()).replace("//", "//postgres:hunter2@"))) {
        assertThat(Logs.traceOf(catchThrowable(() -> openWith("uri", uri).listDatabases())))
            .contains("******")
            .doesNotContain("hunter2");
      }
      handler.flush();
      assertThat(logs.text() + driverLog.toString(UTF_8) + catalog)
          .contains("Trying again", "Connecting with URL")
          .doesNotContain("hunter2", postgres.password());
    } finally {
      driver.removeHandler(handler);
      driver.setLevel(null);
    }
  }
}
