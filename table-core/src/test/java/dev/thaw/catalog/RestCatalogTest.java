package dev.thaw.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.metastore.ConditionalDrop;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Relay;
import dev.thaw.servers.RestServer;
import dev.thaw.table.Table;
import dev.thaw.testing.Warehouse;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RestCatalogTest extends MetastoreContract {
  private static final String COMMIT = "^POST \\S+/tables/t ";

  private final RESTCatalog iceberg = new RESTCatalog();
  private RestServer server;
  private Relay relay;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    server = new RestServer(Map.of("warehouse", folder.toString()));
    relay = new Relay(server.port());
    iceberg.initialize(
        "judge",
        Map.of(
            "uri",
            Loopback.url(server.port()),
            "io-impl",
            RestServer.LOCAL_FILES,
            "rest-metrics-reporting-enabled",
            "false"));
  }

  @AfterAll
  void stop() throws Exception {
    iceberg.close();
    relay.close();
    server.close();
  }

  @AfterEach
  void everyFaultHasStruck() {
    assertThat(relay.hasStruck()).isTrue();
  }

  @Override
  Map<String, String> options() {
    return Map.of("catalog-type", "rest", "uri", Loopback.url(relay.port()), "rest-page-size", "2");
  }

  @Override
  org.apache.iceberg.catalog.Catalog iceberg() {
    return iceberg;
  }

  @Override
  void loseNextReply() {
    relay.failNext("^(POST|DELETE) ", Relay.Fault.LOSE_REPLY);
  }

  @Override
  void beforeNextSwap(Runnable work) {
    relay.beforeNext(COMMIT, work);
  }

  @ParameterizedTest
  @EnumSource(names = {"LOSE_REQUEST", "BUSY"})
  void commitsOnceWhenALoadAndACommitFail(Relay.Fault fault) {
    relay.failNext("^GET ", fault);
    relay.failNext(COMMIT, fault);
    Warehouse.insert(table, A);

    assertRows(name, A);
  }

  @Test
  void commitsOnceWhenARequestThatTimedOutLandsLater() {
    Table impatient = openWith("rest.client.socket-timeout-ms", "1000").loadTable(name);
    CompletableFuture<Void> secondIsSent = new CompletableFuture<>();
    beforeNextSwap(secondIsSent::join);
    beforeNextSwap(
        () -> {
          secondIsSent.complete(null);
          while (rival.snapshots().isEmpty()) {
            Thread.onSpinWait();
          }
        });
    SinkCommit.commit(
        new CommitContext(TableAccess.handle(impatient)), flush(null, null, A), false);

    assertThat(table.snapshots()).hasSize(1);
    assertRows(name, A);
  }

  @Test
  void deletesNothingWhenItCannotFindOut() {
    Table once = openWith("rest.client.max-retries", "0").loadTable(name);
    relay.failNext(COMMIT, Relay.Fault.LOSE_REPLY, () -> relay.failNext("^GET ", Relay.Fault.BUSY));

    assertThatThrownBy(() -> Warehouse.insert(once, A)).isInstanceOf(CommitUnknownException.class);
    assertRows(name, A);
  }

  @Test
  void deletesNothingWhenItsSecretGoesWithTheReply(@TempDir Path folder) throws IOException {
    File secret = Files.writeString(folder.resolve("token"), "hunter2").toFile();
    Table own = openWith("token", "${file:" + secret + "}").loadTable(name);
    relay.failNext(COMMIT, Relay.Fault.LOSE_REPLY, secret::delete);
    Throwable failure = catchThrowable(() -> Warehouse.insert(own, A));

    assertRows(name, A);
    assertThat(failure).isInstanceOf(CommitUnknownException.class);
  }

  @Test
  void aConditionalDropRestoresTheNameAfterARenameWithAnUnknownOutcome() {
    ConditionalDrop once = (ConditionalDrop) openWith("rest.client.max-retries", "0");
    Throwable failure =
        catchThrowable(
            () ->
                once.dropIf(
                    name.database(),
                    name.table(),
                    last -> {
                      Warehouse.insert(rival, A);
                      relay.failNext(
                          "^POST ",
                          Relay.Fault.LOSE_REPLY,
                          () -> relay.failNext("^(GET|HEAD) ", Relay.Fault.BUSY));
                      return true;
                    }));

    assertThat(failure).isInstanceOf(CommitUnknownException.class);
    assertRows(name, A);
  }

  @Test
  void purgesNothingOfATableThatIsRenamedWhileItIsDropped() {
    Warehouse.insert(table, A);
    relay.beforeNext("^DELETE ", () -> catalog.renameTable(name, sibling("u")));
    Throwable failure = catchThrowable(() -> catalog.dropTable(name));

    assertRows(sibling("u"), A);
    assertThat(failure).isInstanceOf(NotFoundException.class);
  }

  @Test
  void needsOneRequestToPollAndTwoToCommit() {
    Warehouse.insert(table, A);
    TableAccess.handle(rival).refresh();
    relay.takeRequests();

    MetadataStore.Version known = TableAccess.handle(rival).refreshVersion();
    assertThat(TableAccess.handle(rival).refreshVersion()).isSameAs(known);
    assertThat(relay.takeRequests()).hasSize(2);

    SinkCommit.commit(new CommitContext(TableAccess.handle(table)), flush(null, null, B), false);
    assertThat(relay.takeRequests())
        .extracting(request -> request.split(" ", 2)[0])
        .containsExactly("GET", "POST");
  }

  @Test
  void followsPages() {
    Stream.of("u", "v", "w", "x").forEach(other -> create(sibling(other), Warehouse.KEYED));
    relay.takeRequests();

    assertThat(catalog.listTables(name.database())).containsExactly("t", "u", "v", "w", "x");
    assertThat(relay.takeRequests())
        .filteredOn(request -> request.contains("pageToken"))
        .hasSize(3);
  }

  @Test
  void leavesItsGuardTagsOnlyUntilMainAdvances() {
    Warehouse.insert(table, A);
    increment(table);
    increment(table);
    assertThat(judged(name).refs()).hasSize(3).containsKey("thaw-guard");
    assertThat(TableAccess.handle(rival).refresh().history().refs()).containsOnlyKeys("main");
    assertThatThrownBy(() -> table.refs().newTag("thaw-guard").create())
        .isInstanceOf(InvalidInputException.class);

    Warehouse.insert(table, B);
    increment(openWith("rest.guard-tags", "false").loadTable(name));
    assertThat(judged(name).refs()).containsOnlyKeys("main");
  }

  @Test
  void refusesAChangeThatNoUpdateExpresses() {
    assertThatThrownBy(
            () ->
                CommitLoop.commit(
                    TableAccess.handle(table),
                    base -> base.withLayout(base.layout().edited(json -> json.put("future", 1)))))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("'future'");
  }
}
