package dev.thaw.internal.operation.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.as;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.PATH;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.parquet.Version;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SinkCommitTest {
  private static final Schema SCHEMA = Schema.builder().required("id", Types.LONG).build();

  private Table table;
  private TableHandle handle;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    Catalog catalog = Catalog.open(folder);
    catalog.createDatabase("db", Map.of());
    table =
        catalog.createTable(
            new TableName("db", "t"), SCHEMA, PartitionSpec.unpartitioned(), Map.of());
    handle = TableAccess.handle(table);
  }

  @Test
  void addsAFlushOnceHoweverOftenItIsCommitted() {
    Flush first = flush(fresh("a"), "run1", 1);
    Flush second = flush(first.state(), "run1", 2);

    assertThat(
            Stream.of(first, first, second, first, second)
                .map(flush -> SinkCommit.commit(new CommitContext(handle), flush, false) != null))
        .containsExactly(true, false, true, false, false);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L), Row.of(2L));
  }

  @Test
  void addsOneSnapshotWhenADeadAttemptsCommitLandsAfterItsReplacementHasChecked() {
    Flush flush = flush(fresh("a"), "run1", 1);
    FolderStore store = new FolderStore(Storage.local(), table.location());
    MetadataStore overtaken =
        new MetadataStore() {
          @Override
          public Version load(Version known) {
            return store.load(known);
          }

          @Override
          public Version swap(Version base, TableMetadata next) {
            SinkCommit.commit(new CommitContext(handle), flush, false);
            return store.swap(base, next);
          }
        };

    assertThat(
            SinkCommit.commit(
                new CommitContext(
                    new TableHandle(
                        "db.t", overtaken, Storage.local(), store.load(null), OtherTables.NONE)),
                flush,
                true))
        .isNull();
    assertThat(table.snapshots()).hasSize(1);
    assertThat(Judge.rows(table)).containsExactly(Row.of(1L));
  }

  @Test
  void refusesTheSecondOfTwoJobsStartedFromOneSavepointAlsoAfterItRestarts() {
    Flush saved = flush(fresh("a"), "run1", 1);
    SinkCommit.commit(new CommitContext(handle), saved, false);
    SinkCommit.commit(new CommitContext(handle), flush(saved.state(), "run2", 2), false);
    Flush twin = flush(saved.state(), "run3", 3);

    for (boolean restored : List.of(false, true)) {
      assertThatThrownBy(() -> SinkCommit.commit(new CommitContext(handle), twin, restored))
          .isInstanceOf(CommitConflictException.class)
          .hasMessageContainingAll("Table db.t: ", "second job");
    }
    assertThat(ProgressRecords.conflictWith(twin.state(), handle.refresh())).contains("ahead");
    assertThat(SinkCommit.commit(new CommitContext(handle), saved, true)).isNull();
  }

  /**
   * Without checkpoints a job runs again from its start, as the same run. Savepoints cut its input.
   */
  @Test
  void refusesARerunThatCutsItsInputIntoOtherFlushes() {
    long now = System.currentTimeMillis();
    Flush atSavepoint = flush(fresh("a"), "run", 1, now, false);
    SinkCommit.commit(new CommitContext(handle), atSavepoint, false);
    Flush everything = flush(fresh("a"), "run", 1, now, true);
    Flush atLaterSavepoint = flush(fresh("a"), "run", 2, now, false);

    for (Flush other : List.of(everything, atLaterSavepoint)) {
      assertThatThrownBy(() -> SinkCommit.commit(new CommitContext(handle), other, false))
          .hasMessageContainingAll("Table db.t: ", "committed a part of its input");
    }
    SinkCommit.commit(
        new CommitContext(handle), flush(atSavepoint.state(), "run", 2, now, false), false);
    assertThatThrownBy(() -> SinkCommit.commit(new CommitContext(handle), everything, false))
        .hasMessageContaining("committed a part of its input");
  }

  @Test
  void refusesAFlushWhosePredecessorIsNotInTheTable() {
    Flush first = flush(fresh("a"), "run1", 1);
    Flush second = flush(first.state(), "run1", 2);

    assertThatThrownBy(() -> SinkCommit.commit(new CommitContext(handle), second, true))
        .hasMessageContaining("no record");
    SinkCommit.commit(new CommitContext(handle), first, true);
    assertThatThrownBy(
            () ->
                SinkCommit.commit(
                    new CommitContext(handle), flush(second.state(), "run1", 3), true))
        .hasMessageContaining("does not follow");
  }

  @Test
  void objectsOnlyToStateThatTheTableHasPassed() {
    SinkState start = fresh("a");
    Flush first = flush(start, "run1", 1);
    assertThat(ProgressRecords.conflictWith(first.state(), handle.refresh())).isNull();

    SinkCommit.commit(new CommitContext(handle), first, false);

    assertThat(ProgressRecords.conflictWith(first.state(), handle.refresh())).isNull();
    assertThat(
            ProgressRecords.conflictWith(flush(first.state(), "run1", 2).state(), handle.refresh()))
        .isNull();
    assertThat(ProgressRecords.conflictWith(start, handle.refresh())).contains("ahead");
  }

  @Test
  void saysWhenTheSnapshotOfAnOldStateHasExpired() {
    Flush first = flush(fresh("a"), "run", 1);
    Flush second = flush(first.state(), "run", 2);
    long matching = SinkCommit.commit(new CommitContext(handle), first, false).id();
    SinkCommit.commit(new CommitContext(handle), second, false);
    assertThat(ProgressRecords.conflictWith(first.state(), handle.refresh()))
        .contains("matches snapshot " + matching);

    table.cleanup().newExpiry().snapshot(matching).commit();

    assertThat(ProgressRecords.conflictWith(first.state(), handle.refresh()))
        .contains("ahead", "has expired, so the table cannot be rolled back");
    assertThat(ProgressRecords.conflictWith(second.state(), handle.refresh())).isNull();
  }

  @Test
  void evictsFinishedJobsFirstAndThenRefusesStateOlderThanThem() {
    long old = System.currentTimeMillis() - Duration.ofDays(40).toMillis();
    Flush finished =
        flush(SinkState.fresh("finished", uuid(), "main", old + 1000), "run", 1, old + 1000, true);
    SinkCommit.commit(new CommitContext(handle), finished, false);
    Map<String, String> unfinished = new HashMap<>();
    for (int i = 1; i < ProgressRecords.MAX_RECORDS; i++) {
      unfinished.put(
          ProgressRecords.PREFIX + i + ".main",
          new ProgressRecords.Progress(1, "run", 1, old + i, false, List.of()).text());
    }
    table.updateProperties(unfinished, Set.of());

    SinkCommit.commit(new CommitContext(handle), flush(fresh("new"), "run", 2), false);

    assertThat(table.properties())
        .containsAllEntriesOf(unfinished)
        .doesNotContainKey(ProgressRecords.PREFIX + "finished.main");
    assertThatThrownBy(() -> SinkCommit.commit(new CommitContext(handle), finished, true))
        .hasMessageContaining("no longer records");
    assertThat(ProgressRecords.conflictWith(finished.state(), handle.refresh()))
        .contains("no longer records");
    // A job that was only idle, and has checkpointed since, goes on.
    SinkState alive = finished.state().at(System.currentTimeMillis());
    assertThat(ProgressRecords.conflictWith(alive, handle.refresh())).isNull();
    assertThat(SinkCommit.commit(new CommitContext(handle), flush(alive, "run", 3), false))
        .isNotNull();
    assertThat(table.properties().keySet())
        .filteredOn(key -> key.startsWith(ProgressRecords.PREFIX))
        .hasSize(ProgressRecords.MAX_RECORDS);
  }

  @Test
  void keepsRecentRecordsHoweverManyThereAre() {
    Map<String, String> recent = new HashMap<>();
    for (int i = 0; i < 2 * ProgressRecords.MAX_RECORDS; i++) {
      recent.put(
          ProgressRecords.PREFIX + i + ".main",
          new ProgressRecords.Progress(1, "run", 1, System.currentTimeMillis(), true, List.of())
              .text());
    }
    table.updateProperties(recent, Set.of());

    SinkCommit.commit(new CommitContext(handle), flush(fresh("new"), "run", 1), false);

    assertThat(table.properties())
        .containsAllEntriesOf(recent)
        .doesNotContainKey(ProgressRecords.EVICTED_THROUGH);
  }

  @Test
  void orphanRemovalLeavesAFlushThatASavepointHolds() {
    Flush pending = flush(fresh("a"), "run1", 1);
    TestClock.of(table).advance(Duration.ofDays(29));

    assertThat(table.cleanup().newOrphanSearch().remove()).isEmpty();
    SinkCommit.commit(new CommitContext(handle), pending, true);
    assertThat(Judge.rows(table)).containsExactly(Row.of(1L));
  }

  @Test
  void refusesARestoredFlushWhoseFilesWereRemoved() {
    Flush pending = flush(fresh("a"), "run1", 1);
    TestClock.of(table).advance(Duration.ofDays(31));
    List<String> removed = table.cleanup().newOrphanSearch().remove();

    assertThatThrownBy(() -> SinkCommit.commit(new CommitContext(handle), pending, true))
        .hasMessageContainingAll("db.t", removed.get(0), "removed as an orphan");
    assertThat(table.snapshots()).isEmpty();
  }

  @Test
  void skipsARestoredFlushWhoseFilesWereCommittedAndHaveExpired() {
    Flush committed = flush(fresh("a"), "run1", 1);
    SinkCommit.commit(new CommitContext(handle), committed, false);
    Judge.load(table).newDelete().deleteFile(committed.files().files().get(0).location()).commit();
    java.time.Instant later = TestClock.of(table).advance(Duration.ofDays(1));

    assertThat(table.cleanup().newExpiry().olderThan(later).commit().dataFiles()).isEqualTo(1);
    assertThat(SinkCommit.commit(new CommitContext(handle), committed, true)).isNull();
  }

  @Test
  void rewritesAFlushForAnAddedColumnWithTheJobsOverrides(@TempDir Path data) {
    table.updateProperties(Map.of("format-version", "3"), Set.of());
    Flush flush = flush(fresh("a"), "run", 1);
    Judge.load(table).updateSchema().addColumn("n", IntegerType.get(), Literal.of(1)).commit();
    Judge.load(table).updateSchema().updateColumnDefault("n", Literal.of(2)).commit();

    SinkCommit.commit(
        new CommitContext(
            handle,
            Map.of(
                "write.format.default",
                "avro",
                "write.avro.compression-codec",
                "zstd",
                "write.data.path",
                data.toString()),
            Workspace.standard()),
        flush,
        false);

    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, 2));
    assertThat(Warehouse.files(data))
        .singleElement(as(PATH))
        .hasExtension("avro")
        .content(ISO_8859_1)
        .contains("zstandard");
  }

  private String uuid() {
    return handle.metadata().uuid();
  }

  private SinkState fresh(String identity) {
    return SinkState.fresh(identity, uuid(), "main", System.currentTimeMillis());
  }

  private Flush flush(SinkState before, String run, long id) {
    return flush(before, run, id, System.currentTimeMillis(), false);
  }

  private Flush flush(SinkState before, String run, long id, long millis, boolean last) {
    try (ChangeWriter writer =
        new ChangeWriter(
            handle.storage(),
            WritePlan.of(handle, handle.metadata(), Map.of()),
            Workspace.standard())) {
      writer.write(
          ChangeKind.INSERT,
          Row.of(id),
          (row, batch) -> JavaValues.appendRow(SCHEMA.struct(), batch, row));
      return new Flush(
          before.afterFlush(run, millis), before.lastRun(), id, last, null, writer.flush());
    }
  }
}
