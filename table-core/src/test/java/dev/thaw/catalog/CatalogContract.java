package dev.thaw.catalog;

import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.metastore.ConditionalDrop;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Warehouse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What holds in every catalog. Each test has a database of its own, and Iceberg's catalog looks on.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CatalogContract {
  static final Row A = Row.of(1L, "a");
  static final Row B = Row.of(2L, "b");
  static final Row C = Row.of(3L, "c");

  private final AtomicInteger databases = new AtomicInteger();
  final SwapHooks storage = new SwapHooks();
  Catalog catalog;
  TableName name;
  Table table;

  /** The same table, in the hands of another process. */
  Table rival;

  abstract Map<String, String> options();

  abstract org.apache.iceberg.catalog.Catalog iceberg();

  /** The next swap is made, and its reply never arrives. */
  abstract void loseNextReply();

  /** Runs work between the next commit's validation and its swap. */
  void beforeNextSwap(Runnable work) {
    storage.before.set(work);
  }

  @BeforeEach
  void createTable() {
    catalog = Catalog.open(options(), storage);
    name = new TableName("db" + databases.incrementAndGet(), "t");
    catalog.createDatabase(name.database(), Map.of());
    table = create(name, Warehouse.KEYLESS);
    rival = catalog.loadTable(name);
  }

  Table create(TableName as, Schema schema) {
    return catalog.createTable(as, schema, PartitionSpec.unpartitioned(), Map.of());
  }

  void dropIf(Predicate<MetadataStore.Version> mayDrop) {
    ((ConditionalDrop) catalog).dropIf(name.database(), name.table(), mayDrop);
  }

  TableName sibling(String other) {
    return new TableName(name.database(), other);
  }

  org.apache.iceberg.Table judged(TableName of) {
    return iceberg().loadTable(TableIdentifier.of(of.database(), of.table()));
  }

  void assertRows(TableName of, Row... rows) {
    org.apache.iceberg.Table judged = judged(of);
    assertThat(Judge.rows(judged.schema(), IcebergGenerics.read(judged).build()))
        .containsExactlyInAnyOrder(rows);
    assertThat(Warehouse.rows(catalog.loadTable(of))).containsExactlyInAnyOrder(rows);
  }

  Flush flush(@Nullable Flush previous, @Nullable String wapId, Row row) {
    TableHandle handle = TableAccess.handle(table);
    SinkState before =
        previous == null
            ? SinkState.fresh("sink", handle.metadata().uuid(), "main", 1)
            : previous.state();
    try (ChangeWriter writer =
        new ChangeWriter(
            Storage.local(),
            WritePlan.of(handle, handle.metadata(), Map.of()),
            Workspace.standard())) {
      writer.write(
          ChangeKind.INSERT,
          row,
          (value, batch) -> JavaValues.appendRow(Warehouse.KEYLESS.struct(), batch, value));
      return new Flush(
          before.afterFlush("run", System.currentTimeMillis()),
          before.lastRun(),
          before.flushes() + 1,
          false,
          wapId,
          writer.flush());
    }
  }

  static void increment(Table of) {
    CommitLoop.commit(
        TableAccess.handle(of),
        base ->
            base.withProperties(
                base.properties()
                    .overriddenBy(
                        Map.of(
                            "count",
                            "" + (base.properties().get(Option.number("count", 0), 0L) + 1)))
                    .values()));
  }

  @Test
  void keepsDatabasesAndTheirProperties() {
    String other = name.database() + "_other";
    catalog.createDatabase(other, Map.of("comment", "it's ours"));

    assertThat(catalog.listDatabases()).contains(name.database(), other).isSorted();
    assertThat(catalog.databaseProperties(other)).containsEntry("comment", "it's ours");
    assertThatThrownBy(() -> catalog.createDatabase(other, Map.of()))
        .isInstanceOf(AlreadyExistsException.class);
    assertThatThrownBy(() -> catalog.dropDatabase(name.database()))
        .hasMessageContaining("not empty");

    catalog.dropDatabase(other);
    assertThat(catalog.databaseExists(other)).isFalse();
    assertThatThrownBy(() -> catalog.listTables(other)).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> create(new TableName(other, "t"), Warehouse.KEYED))
        .isInstanceOf(NotFoundException.class);
  }

  @Test
  void createsATableOnceAndSaysWhichThereAre() {
    assertThatThrownBy(() -> create(name, Warehouse.KEYED))
        .isInstanceOf(AlreadyExistsException.class);
    assertThatThrownBy(() -> catalog.loadTable(sibling("none")))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("[t]");
    assertThatThrownBy(() -> catalog.dropTable(sibling("none")))
        .isInstanceOf(NotFoundException.class);
  }

  @Test
  void archivesRollsBackFromTheArchiveAndDropsIt() {
    table.updateProperties(
        Map.of(TableProperty.MAX_SNAPSHOTS.key(), "1", TableProperty.MIN_SNAPSHOT_AGE.key(), "0"),
        Set.of());
    Warehouse.insert(table, A);
    long second = Warehouse.insert(table, B);
    Instant then = table.snapshot(second).timestamp();
    table.compaction().newRewrite().option("rewrite-all", "true").commit();
    Warehouse.insert(table, C);
    // A REST server logs by its own clock, so only the expiry's may be ahead.
    TableAccess.handle(rival).useClock(() -> Instant.now().plusSeconds(5));
    rival.cleanup().applyRetention();

    assertThat(judged(name).snapshot(second)).isNull();
    assertThat(table.snapshotAsOf(then).id()).isEqualTo(second);
    assertThat(table.newScan(second).rows()).containsExactlyInAnyOrder(A, B);
    table.refs().rollBackTo(then);
    assertRows(name, A, B);

    Path archive = Locations.toPath(table.location()).resolve("_history");
    assertThat(archive).isNotEmptyDirectory();
    catalog.dropTable(name);
    assertThat(!Files.exists(archive) || Warehouse.files(archive).isEmpty()).isTrue();
  }

  @Test
  void takesNamesAsText() {
    List<String> names = List.of("100%_", "a b+c", "a.b", "o'k; --", "what?#1&x=%2F");
    names.forEach(text -> create(sibling(text), Warehouse.KEYED));

    assertThat(catalog.listTables(name.database()))
        .containsAll(names)
        .hasSize(names.size() + 1)
        .isSorted();
    assertThat(names).allMatch(text -> catalog.loadTable(sibling(text)).location().endsWith(text));
    for (String bad : List.of("", "..", "../up", "a\0b")) {
      assertThat(catalog.tableExists(sibling(bad))).isFalse();
      assertThatThrownBy(() -> create(sibling(bad), Warehouse.KEYED))
          .isInstanceOf(InvalidInputException.class);
      assertThatThrownBy(() -> catalog.createDatabase(bad, Map.of()))
          .isInstanceOf(InvalidInputException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void storesEveryType(String version) {
    Schema schema = RandomRows.allTypes();
    Table all =
        catalog.createTable(
            sibling("all"),
            schema,
            PartitionSpec.parse(schema, "bucket(2, id)"),
            Map.of("format-version", version));
    List<Row> rows = new RandomRows(1).rows(schema.struct(), 20);
    Warehouse.insert(all, rows.subList(0, 10));
    Warehouse.insert(all, rows.subList(10, 20));

    assertThat(all.formatVersion()).hasToString(version);
    assertThat(all.schema().struct()).isEqualTo(schema.struct());
    assertRows(sibling("all"), rows.toArray(Row[]::new));
  }

  @Test
  void upsertsThroughChangesOfSchemaSpecAndVersion() {
    TableName keyed = sibling("keyed");
    Table orders =
        catalog.createTable(
            keyed,
            Warehouse.KEYED,
            PartitionSpec.parse(Warehouse.KEYED, "v"),
            Map.of("gone", "soon"));
    Warehouse.insert(orders, A, B);
    // Adds a spec for the global delete in the same commit.
    Warehouse.insert(orders, Row.of(1L, "moved"));
    orders
        .alter()
        .renameColumn("v", "w")
        .setPartitioning("bucket(2, id)")
        .setProperty("format-version", "3")
        .removeProperty("gone")
        .commit();
    Warehouse.insert(orders, Row.of(2L, "new"));
    orders
        .cleanup()
        .newExpiry()
        .olderThan(Instant.now().plusSeconds(60))
        .retainLast(1)
        .cleanExpiredMetadata(true)
        .commit();

    assertRows(keyed, Row.of(1L, "moved"), Row.of(2L, "new"));
    assertThat(judged(keyed).schemas().values())
        .extracting(schema -> schema.findColumnName(2))
        .containsExactly("w");
    assertThat(judged(keyed).spec().fields()).singleElement().asString().contains("bucket[2]");
    assertThat(judged(keyed).snapshots()).hasSize(1);
    assertThat(judged(keyed).properties()).doesNotContainKey("gone");
  }

  @Test
  void keepsRefsAndRollsBack() {
    long first = Warehouse.insert(table, A);
    table.refs().newTag("tag").create();
    table.refs().newBranch("branch").minSnapshotsToKeep(3).create();
    Warehouse.insert(table, B);
    table.refs().rollBackTo(first);
    table.refs().dropTag("tag");

    assertRows(name, A);
    assertThat(TableAccess.handle(rival).refresh().history().refs())
        .containsOnlyKeys("main", "branch");
    assertThat(judged(name).refs().get("branch").minSnapshotsToKeep()).isEqualTo(3);
    assertThat(judged(name).history()).hasSize(3);
  }

  @Test
  void commitsAfterIcebergHasComeFirst() {
    Warehouse.insert(table, A);
    beforeNextSwap(
        () ->
            judged(name)
                .newDelete()
                .deleteFromRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue())
                .commit());
    Warehouse.insert(table, B);

    assertRows(name, B);
  }

  @Test
  void keepsEveryCommitOfManyWriters() {
    List<Row> rows = LongStream.range(0, 12).mapToObj(id -> Row.of(id, "v")).toList();
    ExecutorService writers = Executors.newFixedThreadPool(4);
    try {
      rows.stream()
          .map(
              row ->
                  CompletableFuture.runAsync(
                      () -> {
                        Table own = catalog.loader(name).load();
                        Warehouse.insert(own, row);
                        increment(own);
                      },
                      writers))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      writers.shutdown();
    }

    assertRows(name, rows.toArray(Row[]::new));
    assertThat(table.properties()).containsEntry("count", "12");
  }

  @Test
  void commitsOnceWhenTheReplyIsLost() {
    Flush flush = flush(null, null, A);
    loseNextReply();
    SinkCommit.commit(new CommitContext(TableAccess.handle(table)), flush, false);
    loseNextReply();
    Warehouse.insert(table, B);

    assertThat(table.snapshots()).hasSize(2);
    assertRows(name, A, B);
  }

  @ParameterizedTest
  @CsvSource({"false,", "true,", "false,audit", "true,audit"})
  void addsAFlushOnceThoughItsTwinComesFirst(boolean hasRows, String wapId) {
    if (hasRows) {
      Warehouse.insert(table, A);
    }
    Flush flush = flush(null, wapId, B);
    beforeNextSwap(
        () -> SinkCommit.commit(new CommitContext(TableAccess.handle(rival)), flush, true));

    assertThat(SinkCommit.commit(new CommitContext(TableAccess.handle(table)), flush, false))
        .isNull();
    assertThat(table.snapshots()).hasSize(hasRows ? 2 : 1);
  }

  @Test
  void refusesToStageMoreAfterAnotherEngineHasExpiredASinksStagedFlush() {
    Warehouse.insert(table, A);
    Flush first = flush(null, "audit", B);
    long staged =
        SinkCommit.commit(new CommitContext(TableAccess.handle(table)), first, false).id();
    judged(name).expireSnapshots().expireSnapshotId(staged).commit();
    Flush second = flush(first, "audit", C);

    assertThatThrownBy(
            () -> SinkCommit.commit(new CommitContext(TableAccess.handle(table)), second, false))
        .hasMessageContainingAll("'audit'", "expired");
  }

  @Test
  void neverGivesOneSequenceNumberToTwoFirstSnapshots() {
    beforeNextSwap(
        () -> {
          try (TableWriter branch = rival.newWriter("branch")) {
            branch.insert(B).commit();
            branch.insert(C).commit();
          }
        });
    Warehouse.insert(table, A);

    assertThat(judged(name).snapshots())
        .extracting(org.apache.iceberg.Snapshot::sequenceNumber)
        .containsExactlyInAnyOrder(1L, 2L, 3L);
  }

  @Test
  void validatesAChangeOfPropertiesAgainstTheOneBefore() {
    Warehouse.insert(table, A);
    for (int round = 0; round < 3; round++) {
      beforeNextSwap(() -> increment(rival));
      increment(table);
    }

    assertThat(table.properties()).containsEntry("count", "6");
  }

  @Test
  void expiryKeepsASnapshotThatIsTaggedMeanwhile() {
    long old = Warehouse.insert(table, A);
    deleteWhere(table, Filter.equal("id", 1L));
    beforeNextSwap(() -> rival.refs().newTag("keep").at(old).create());
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).retainLast(1).commit();

    org.apache.iceberg.Table judged = judged(name);
    assertThat(judged.refs().get("keep").snapshotId()).isEqualTo(old);
    assertThat(Judge.rows(judged.schema(), IcebergGenerics.read(judged).useSnapshot(old).build()))
        .containsExactly(A);
  }

  @Test
  void doesNotPublishASnapshotThatExpiresMeanwhile() {
    Warehouse.insert(table, A);
    long staged;
    try (TableWriter writer = table.newStagedWriter("audit")) {
      staged = writer.insert(B).commit().orElseThrow().id();
    }
    Warehouse.insert(table, C);
    beforeNextSwap(() -> rival.cleanup().newExpiry().snapshot(staged).commit());

    assertThatThrownBy(() -> table.refs().cherryPick(staged)).isInstanceOf(NotFoundException.class);
    assertRows(name, A, C);
  }

  @Test
  void neverCommitsToANewTableOfTheSameName() {
    Flush flush = flush(null, null, A);
    beforeNextSwap(
        () -> {
          catalog.dropTable(name);
          create(name, Warehouse.KEYLESS);
        });

    assertThatThrownBy(
            () -> SinkCommit.commit(new CommitContext(TableAccess.handle(table)), flush, false))
        .isInstanceOf(ThawException.class);
    assertRows(name);
  }

  @Test
  void dropsATableWithItsFiles() {
    Warehouse.insert(table, A, B);
    deleteWhere(table, Filter.equal("id", 1L));
    Path folder = Path.of(table.location());
    catalog.dropTable(name);

    assertThat(catalog.listTables(name.database())).isEmpty();
    assertThat(Warehouse.files(folder.getParent())).isEmpty();
    assertThatThrownBy(table::snapshots).hasMessageContaining("dropped");
  }

  @Test
  void aConditionalDropKeepsWhatIsCommittedAfterItsCheck() {
    dropIf(
        last -> {
          boolean isEmpty = last.metadata().history().snapshots().isEmpty();
          if (isEmpty) {
            Warehouse.insert(rival, A);
          }
          return isEmpty;
        });

    Warehouse.insert(rival, B);
    assertRows(name, A, B);
    assertThat(catalog.listTables(name.database())).containsExactly(name.table());
  }

  @Test
  void aConditionalDropChecksAgainAfterACommit() {
    Path folder = Path.of(table.location());
    AtomicInteger checks = new AtomicInteger();
    dropIf(
        last -> {
          if (checks.incrementAndGet() == 1) {
            Warehouse.insert(rival, A);
          }
          return true;
        });

    assertThat(checks).hasValue(2);
    assertThat(catalog.listTables(name.database())).isEmpty();
    assertThat(Warehouse.files(folder.getParent())).isEmpty();
    Warehouse.insert(create(name, Warehouse.KEYLESS), B);
    assertRows(name, B);
  }

  @Test
  void aConditionalDropSparesATableThatIsCreatedAgainAfterItsCheck() {
    String uuid = TableAccess.handle(table).metadata().uuid();
    dropIf(
        last -> {
          boolean isSame = uuid.equals(last.metadata().uuid());
          if (isSame) {
            catalog.dropTable(name);
            create(name, Warehouse.KEYLESS);
          }
          return isSame;
        });

    Warehouse.insert(catalog.loadTable(name), A);
    assertRows(name, A);
  }

  @Test
  void opensATableThroughASerializedLoader() throws Exception {
    Warehouse.insert(table, A);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(catalog.loader(name).withStorage(Storage.local()));
    }

    assertThat(
            Warehouse.rows(
                ((TableLoader)
                        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))
                            .readObject())
                    .load()))
        .containsExactly(A);
  }
}
