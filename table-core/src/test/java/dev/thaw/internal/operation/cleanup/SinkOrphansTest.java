package dev.thaw.internal.operation.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.operation.compact.LocalTaskRunner;
import dev.thaw.internal.operation.compact.RewriteCommit;
import dev.thaw.internal.operation.compact.RewritePlan;
import dev.thaw.internal.operation.compact.RewrittenFiles;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.io.Storage;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Judge;
import dev.thaw.testing.TestClock;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SinkOrphansTest {
  @TempDir Path folder;
  private Table table;
  private TableHandle handle;
  private SinkState fresh;

  @BeforeEach
  void createTable() {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "v");
    handle = TableAccess.handle(table);
    fresh = SinkState.fresh("sink", handle.metadata().uuid(), History.MAIN, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"job-", "restored-"})
  void removesWhatACrashedRunFlushedOnceItsSuccessorHasCommitted(String nextJob) {
    Run crashed = new Run("job-", 1, fresh);
    commit(crashed.flush(1), false);
    SinkState checkpoint = crashed.state;
    Flush inSavepoint = crashed.flush(2);
    Run next = new Run(nextJob, 2, checkpoint);
    Flush again = next.flush(2);
    assertThat(next.orphans().find(next.writers())).as("the savepoint can still commit").isNull();

    commit(again, false);
    Flush pending = next.flush(3);

    assertThat(next.sweep()).containsExactlyInAnyOrderElementsOf(locations(inSavepoint));
    assertThat(locations(inSavepoint)).noneMatch(SinkOrphansTest::exists);
    assertThatThrownBy(() -> commit(inSavepoint, true)).hasMessageContaining("does not follow");
    commit(pending, false);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(row(1), row(2), row(3));
  }

  @Test
  void keepsOtherWritersFilesAndThoseOfOlderSnapshots() {
    Run first = new Run("job-", 1, fresh);
    commit(first.flush(1), false);
    long older = table.snapshot(History.MAIN).id();
    Flush ofOtherJob =
        new Run("other-", 1, SinkState.fresh("other", fresh.tableUuid(), History.MAIN, 0)).flush(7);
    WrittenFiles untagged = flush(writer(Map.of()), 8);
    table.compaction().newRewrite().option("rewrite-all", "true").commit();
    Run next = new Run("job-", 2, first.state);
    commit(next.flush(2), false);

    assertThat(next.sweep()).isEmpty();

    assertThat(untagged.files()).allMatch(file -> exists(file.location()));
    commit(ofOtherJob, true);
    assertThat(Judge.rows(table, older)).containsExactly(row(1));
  }

  @Test
  void removesACrashedCompactionsFilesWhichItCanThenNotCommit() {
    Run crashed = new Run("job-", 1, fresh);
    commit(crashed.flush(1), false);
    commit(crashed.flush(1), false);
    RewritePlan stalled = planRewrite();
    List<RewrittenFiles> written = run(stalled);
    Run next = new Run("job-", 2, crashed.state);
    commit(next.flush(2), false);
    RewritePlan live = planRewrite();
    List<RewrittenFiles> alsoWritten = run(live);

    assertThat(next.orphans().find(next.writers())).hasSize(1);
    assertThat(commit(stalled, written).addedDataFiles()).isZero();
    assertThat(commit(live, alsoWritten).addedDataFiles()).isEqualTo(2);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(row(1), row(2));
  }

  @Test
  void keepsTheCopiesThatARollbackToAnArchivedSnapshotIsAboutToCommit() {
    table.updateProperties(Map.of(TableProperty.MAX_SNAPSHOTS.key(), "1"), Set.of());
    TestClock clock = TestClock.of(table);
    Run first = new Run("job-", 1, fresh);
    clock.advance(Duration.ofMinutes(1));
    commit(first.flush(1), false);
    Instant archived = clock.instant();
    clock.advance(Duration.ofMinutes(1));
    table.edit().truncate();
    clock.advance(Duration.ofHours(2));
    Run next = new Run("job-", 2, first.state);
    commit(next.flush(2), false);
    table.cleanup().applyRetention();
    List<String> found = new ArrayList<>();
    Table rolledBack =
        Warehouse.reopen(
            table,
            new WatchedStorage() {
              @Override
              public OutputStream create(String location) {
                if (location.contains("/snap-")) {
                  found.addAll(next.orphans().find(next.writers()));
                }
                return super.create(location);
              }
            });
    TableAccess.handle(rolledBack).useClock(clock);

    rolledBack.refs().rollBackTo(archived);
    next.orphans().remove(found);

    assertThat(Judge.rows(table)).containsExactly(row(1));
  }

  @Test
  void keepsTheFilesOfTheEarlierJobIfItGoesOnUnderAnotherNameOfTheTable() {
    Run original = new Run("job-", 1, fresh);
    commit(original.flush(1), false);
    SinkState savepoint = original.state;
    TableHandle first = handle;
    Catalog other =
        Catalog.open(
            Map.of(
                "catalog-type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + folder.resolve("other.db"),
                "warehouse",
                folder.resolve("other").toString()),
            Storage.local());
    other.createDatabase("db", Map.of());
    TableName name = TableName.parse("db.t");
    handle = TableAccess.handle(other.registerTable(name, Edits.metadataFile(table).toString()));
    Flush ofCrashedRun = new Run("restored-", 1, savepoint).flush(2);
    Run restored = new Run("restored-", 2, savepoint);
    commit(restored.flush(2), false);
    Flush pending = original.flush(2);

    restored.orphans().remove(restored.orphans().find(restored.writers()));

    assertThat(locations(ofCrashedRun)).noneMatch(SinkOrphansTest::exists);
    assertThat(locations(pending)).allMatch(SinkOrphansTest::exists);
    handle = first;
    commit(pending, false);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(row(1), row(2));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aJobThatStartsOverWithoutStateCannotCommitOnceOthersHaveContinuedIt(int successors) {
    Run original = new Run("job-", 1, fresh);
    commit(original.flush(1), true);
    Run restored = new Run("restored-", 1, original.state);
    Flush first = startedOver().flush(9);
    commit(restored.flush(2), false);
    List<String> found = restored.orphans().find(restored.writers());
    if (successors == 2) {
      commit(new Run("third-", 1, restored.state).flush(2), false);
    }

    // The removal may begin at any moment of this commit.
    assertThat(found).containsAll(locations(first));
    assertThatThrownBy(() -> commit(first, false))
        .hasMessageContainingAll("restarted without state", "savepoint");
    restored.orphans().remove(found);

    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(row(1), row(2));
  }

  @Test
  void aSavepointCannotCommitOnceItsJobHasStartedOverAndCommitted() {
    Flush inSavepoint = new Run("job-", 1, fresh).flush(9);
    Run startedOver = startedOver();
    commit(startedOver.flush(1), false);
    List<String> found = startedOver.orphans().find(startedOver.writers());

    assertThat(found).containsAll(locations(inSavepoint));
    assertThatThrownBy(() -> commit(inSavepoint, true))
        .hasMessageContaining("restarted without state");
    startedOver.orphans().remove(found);

    commit(startedOver.flush(2), false);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(row(1), row(2));
  }

  @Test
  void aJobWithoutTagsMayGoOnUnderANewIdentity() {
    commit(new Run("job-", 1, fresh).flush(1), false);
    Run ahead = startedOver();
    SinkState state = ahead.state.afterFlush(ahead.id, 0);

    commit(new Flush(state, "", 1, false, null, flush(writer(Map.of()), 2)), false);

    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(row(1), row(2));
  }

  private Run startedOver() {
    return new Run("job-", 2, SinkState.fresh("new", fresh.tableUuid(), History.MAIN, 0));
  }

  @Test
  void removesNothingIfTheTableForbidsIt() {
    Flush lost = new Run("job-", 1, fresh).flush(1);
    Run next = new Run("job-", 2, fresh);
    commit(next.flush(1), false);
    table.updateProperties(Map.of(TableProperty.GC_ENABLED.key(), "false"), Set.of());

    assertThat(next.sweep()).isEmpty();
    assertThat(locations(lost)).allMatch(SinkOrphansTest::exists);
  }

  private final class Run {
    final String id;
    final String earlier;
    final ChangeWriter writer;
    SinkState state;

    Run(String job, int number, SinkState restored) {
      id = job + "%032d".formatted(number);
      earlier = restored.lastRun();
      writer = writer(SinkTag.ofWriter(job, false).addTo(Map.of()));
      state = restored;
    }

    Flush flush(long key) {
      String previous = state.lastRun();
      state = state.afterFlush(id, 0);
      return new Flush(
          state, previous, state.flushes(), false, null, SinkOrphansTest.flush(writer, key));
    }

    Set<String> writers() {
      return writer.announcement().writers();
    }

    SinkOrphans orphans() {
      return new SinkOrphans(handle, table.location() + "/data", id, earlier);
    }

    List<String> sweep() {
      List<String> found = orphans().find(writers());
      assertThat(orphans().remove(found)).isEqualTo(found.size());
      return found;
    }
  }

  private ChangeWriter writer(Map<String, String> overrides) {
    return new ChangeWriter(
        handle.storage(), WritePlan.of(handle, handle.refresh(), overrides), Workspace.standard());
  }

  private static WrittenFiles flush(ChangeWriter writer, long key) {
    writer.write(
        ChangeKind.INSERT,
        row(key),
        (row, batch) -> JavaValues.appendRow(Warehouse.KEYED.struct(), batch, row));
    return writer.flush();
  }

  private static Row row(long key) {
    return Row.of(key, "v" + key);
  }

  private void commit(Flush flush, boolean restored) {
    try (CommitContext context = new CommitContext(handle)) {
      SinkCommit.commit(context, flush, restored);
    }
  }

  private CompactionResult commit(RewritePlan plan, List<RewrittenFiles> results) {
    return RewriteCommit.commit(handle, plan, results, false, Workspace.standard());
  }

  private RewritePlan planRewrite() {
    TableMetadata metadata = handle.refresh();
    BranchFiles head = BranchFiles.of(handle, metadata, History.MAIN);
    Map<String, String> job = SinkTag.ofWriter("job-", false).addTo(Map.of());
    WritePlan output = WritePlan.of(handle, metadata, SinkTag.forCompaction(job, metadata));
    List<ManifestEntry> rows =
        head.files().data().stream().filter(data -> data.file().recordCount() > 0).toList();
    return RewritePlan.of(head, output, null, 1, FileSizes.around(1 << 20), List.of(rows), 1);
  }

  private List<RewrittenFiles> run(RewritePlan plan) {
    return new LocalTaskRunner(handle, Workspace.standard()).runAll(plan.tasks());
  }

  private static List<String> locations(Flush flush) {
    return flush.files().allFiles().stream().map(ContentFile::location).toList();
  }

  private static boolean exists(String location) {
    return Files.exists(Path.of(location));
  }
}
