package dev.thaw.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.servers.Minio;
import dev.thaw.servers.Relay;
import dev.thaw.table.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for every way to reach S3, on a real MinIO behind a relay that counts requests. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
public abstract class S3Contract {
  protected Minio minio;
  protected Relay relay;
  protected Storage storage;
  private Catalog catalog;

  /** Storage that reaches the server through the relay. */
  protected abstract Storage connect() throws IOException;

  /** The requests, by method, that write one small file. */
  protected abstract Map<String, Long> requestsToWrite();

  /** The same for reading one. */
  protected abstract Map<String, Long> requestsToRead();

  protected abstract Map<String, Long> requestsToDelete();

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    minio = Servers.minio();
    relay = new Relay(minio.port());
    storage = connect();
    catalog =
        Catalog.open(
            Map.of(
                "catalog-type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + folder.resolve("catalog.db"),
                "warehouse",
                Minio.BUCKET + "/warehouse"),
            storage);
    catalog.createDatabase("db", Map.of());
  }

  @AfterAll
  void stop() throws IOException {
    if (minio != null) {
      relay.close();
      minio.close();
    }
  }

  protected static String at(String key) {
    return Minio.BUCKET + "/" + key;
  }

  protected static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  private Table create(String name, Schema schema) {
    return catalog.createTable(
        new TableName("db", name), schema, PartitionSpec.unpartitioned(), Map.of());
  }

  /** A listing counts apart. A rename would show as a listing, a further PUT and a DELETE. */
  private Map<String, Long> requestsOf(Runnable work) {
    relay.takeRequests();
    work.run();
    return relay.takeRequests().stream()
        .collect(
            Collectors.groupingBy(
                request ->
                    request.matches("GET /lake/?(\\?.*)?") ? "LIST" : request.split(" ", 2)[0],
                Collectors.counting()));
  }

  private static Map<String, Long> times(int files, Map<String, Long> each) {
    return each.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue() * files));
  }

  @Test
  void erasesAPartitionAndItsName() {
    Table table = create("erased", Warehouse.KEYED);
    table.alter().setPartitioning("v").commit();
    Warehouse.insert(table, Row.of(1L, "secret"), Row.of(2L, "b"));
    Warehouse.insert(table, Row.of(1L, "b"));
    table.cleanup().newErasure(Filter.equal("id", 1L)).force(true).commit();
    assertThat(Warehouse.rows(table)).containsExactly(Row.of(2L, "b"));
    assertThat(storage.listNames(table.location() + "/data"))
        .isNotEmpty()
        .doesNotContain("v=secret");
  }

  @Test
  void commitsAndReadsWithoutListingOrRenaming() {
    Table table = create("counted", Warehouse.KEYED);
    long first = Warehouse.insert(table, Row.of(1L, "a"));
    Table reader = catalog.loadTable(new TableName("db", "counted"));

    // A data file, a delete file, a manifest for each, their list, and the metadata.
    assertThat(requestsOf(() -> Warehouse.insert(table, Row.of(1L, "b"))))
        .isEqualTo(times(6, requestsToWrite()))
        .doesNotContainKey("LIST");
    assertThat(requestsOf(TableAccess.handle(reader)::refresh)).isEqualTo(requestsToRead());
    assertThat(requestsOf(TableAccess.handle(reader)::refresh)).isEmpty();
    long second = reader.currentSnapshot().orElseThrow().id();
    assertThat(
            requestsOf(
                () ->
                    assertThat(Warehouse.changes(reader, first, second))
                        .containsExactly("-U[1, a]", "+U[1, b]")))
        .containsOnlyKeys(requestsToRead().keySet())
        .hasEntrySatisfying("GET", count -> assertThat(count).isLessThanOrEqualTo(9));
  }

  @Test
  void deletesOneOldMetadataFileWithEachCommit() {
    Table table = create("steady", Warehouse.KEYED);
    table.updateProperties(Map.of("write.metadata.previous-versions-max", "1"), Set.of());
    Warehouse.insert(table, Row.of(1L, "a"));
    Map<String, Long> expected = new HashMap<>(times(6, requestsToWrite()));
    requestsToDelete().forEach((method, count) -> expected.merge(method, count, Long::sum));

    assertThat(requestsOf(() -> Warehouse.insert(table, Row.of(2L, "b")))).isEqualTo(expected);
  }

  /** The relay holds each request back until the others of its round have come too. */
  @Test
  void makesTheRequestsOfOneRoundSideBySide() {
    Table table =
        catalog.createTable(
            new TableName("db", "rounds"),
            Warehouse.KEYED,
            PartitionSpec.parse(Warehouse.KEYED, "id"),
            Map.of());
    List<Row> rows = LongStream.range(0, 10).mapToObj(id -> Row.of(id, "a")).toList();
    Warehouse.insert(table, rows);
    List<CountDownLatch> rounds =
        List.of(
            round(20, "^PUT \\S+\\.parquet"),
            round(3, "^PUT \\S+\\.avro"),
            round(10, "^GET \\S+-deletes\\S*\\.parquet"));

    Warehouse.insert(table, rows);

    assertThat(Warehouse.rows(catalog.loadTable(new TableName("db", "rounds"))))
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(rounds).allMatch(round -> round.getCount() == 0);
  }

  /** The result reaches 0 only if that many such requests are under way at once. */
  private CountDownLatch round(int requests, String pattern) {
    CountDownLatch arrived = new CountDownLatch(requests);
    CountDownLatch met = new CountDownLatch(requests);
    for (int i = 0; i < requests; i++) {
      relay.beforeNext(
          pattern,
          () -> {
            arrived.countDown();
            try {
              if (arrived.await(20, TimeUnit.SECONDS)) {
                met.countDown();
              }
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
            }
          });
    }
    return met;
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2999, 3000, 3001, 5 << 20})
  void readsAFileWhateverItsLikelyLength(long likely) {
    storage.write(at("likely"), bytes(3000));

    try (InputFile file = storage.open(at("likely"), likely)) {
      assertThat(file.readAll()).isEqualTo(bytes(3000));
    }
    assertThat(requestsOf(() -> storage.open(at("likely"), 3000).close()).values())
        .containsOnly(1L);
  }

  @Test
  void readsTheColumnsOfAFileTogether() {
    Schema.Builder wide = Schema.builder();
    IntStream.range(0, 40).forEach(column -> wide.required("c" + column, Types.LONG));
    Table table = create("wide", wide.build());
    Random random = new Random(1);
    List<Row> rows =
        Stream.generate(() -> Row.of(random.longs(40).boxed().toArray())).limit(10_000).toList();
    Warehouse.insert(table, rows);
    relay.takeRequests();

    assertThat(Warehouse.rows(table)).isEqualTo(rows);
    assertThat(relay.takeRequests())
        .filteredOn(request -> request.matches("GET .*\\.parquet"))
        .hasSize(2);
  }

  @Test
  void expiresAndPurges() {
    Table table = create("upkeep", Warehouse.KEYED);
    Warehouse.insert(table, Row.of(1L, "a"));
    Warehouse.insert(table, Row.of(1L, "b"));
    String orphan = table.location() + "/data/" + UUID.randomUUID() + "-00001.parquet";
    storage.write(orphan, bytes(1));

    assertThat(
            table
                .cleanup()
                .newExpiry()
                .olderThan(Instant.now().plusSeconds(60))
                .retainLast(1)
                .commit()
                .manifestLists())
        .isEqualTo(1);
    assertThat(Warehouse.rows(table)).containsExactly(Row.of(1L, "b"));
    catalog.dropTable(new TableName("db", "upkeep"));
    assertThat(storage.list(at("warehouse/db/upkeep/metadata"))).isEmpty();
    assertThat(storage.list(at("warehouse/db/upkeep/data")))
        .extracting(FileStatus::name)
        .containsExactly(Locations.name(orphan));
  }

  @ParameterizedTest
  @ValueSource(strings = {"day=10%3A30", "a b+c%20", "100%", "what?#1&x"})
  void takesKeysLiterally(String name) {
    storage.write(at("names/" + name + "/" + name), bytes(5));

    assertThat(minio.holds("names/" + name + "/" + name)).isTrue();
    assertThat(storage.readAll(at("names/" + name + "/" + name))).isEqualTo(bytes(5));
    assertThat(storage.list(at("names")))
        .filteredOn(FileStatus::isFolder)
        .extracting(FileStatus::name)
        .contains(name);
    assertThat(storage.list(at("names/" + name)))
        .extracting(FileStatus::name)
        .containsExactly(name);
    assertThat(storage.status(at("names/" + name)).isFolder()).isTrue();
    storage.deleteFolder(at("names/" + name));
    assertThat(minio.holds("names/" + name + "/" + name)).isFalse();
  }

  @Test
  void seesAndDeletesAFileBelowAFolderMarker() {
    storage.createFolder(at("marked/day=1"));
    storage.write(at("marked/day=1/f"), bytes(5));

    assertThat(storage.listNames(at("marked/day=1"))).containsExactly("f");
    storage.deleteFolder(at("marked"));
    assertThat(minio.holds("marked/day=1/f")).isFalse();
    assertThat(storage.status(at("marked"))).isNull();
  }

  @Test
  void tellsAbsenceFromFailure() {
    assertThatThrownBy(() -> storage.readAll(at("none"))).isInstanceOf(MissingFileException.class);
    assertThat(storage.status(at("none"))).isNull();
    assertThat(storage.list(at("none"))).isEmpty();
    storage.delete(at("none"));
    assertThatThrownBy(() -> storage.write("s3://no-such-bucket/f", bytes(1)))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("no-such-bucket")
        .hasMessageNotContaining(minio.secretKey());
  }

  @ParameterizedTest
  @EnumSource(names = {"LOSE_REQUEST", "LOSE_REPLY", "BUSY"})
  void outlastsFailuresThatPass(Relay.Fault fault) {
    String file = at("faults/" + fault);
    relay.failNext("^PUT ", fault);
    storage.write(file, bytes(100));
    relay.failNext("^GET ", fault);
    relay.failNext("^GET ", fault);

    assertThat(storage.readAll(file)).isEqualTo(bytes(100));
    assertThat(relay.hasStruck()).isTrue();
  }

  @Test
  void movesALargeFileThoughRepliesAreLostOrCut() throws IOException {
    byte[] content = bytes(11 << 20);
    relay.failNext("^PUT \\S+partNumber=2", Relay.Fault.LOSE_REPLY);
    relay.failNext("^POST \\S+uploadId=", Relay.Fault.LOSE_REPLY);
    try (OutputStream out = storage.create(at("large"))) {
      for (int offset = 0; offset < content.length; offset += 1 << 20) {
        out.write(content, offset, 1 << 20);
      }
      assertThat(minio.holds("large")).isFalse();
    }
    IntStream.range(0, 3).forEach(cut -> relay.failNext("^GET /lake/large", Relay.Fault.CUT_REPLY));

    assertThat(Arrays.mismatch(storage.readAll(at("large")), content)).isEqualTo(-1);
    assertThat(relay.hasStruck()).isTrue();
  }

  @Test
  void readsAFileSystemCatalogButRefusesToWriteIt(@TempDir Path folder) throws IOException {
    Table local = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Warehouse.insert(local, Row.of(1L, "a"));
    for (Path file : Warehouse.files(Path.of(local.location()))) {
      storage.write(
          at("copy/db/t/" + Path.of(local.location()).relativize(file)), Files.readAllBytes(file));
    }
    Catalog copy = Catalog.open(Map.of("warehouse", at("copy")), storage);
    TableName name = new TableName("db", "t");

    assertThat(copy.listTables("db")).containsExactly("t");
    assertThat(Warehouse.rows(copy.loader(name).moved().load())).containsExactly(Row.of(1L, "a"));
    for (Runnable change :
        List.<Runnable>of(
            () -> Warehouse.insert(copy.loadTable(name), Row.of(2L, "b")),
            () -> copy.dropTable(name),
            () ->
                copy.createTable(
                    new TableName("db", "u"),
                    Warehouse.KEYED,
                    PartitionSpec.unpartitioned(),
                    Map.of()))) {
      assertThatThrownBy(change::run)
          .isInstanceOf(UnsupportedFeatureException.class)
          .hasMessageContainingAll("atomic create", "JDBC", "REST");
    }
  }
}
