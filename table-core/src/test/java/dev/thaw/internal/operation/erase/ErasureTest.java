package dev.thaw.internal.operation.erase;

import static dev.thaw.internal.operation.erase.People.BY_EMAIL;
import static dev.thaw.internal.operation.erase.People.BY_ID;
import static dev.thaw.internal.operation.erase.People.EMAIL;
import static dev.thaw.internal.operation.erase.People.ID;
import static dev.thaw.internal.operation.erase.People.KEYED;
import static dev.thaw.internal.operation.erase.People.KEYLESS;
import static dev.thaw.internal.operation.erase.People.MARK;
import static dev.thaw.internal.operation.erase.People.earlier;
import static dev.thaw.internal.operation.erase.People.erase;
import static dev.thaw.internal.operation.erase.People.last;
import static dev.thaw.internal.operation.erase.People.other;
import static dev.thaw.internal.operation.erase.People.residue;
import static dev.thaw.testing.Warehouse.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.TableView;
import dev.thaw.internal.write.flush.WriteCommit;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Erasure;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Residue;
import dev.thaw.testing.SameThread;
import dev.thaw.testing.TableFiles;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ErasureTest {
  private static final String MIN_AGE = "gc.orphan-files.min-age-ms";

  @TempDir Path folder;

  private Table withThreeVersions(String partitioning, String... properties) {
    Table table = Warehouse.newTable(folder, KEYED, partitioning, properties);
    insert(table, other(1, 1), earlier(1));
    insert(table, other(2, 2), earlier(2));
    insert(table, other(1, 3), last(3));
    return table;
  }

  private static void assertErased(Table table) {
    assertThat(residue(table)).isEmpty();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(other(1, 3), other(2, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "email", "id"})
  void takesEarlierVersionsThatDoNotMatch(String partitioning) {
    Table table = withThreeVersions(partitioning);
    assertThat(erase(table, BY_EMAIL).rows()).isEqualTo(1);
    assertErased(table);
    TableFiles.assertExact(table);
    Erasure.Result again = erase(table, BY_EMAIL);
    assertThat(again.rows() + again.files()).isZero();
    assertThat(again.snapshots()).isEmpty();
  }

  @Test
  void keepsALiveRowOfWhichOnlyAnEarlierVersionMatches() {
    Table table = withThreeVersions("email");
    assertThat(erase(table, Filter.equal("email", MARK + "@1")).rows()).isZero();
    assertThat(Residue.of(MARK + "@1", folder)).isEmpty();
    assertThat(Residue.of(MARK + "%401", folder)).isEmpty();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(other(1, 3), other(2, 2), last(3));
  }

  @Test
  void followsAKeyOfTwoColumnsFromANestedFieldThroughSchemaChanges() {
    Schema schema =
        Schema.builder()
            .required("shop", Types.INT)
            .required("id", Types.INT)
            .optional("phone", Types.STRING)
            .optional("contact", Types.struct(Field.optional("email", Types.STRING)))
            .primaryKey("shop", "id")
            .build();
    Table table = Warehouse.newTable(folder, schema, "");
    insert(table, Row.of(1, 1, MARK, null), Row.of(2, 2, MARK, null), Row.of(3, 3, null, null));
    long untouched = insert(table, Row.of(1, 2, "a", null), Row.of(2, 1, "b", null));
    table.alter().dropColumn("phone").widenColumn("id", Types.LONG).commit();
    insert(table, Row.of(1, 1L, Row.of(EMAIL)), Row.of(2, 2L, Row.of(EMAIL)));
    List<String> mixed = filesAddedBy(table, untouched);

    assertThat(erase(table, Filter.equal("contact.email", EMAIL)).rows()).isEqualTo(2);
    assertThat(residue(table)).isEmpty();
    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(Row.of(1, 2L, null), Row.of(2, 1L, null), Row.of(3, 3L, null));
    assertThat(Compactions.files(table, ContentFile.Content.DATA))
        .extracting(ContentFile::location)
        .containsAll(mixed);
  }

  private static List<String> filesAddedBy(Table table, long snapshotId) {
    org.apache.iceberg.Table judged = Judge.load(table);
    return StreamSupport.stream(
            judged.snapshot(snapshotId).addedDataFiles(judged.io()).spliterator(), false)
        .map(DataFile::location)
        .toList();
  }

  @Test
  void findsWhatDeleteCompactionAndExpiryLeave() {
    Table table = withThreeVersions("email");
    table.edit().delete(BY_ID);
    Compactions.rewrite(table).commit();
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();
    assertThat(residue(table)).isNotEmpty();
    erase(table, BY_ID);
    assertErased(table);
  }

  @Test
  void namesWhatStandsInTheWayAndDropsOnlyThatWithForce() {
    Table table = Warehouse.newTable(folder, KEYED, "");
    long before = insert(table, other(2, 2));
    table.refs().newTag("before").create();
    long first = insert(table, earlier(1));
    table.refs().newBranch("old").create();
    long second = insert(table, other(1, 3), last(3));
    table.refs().newTag("audit").create();
    table.refs().newBranch("copy").create();
    pin(table, "search", second);

    List<Path> files = Warehouse.files(folder);
    assertThat(table.cleanup().newErasure(BY_EMAIL).dryRun())
        .isEqualTo(
            new Erasure.Result(
                1,
                4,
                List.of(first, second),
                List.of("audit"),
                List.of("old"),
                List.of("search"),
                false));
    assertThat(Warehouse.files(folder)).isEqualTo(files);

    assertThatThrownBy(table.cleanup().newErasure(BY_EMAIL)::commit)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(
            "db.t0", "not erased", "" + first, "tags audit", "branches old", "consumers search");
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(other(1, 3), other(2, 2));
    assertThat(table.newScan("audit").rows()).contains(last(3));
    assertThat(table.newScan("old").rows()).contains(earlier(1));

    Erasure.Result result = erase(table, BY_EMAIL);
    assertThat(result.snapshots()).contains(first, second).doesNotContain(before);
    assertErased(table);
    assertThat(Judge.load(table).refs()).containsOnlyKeys("main", "before", "copy");
    assertThat(table.newScan("copy").rows()).containsExactlyInAnyOrder(other(1, 3), other(2, 2));
    assertThat(Judge.rows(table, before)).containsExactly(other(2, 2));
  }

  /** As a job would that has read up to a snapshot. */
  private static void pin(Table table, String id, long snapshotId) {
    TableHandle handle = TableAccess.handle(table);
    NamedConsumer.Entry entry =
        new NamedConsumer.Entry("run", handle.nowMillis(), 1L << 40, List.of());
    CommitLoop.commit(
        handle, base -> new NamedConsumer(id).update(base, entry, Set.of(snapshotId)));
  }

  @Test
  void aConsumerThatHasSeenTheDeleteKeepsItsPlace() {
    Table table = withThreeVersions("");
    long read = table.currentSnapshot().orElseThrow().id();
    pin(table, "search", read);
    assertThatThrownBy(table.cleanup().newErasure(BY_ID)::commit).hasMessageContaining("search");
    long head = table.currentSnapshot().orElseThrow().id();
    assertThat(Warehouse.changes(table, read, head)).containsExactly("-D" + last(3));
    pin(table, "search", head);
    assertThat(erase(table, BY_ID).consumers()).isEmpty();
    assertErased(table);
    assertThat(new NamedConsumer("search").pinsIn(TableAccess.handle(table).refresh()))
        .containsExactly(head);
  }

  @Test
  void dropsTheArchiveWhichThenStartsAnew() {
    Table table =
        Warehouse.newTable(
            folder,
            KEYED,
            "",
            "history.expire.auto.max-snapshots",
            "1",
            "history.expire.auto.min-snapshot-age-ms",
            "0");
    TestClock clock = TestClock.of(table);
    insert(table, other(1, 3));
    clock.advance(Duration.ofMinutes(61));
    insert(table, last(1));
    Instant present = clock.advance(Duration.ofMinutes(10));
    clock.advance(Duration.ofMinutes(10));
    table.edit().delete(BY_ID);
    insert(table, other(2, 2));
    clock.advance(Duration.ofMinutes(1));
    table.cleanup().applyRetention();
    assertThat(table.newScan(table.snapshotAsOf(present).id()).rows()).contains(last(1));

    assertThatThrownBy(table.cleanup().newErasure(BY_ID)::commit)
        .hasMessageContaining("archived history");
    assertThat(erase(table, BY_ID).archive()).isTrue();
    assertErased(table);
    assertThat(Path.of(table.location(), "_history")).isEmptyDirectory();
    assertThatThrownBy(() -> table.snapshotAsOf(present)).isInstanceOf(NotFoundException.class);

    Instant later = clock.advance(Duration.ofMinutes(10));
    clock.advance(Duration.ofMinutes(10));
    insert(table, other(1, 4));
    clock.advance(Duration.ofMinutes(1));
    table.cleanup().applyRetention();
    assertThat(table.newScan(table.snapshotAsOf(later).id()).rows())
        .containsExactlyInAnyOrder(other(1, 3), other(2, 2));
  }

  @Test
  void aStagedWriteWithTheRowsCanNoLongerBePublished() {
    Table table = withThreeVersions("");
    try (TableWriter staged = table.newStagedWriter("w")) {
      staged.insert(other(7, 7)).commit();
    }
    erase(table, BY_ID);
    assertErased(table);
    assertThatThrownBy(() -> table.refs().publish("w")).hasMessageContaining("expired");
  }

  static Stream<Arguments> overwritesAndErasures() {
    Filter others = Filter.in("id", List.of("p1", "p2"));
    return Stream.of(
        Arguments.of(Filter.in("id", List.of("p1", "p2", ID)), BY_ID),
        Arguments.of(BY_ID.negate(), BY_ID),
        Arguments.of(Filter.less("id", ID), BY_EMAIL),
        Arguments.of(others.or(Filter.startsWith("email", EMAIL)), BY_EMAIL),
        Arguments.of(others.or(BY_ID), Filter.startsWith("id", MARK)),
        Arguments.of(others.or(BY_ID), Filter.greater("id", "z")),
        Arguments.of(others.or(BY_EMAIL), BY_ID));
  }

  @ParameterizedTest
  @MethodSource("overwritesAndErasures")
  void takesAnOverwritesFilterOutOfSummariesAndOldMetadata(Filter overwritten, Filter erased) {
    Table table = Warehouse.newTable(folder, KEYED, "");
    table.edit().overwrite(overwritten, List.of(other(1, 3), other(2, 2)));
    assertThat(residue(table)).isNotEmpty();
    insert(table, last(1));
    erase(table, erased);
    assertErased(table);
  }

  @Test
  void takesAFilterOnADroppedColumnAndLeavesOneWithAValueThatOthersShare() {
    Table table = Warehouse.newTable(folder, KEYED, "");
    table.edit().overwrite(Filter.equal("version", 2L), List.of(other(2, 2)));
    long shared = table.currentSnapshot().orElseThrow().id();
    table.edit().overwrite(BY_EMAIL.or(Filter.equal("id", "p1")), List.of(other(1, 3)));
    insert(table, last(2));
    table.alter().dropColumn("email").commit();

    erase(table, BY_ID);

    assertThat(residue(table)).isEmpty();
    assertThat(table.newScan(shared).rows()).containsExactly(other(2, 2));
  }

  @Test
  void takesWhatACommitLeftThatDiedBeforeItsSwap() throws IOException {
    Table table = Warehouse.newTable(folder, KEYED, "email");
    insert(table, other(1, 3), other(2, 2));
    table.edit().overwrite(BY_EMAIL, List.of(last(1)));
    // A version is staged under a hidden name.
    Path version = Edits.metadataFile(table);
    Files.move(version, version.resolveSibling("." + UUID.randomUUID() + ".tmp"));
    Files.delete(version.resolveSibling(FolderStore.HINT));
    Table before = TableLoader.fromLocation(table.location()).load();
    TestClock.of(before).advance(Duration.ofDays(4));
    assertThat(before.snapshots()).hasSize(1);

    erase(before, BY_EMAIL);

    assertThat(residue(before)).isEmpty();
    assertThat(Warehouse.rows(before)).containsExactlyInAnyOrder(other(1, 3), other(2, 2));
  }

  @Test
  void aRollbackThatHasReadTheArchiveCannotBringTheRowsBack() {
    Table table = Warehouse.newTable(folder, KEYED, "", "history.expire.auto.max-snapshots", "1");
    TestClock clock = TestClock.of(table);
    insert(table, other(1, 3), other(2, 2));
    clock.advance(Duration.ofMinutes(61));
    long archived = insert(table, last(1));
    clock.advance(Duration.ofMinutes(1));
    table.edit().overwrite(Filter.all(), List.of(other(1, 3), other(2, 2)));
    insert(table, other(1, 3));
    clock.advance(Duration.ofHours(2));
    table.cleanup().applyRetention();
    Storage erasedBeforeTheFirstCopy =
        new WatchedStorage() {
          private boolean erased;

          @Override
          public OutputStream create(String location) {
            if (!erased) {
              erased = true;
              assertThat(erase(table, BY_ID).archive()).isTrue();
            }
            return super.create(location);
          }
        };
    Table racing = Warehouse.reopen(table, erasedBeforeTheFirstCopy);

    assertThatThrownBy(() -> racing.refs().rollBackTo(archived))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("has left the archive");

    assertThat(residue(table)).isEmpty();
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrder(other(1, 3), other(2, 2));
  }

  @Test
  void forgetsOnlyTheErasedOneOfTheDeletedKeys() {
    Table table = withThreeVersions("", "sequence.field", "version");
    insert(table, other(5, 5));
    Warehouse.delete(table, last(9), other(5, 9));
    table.refs().newBranch("dropped").create();
    try (TableWriter writer = table.newWriter("dropped")) {
      writer.insert(earlier(10)).commit();
    }
    assertThat(residue(table)).anyMatch(file -> file.toString().contains("deleted-keys"));
    erase(table, BY_EMAIL);
    assertErased(table);
    insert(table, other(5, 6));
    assertErased(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void coversTheFilesOfOtherEngines(String version) throws IOException {
    ForeignTable foreign =
        ForeignTable.create(
            folder,
            KEYED,
            "email",
            "format-version",
            version,
            "write.summary.partition-limit",
            "9");
    foreign.append(
        other(1, 3), other(4, 4), other(2, 2), earlier(1), Row.of("p9", MARK + "@1", 1L));
    Map<DataFile, List<Long>> positions = new HashMap<>();
    foreign.tasks().stream()
        .filter(task -> task.file().recordCount() == 2)
        .forEach(task -> positions.put(task.file(), List.of(1L)));
    foreign.addDeletes(
        version.equals("3")
            ? foreign.vectors(positions)
            : positions.keySet().stream()
                .map(file -> foreign.positionDeletes(Map.of(file, List.of(1L))))
                .toList());
    org.apache.iceberg.Table iceberg = foreign.iceberg();
    foreign.addDeletes(
        foreign.equalityDeletes(iceberg.spec(), List.of("email"), false, List.of(earlier(1))));
    foreign.addDeletes(
        foreign.equalityDeletes(iceberg.spec(), List.of("id"), true, List.of(earlier(2))));
    long head = foreign.append(last(3));
    Path statistics =
        Files.writeString(folder.resolve("metadata/table.stats"), "PFA1 " + MARK + " PFA1");
    iceberg
        .updateStatistics()
        .setStatistics(new GenericStatisticsFile(head, statistics.toString(), 18, 4, List.of()))
        .commit();

    erase(foreign.thaw(), BY_ID.or(Filter.equal("id", "p9")));
    assertErased(foreign.thaw());
  }

  @Test
  void dropsTheStatisticsOfASnapshotThatStays() throws IOException {
    Table table = withThreeVersions("");
    assertThatThrownBy(table.cleanup().newErasure(BY_ID)::commit).hasMessageContaining("force");
    long head = table.currentSnapshot().orElseThrow().id();
    Path file = Files.writeString(Path.of(table.location(), "metadata/t.stats"), MARK.repeat(3));
    Judge.load(table)
        .updateStatistics()
        .setStatistics(new GenericStatisticsFile(head, file.toString(), 24, 4, List.of()))
        .commit();
    erase(table, BY_ID);
    assertErased(table);
    assertThat(Judge.load(table).statisticsFiles()).isEmpty();
  }

  @Test
  void saysWhichUncommittedFilesItMustLeaveAndTakesThemOnceTheyAreOld() throws IOException {
    Table table = withThreeVersions("email", "merge-engine", "partial-update");
    List<String> holding = locations(flushOf(table, last(4), other(3, 4)));
    List<String> harmless = locations(flushOf(table, other(8, 8)));
    Path torn = Path.of(table.location(), "data/torn.parquet");
    Files.writeString(torn, "PAR1" + MARK.repeat(2));
    TestClock clock = TestClock.of(table);
    clock.advance(Duration.ofHours(1));

    assertThatThrownBy(() -> erase(table, BY_ID))
        .hasMessageContainingAll("may still be in the files", "-changes", torn.toString(), MIN_AGE);
    assertThat(holding).allMatch(file -> Files.exists(Path.of(file)));

    clock.advance(Duration.ofDays(1));
    assertThatThrownBy(table.cleanup().newErasure(BY_ID)::commit).hasMessageContaining("-changes");
    erase(table, BY_ID);
    assertErased(table);
    assertThat(harmless).allMatch(file -> Files.exists(Path.of(file)));
  }

  @Test
  void leavesTheFlushOfAStoppedSinkWhateverItsAge() {
    Table table = withThreeVersions("");
    TableHandle handle = TableAccess.handle(table);
    long now = handle.nowMillis();
    SinkState first = SinkState.fresh("sink", handle.metadata().uuid(), "main", now);
    SinkState second = first.afterFlush("run", now);
    try (CommitContext context = new CommitContext(handle)) {
      SinkCommit.commit(
          context,
          new Flush(second, first.lastRun(), 1, false, null, flushOf(table, other(1, 3))),
          false);
      Flush held =
          new Flush(
              second.afterFlush("run", now),
              "run",
              2,
              false,
              null,
              flushOf(table, last(4), other(3, 4)));
      TestClock.of(table).advance(Duration.ofDays(5));
      assertThatThrownBy(() -> erase(table, BY_ID)).hasMessageContaining("stopped job");
      SinkCommit.commit(context, held, true);
    }
    erase(table, BY_ID);
    assertThat(residue(table)).isEmpty();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(other(1, 3), other(2, 2), other(3, 4));
  }

  private static WrittenFiles flushOf(Table table, Row... rows) {
    TableHandle handle = TableAccess.handle(table);
    WritePlan plan = WritePlan.of(handle, handle.refresh(), Map.of());
    TableView view = new TableView(handle, CommitTarget.MAIN, Workspace.standard());
    try (ChangeWriter writer =
        new ChangeWriter(handle.storage(), plan, Workspace.standard(), view)) {
      for (Row row : rows) {
        writer.write(
            ChangeKind.INSERT,
            row,
            (value, batch) -> JavaValues.appendRow(KEYED.struct(), batch, value));
      }
      return writer.flush();
    }
  }

  private static List<String> locations(WrittenFiles flush) {
    return flush.allFiles().stream().map(ContentFile::location).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "write.upsert.deletes, equality",
    "write.upsert.deletes, position",
    "sequence.field, version"
  })
  void aFlushThatWasWrittenBeforeIsCommittedAfter(String property, String value) {
    Table table = withThreeVersions("", property, value);
    WrittenFiles pending = flushOf(table, other(1, 4), other(2, 4));
    erase(table, BY_ID);
    try (CommitContext context = new CommitContext(TableAccess.handle(table))) {
      WriteCommit commit = new WriteCommit(context, CommitTarget.MAIN, pending, Map.of());
      commit.commit(commit);
    }
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(other(1, 4), other(2, 4));
    assertThat(residue(table)).isEmpty();
  }

  @Test
  void leavesAManifestThatIsUploadedBeforeAFileThatItNames() {
    Table table = Warehouse.newTable(folder, KEYED, "");
    insert(table, other(1, 1));
    WrittenFiles flush = flushOf(table, other(2, 2));
    String late = locations(flush).get(0);
    Storage uploading =
        new WatchedStorage() {
          private boolean arrived;

          @Override
          public ExecutorService executorFor(String location) {
            return SameThread.LATE;
          }

          @Override
          public List<FileStatus> list(String parent) {
            return super.list(parent).stream().filter(file -> !late.endsWith(file.name())).toList();
          }

          @Override
          public FileStatus status(String location) {
            boolean missing = !arrived && location.equals(late);
            arrived |= missing;
            return missing ? null : super.status(location);
          }
        };
    Storage erasedBeforeTheSwap =
        new WatchedStorage() {
          @Override
          public boolean createIfAbsent(String location, byte[] content) {
            erase(Warehouse.reopen(table, uploading), BY_ID);
            return super.createIfAbsent(location, content);
          }
        };

    TableHandle sink = TableAccess.handle(Warehouse.reopen(table, erasedBeforeTheSwap));
    try (CommitContext context = new CommitContext(sink)) {
      WriteCommit commit = new WriteCommit(context, CommitTarget.MAIN, flush, Map.of());
      commit.commit(commit);
    }

    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(other(1, 1), other(2, 2));
  }

  @Test
  void doesNotClaimAnImportedFile() throws IOException {
    ForeignTable source = ForeignTable.create(folder.resolve("source"), KEYLESS, "");
    DataFile imported = source.dataFiles(List.of(other(1, 3), other(2, 2), last(3))).get(0);
    Table table = Warehouse.newTable(folder.resolve("lake"), KEYLESS, "");
    Judge.load(table).newAppend().appendFile(imported).commit();
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(() -> erase(table, BY_ID))
          .hasMessageContainingAll("imported", imported.location());
    }
    Files.delete(Locations.toPath(imported.location()));
    erase(table, BY_ID);
    assertErased(table);
  }

  @Test
  void refusesBeforeAnyChangeIfItCannotFinish() {
    Table table = withThreeVersions("");
    Eraser cramped =
        new Eraser(
            TableAccess.handle(table), Filter.isNull("email").negate(), new Workspace(512, folder));
    assertThatThrownBy(() -> cramped.run(true)).hasMessageContaining("several parts");
    table.updateProperties(Map.of("gc.enabled", "false"), Set.of());
    assertThatThrownBy(() -> erase(table, BY_ID)).hasMessageContaining("gc.enabled");
    assertThat(table.snapshots()).hasSize(3);
  }

  @Test
  void anEmptyTableHasNothingToEraseAndAWholeOneCanGo() {
    Table empty = Warehouse.newTable(folder, KEYED, "");
    assertThat(erase(empty, BY_EMAIL).files()).isZero();
    Table table = withThreeVersions("email");
    assertThat(erase(table, Filter.all()).rows()).isEqualTo(3);
    assertThat(Judge.rows(table)).isEmpty();
    assertThat(residue(table)).isEmpty();
  }

  @Test
  void searchesTheDataFolderWhereverItIs() {
    Path data = folder.resolve("elsewhere");
    Table table = withThreeVersions("email", "write.data.path", data.toString());
    erase(table, BY_ID);
    assertErased(table);
    assertThat(Residue.of(MARK, data)).isEmpty();
  }
}
