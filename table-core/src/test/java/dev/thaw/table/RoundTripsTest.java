package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.StorageException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.task.StorageThreads;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.stream.ChangeFollower;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.Request;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.TableView;
import dev.thaw.internal.write.flush.WriteCommit;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.CountingStore;
import dev.thaw.testing.CountingStore.Cost;
import dev.thaw.testing.SameThread;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests to an object store, and how many of them must follow one another. */
class RoundTripsTest {
  private static final TableName NAME = new TableName("db", "t");
  private static final int DAYS = 200;
  private static final Schema ORDERS =
      Schema.builder()
          .required("id", Types.STRING)
          .required("day", Types.INT)
          .optional("v", Types.LONG)
          .primaryKey("id")
          .build();

  private final CountingStore store = new CountingStore();
  private Catalog catalog;

  @BeforeEach
  void open(@TempDir Path folder) {
    String uri = "jdbc:sqlite:" + folder.resolve("catalog.db");
    catalog =
        Catalog.open(
            Map.of(
                "catalog-type",
                "jdbc",
                "uri",
                uri,
                "jdbc.synchronous",
                "OFF",
                "warehouse",
                "store://b"),
            store);
    catalog.createDatabase("db", Map.of());
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  private Table create(Schema schema, String partitioning, String deletes) {
    Map<String, String> properties = new HashMap<>();
    properties.put("write.metadata.previous-versions-max", "1");
    if (schema.hasKey()) {
      properties.put("write.upsert.deletes", deletes);
    }
    return catalog.createTable(NAME, schema, PartitionSpec.parse(schema, partitioning), properties);
  }

  /** Each day has its own keys. */
  private static List<Row> orders(int days, int keysPerDay, long value) {
    return IntStream.range(0, days * keysPerDay)
        .mapToObj(i -> Row.of("k" + i / days + "/" + i % days, i % days, value))
        .toList();
  }

  /** Also checks that the result, in its order, is the one that is read without reading ahead. */
  private Cost costOfReading(Supplier<List<?>> read, int size) {
    List<Object> result = new ArrayList<>();
    Cost cost = store.costOf(() -> result.addAll(read.get()));
    assertThat(result).hasSize(size);
    var counting = store.executorFor("");
    Stream.of(null, SameThread.LATE, StorageThreads.SHARED)
        .forEach(
            executor -> {
              store.runOn(executor);
              assertThat(read.get().equals(result)).isTrue();
            });
    store.runOn(counting);
    return cost;
  }

  private Cost costOfScan(int rows) {
    return costOfReading(() -> Warehouse.rows(catalog.loadTable(NAME)), rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "day"})
  void aCommitWritesItsFilesInThreeRounds(String partitioning) {
    Table table = create(ORDERS, partitioning, "equality");
    // Enough commits for manifests to be merged.
    for (long commit = 0; commit < 40; commit++) {
      List<Row> rows = orders(1, 1, commit);
      Cost cost = store.costOf(() -> Warehouse.insert(table, rows));

      // Data and deletes; manifests and their list; the metadata; and the old metadata's removal.
      assertThat(cost.roundTrips()).isLessThanOrEqualTo(4);
      assertThat(cost.requests()).allMatch(request -> request.matches("(PUT|DELETE) .*"));
      assertThat(cost.requests()).hasSizeLessThanOrEqualTo(commit < 30 ? 9 : 11);
    }
    assertThat(Warehouse.rows(catalog.loadTable(NAME))).isEqualTo(orders(1, 1, 39));
  }

  @Test
  void aFlushUploadsItsPartitionsSideBySide() {
    Table table = create(ORDERS, "day", "equality");
    Warehouse.insert(table, orders(DAYS, 2, 0));

    Cost cost = store.costOf(() -> Warehouse.insert(table, orders(DAYS, 1, 1)));

    assertThat(cost.roundTrips()).isLessThanOrEqualTo(DAYS / Request.AT_ONCE + 4);
    Cost scan = costOfScan(2 * DAYS);
    assertThat(scan.requests()).doesNotHaveDuplicates().hasSizeGreaterThan(2 * DAYS);
    assertThat(scan.roundTrips()).isLessThanOrEqualTo(18);
  }

  @Test
  void positionDeletesAreUploadedAndReadSideBySide() {
    Warehouse.insert(create(ORDERS, "day", "position"), orders(DAYS, 2, 0));
    Table table = catalog.loadTable(NAME);

    Cost cost = store.costOf(() -> Warehouse.insert(table, orders(DAYS, 1, 1)));

    // It reads each day's file to find the keys.
    assertThat(cost.requests()).hasSizeGreaterThan(3 * DAYS);
    assertThat(cost.roundTrips()).isLessThanOrEqualTo(18);
    assertThat(costOfScan(2 * DAYS).roundTrips()).isLessThanOrEqualTo(18);
  }

  @Test
  void aWriterFetchesNothingThatItWrote() {
    try (TableWriter writer = create(ORDERS, "day", "position").newWriter()) {
      for (long commit = 0; commit < 4; commit++) {
        orders(5, 2, commit).forEach(writer::insert);

        Cost cost = store.costOf(writer::commit);

        assertThat(cost.requests()).noneMatch(request -> request.startsWith("GET"));
      }
    }
    assertThat(Warehouse.rows(catalog.loadTable(NAME)))
        .containsExactlyInAnyOrderElementsOf(orders(5, 2, 3));
  }

  /** With the catalog's two SELECTs and its UPDATE, that makes six. */
  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void aSinkWritesByPositionInThreeRounds(String formatVersion) {
    Table other =
        catalog.createTable(
            NAME,
            ORDERS,
            PartitionSpec.parse(ORDERS, "day"),
            Map.of(
                "write.upsert.deletes",
                "position",
                "format-version",
                formatVersion,
                "write.metadata.delete-after-commit.enabled",
                "false"));
    TableHandle writing = handleIn("job");
    WritePlan plan = WritePlan.of(writing, writing.metadata(), Map.of());
    Workspace workspace = Workspace.standard();
    TableView view = TableView.ofSinkWriter(() -> writing, CommitTarget.MAIN, workspace, 1, 0, 1);
    try (ChangeWriter writer = new ChangeWriter(store, plan, workspace, view);
        CommitContext committer = new CommitContext(handleIn("job"))) {
      for (long commit = 0; commit < 8; commit++) {
        if (commit == 4) {
          Warehouse.insert(other, orders(5, 3, -1));
        }
        for (Row row : orders(5, 2, commit)) {
          writer.write(
              ChangeKind.INSERT,
              row,
              (given, batch) -> JavaValues.appendRow(ORDERS.struct(), batch, given));
        }

        Cost cost =
            store.costOf(
                () -> {
                  WriteCommit change =
                      new WriteCommit(committer, CommitTarget.MAIN, writer.flush(), Map.of());
                  change.skipFileCheck();
                  change.commit(change);
                });

        // Only another writer's commit has to be fetched.
        if (commit != 4) {
          assertThat(cost.requests()).allMatch(request -> request.startsWith("PUT"));
          assertThat(cost.roundTrips()).isEqualTo(3);
        }
      }
    }
    assertThat(Warehouse.rows(catalog.loadTable(NAME)))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(orders(5, 2, 7).stream(), orders(5, 3, -1).stream().skip(10)).toList());
  }

  private TableHandle handleIn(String group) {
    TableHandle handle = TableAccess.handle(catalog.loadTable(NAME));
    handle.joinGroup(group);
    return handle;
  }

  @Test
  void aGroupHidesNoLaterCommitAndSharesNothingWithAnother() {
    Table other = create(ORDERS, "", "equality");
    TableHandle member = handleIn("job");
    TableHandle stranger = handleIn("another job");
    Table committer = TableAccess.table(handleIn("job"));
    Warehouse.insert(committer, orders(1, 1, 0));

    assertThat(store.costOf(member::refresh).requests()).isEmpty();
    assertThat(store.costOf(stranger::refresh).requests()).hasSize(1);

    Warehouse.insert(committer, orders(1, 1, 1));
    long newest = Warehouse.insert(other, orders(1, 1, 2));

    assertThat(member.refresh().history().current().id()).isEqualTo(newest);
    assertThat(store.costOf(member::refresh).requests()).isEmpty();
  }

  @Test
  void integerKeysAreJoinedSideBySide() {
    Table table = create(Warehouse.KEYED, "truncate(100, id)", "equality");
    for (String value : List.of("a", "b")) {
      Warehouse.insert(table, LongStream.range(0, 6000).mapToObj(id -> Row.of(id, value)).toList());
    }

    assertThat(costOfScan(6000).roundTrips()).isLessThanOrEqualTo(12);
  }

  @Test
  void aScanFetchesTheColumnsOfTheNextFiles() {
    Schema.Builder columns = Schema.builder();
    IntStream.range(0, 8).forEach(column -> columns.required("c" + column, Types.LONG));
    Table table = create(columns.build(), "", "");
    Random random = new Random(1);
    for (int file = 0; file < 12; file++) {
      Warehouse.insert(
          table,
          Stream.generate(() -> Row.of(random.longs(8).boxed().toArray())).limit(25_000).toList());
    }

    Cost some =
        costOfReading(
            () -> catalog.loadTable(NAME).newScan().select("c0", "c1").rows().toList(), 300_000);

    // Each file's end, and its two neighbouring columns.
    assertThat(some.requests()).filteredOn(request -> request.endsWith(".parquet")).hasSize(24);
    assertThat(some.roundTrips()).isLessThanOrEqualTo(10);
    Cost none =
        costOfReading(
            () -> catalog.loadTable(NAME).newScan().filter(Filter.equal("c7", 0L)).rows().toList(),
            0);
    assertThat(none.roundTrips()).isLessThanOrEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"equality", "position", "none"})
  void aConsumerThatIsBehindTakesSeveralStepsInOneRoundTrip(String deletes) {
    Schema schema = deletes.equals("none") ? new Schema(0, ORDERS.struct(), List.of()) : ORDERS;
    Table table = create(schema, "", deletes);
    long first = Warehouse.insert(table, orders(1, 20, 0));
    int behind = 60;
    try (TableWriter writer = table.newWriter()) {
      for (long commit = 1; commit <= behind; commit++) {
        writer.insert(Row.of("k" + commit % 20 + "/0", 0, commit)).commit();
      }
    }

    Cost cost = costOfReading(() -> stepsAfter(first), behind);

    assertThat(cost.requests()).doesNotHaveDuplicates();
    assertThat(cost.roundTrips()).isLessThanOrEqualTo(behind / 3);

    Cost ofRange =
        costOfReading(
            () -> catalog.loadTable(NAME).inspect().changes().after(first).stream().toList(),
            schema.hasKey() ? 2 * behind : behind);

    assertThat(ofRange.requests()).doesNotHaveDuplicates();
    assertThat(ofRange.roundTrips()).isLessThanOrEqualTo(behind / 3);
  }

  private List<List<Change>> stepsAfter(long snapshotId) {
    List<List<Change>> steps = new ArrayList<>();
    try (ChangeFollower follower =
        new ChangeFollower(
            TableAccess.handle(catalog.loadTable(NAME)),
            new ChangeFollower.Start(snapshotId, null, null),
            List.of(),
            List.of())) {
      List<Change> step = new ArrayList<>();
      while (follower.readStep((kind, row) -> step.add(new Change(kind, row)))) {
        assertThat(step).isNotEmpty();
        steps.add(List.copyOf(step));
        step.clear();
      }
    }
    return steps;
  }

  @Test
  void expiryReadsAndDeletesSideBySide() {
    Table table = create(ORDERS, "", "equality");
    int commits = 25;
    LongStream.range(0, commits).forEach(commit -> Warehouse.insert(table, orders(1, 1, commit)));
    SnapshotExpiry expiry =
        catalog
            .loadTable(NAME)
            .cleanup()
            .newExpiry()
            .olderThan(Instant.now().plusSeconds(60))
            .retainLast(20);

    Cost cost = store.costOf(expiry::commit);

    assertThat(cost.requests()).hasSizeGreaterThan(3 * commits);
    assertThat(cost.requests()).doesNotHaveDuplicates();
    assertThat(cost.roundTrips()).isLessThanOrEqualTo(10);
  }

  /** Whichever upload fails, nothing is committed and nothing is left behind. */
  @ParameterizedTest
  @ValueSource(strings = {"day=3/", "-deletes", "-m0.avro", "/snap-"})
  void aFailedUploadFailsTheCommit(String name) {
    Table table = create(ORDERS, "day", "position");
    Warehouse.insert(table, orders(8, 1, 0));
    Set<String> before = store.locations();
    store.fail(request -> request.startsWith("PUT") && request.contains(name));

    for (var executor : List.of(SameThread.LATE, StorageThreads.SHARED)) {
      store.runOn(executor);
      assertThatThrownBy(() -> Warehouse.insert(table, orders(8, 1, 1)))
          .isInstanceOf(StorageException.class)
          .hasMessageContaining(name);

      assertThat(store.locations()).isEqualTo(before);
      assertThat(Warehouse.rows(catalog.loadTable(NAME))).isEqualTo(orders(8, 1, 0));
    }
  }

  /** As after Hive has overwritten a partition, and Spark's add_files has imported it again. */
  @Test
  void anotherEnginesFileIsReadAgainWhenItsNameIsReused() {
    Table table = create(Warehouse.KEYLESS, "", "");
    TableHandle handle = TableAccess.handle(table);
    String imported = "store://b/hive/000000_0.parquet";
    for (String value : List.of("a", "b")) {
      Warehouse.deleteWhere(table, Filter.all());
      Warehouse.insert(table, Row.of(1L, value));
      TableMetadata metadata = handle.metadata();
      ContentFile own =
          handle
              .manifests()
              .liveEntries(metadata.history().current(), metadata.layout(), false)
              .get(0)
              .file();
      store.replace(imported, store.readAll(own.location()));
      FileChanges changes = new FileChanges(List.of(own.at(imported)), List.of(own), Map.of());
      CommitLoop.commit(
          handle, base -> new SnapshotProducer(handle, CommitTarget.MAIN).apply(base, changes));

      assertThat(Warehouse.rows(table)).containsExactly(Row.of(1L, value));
    }
  }

  @Test
  void aDamagedFileIsReadAgainOnceItIsRestored() {
    Table table = create(ORDERS, "day", "equality");
    Warehouse.insert(table, orders(4, 1, 0));
    String file =
        store.locations().stream().filter(name -> name.contains("day=2/")).findAny().orElseThrow();
    byte[] content = store.readAll(file);

    store.replace(file, new byte[100]);
    assertThatThrownBy(() -> Warehouse.rows(table)).isInstanceOf(CorruptFileException.class);
    store.replace(file, content);

    assertThat(Warehouse.rows(table)).isEqualTo(orders(4, 1, 0));
  }
}
