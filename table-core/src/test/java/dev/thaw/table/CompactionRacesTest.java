package dev.thaw.table;

import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.DATA;
import static dev.thaw.testing.Compactions.files;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.StorageException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.Compactor;
import dev.thaw.internal.operation.compact.LocalTaskRunner;
import dev.thaw.internal.operation.compact.TaskRunner;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.row.Row;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.exceptions.ValidationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Another commit falls between a plan and its commit. */
@ParameterizedClass
@ValueSource(strings = {"2", "3"})
class CompactionRacesTest {
  @Parameter String version;
  @TempDir Path folder;
  private Table table;
  private long first;

  @BeforeEach
  void createTable() {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "", "format-version", version);
    first = Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
  }

  @Test
  void upsertsAndARewriteBothSucceed() {
    Compactions.Pending rewrite = Compactions.rewrite(table);
    Warehouse.insert(table, Row.of(1L, "b"));
    Warehouse.insert(table, Row.of(1L, "c"));
    rewrite.commit();
    assertRows(Row.of(1L, "c"), Row.of(2L, "a"));
    assertThat(Judge.tasks(Judge.load(table).newScan()))
        .filteredOn(task -> task.file().recordCount() == 2)
        .singleElement()
        .matches(
            task -> task.file().dataSequenceNumber() == 1 && task.file().fileSequenceNumber() == 4);
  }

  @Test
  void icebergsEqualityDeleteOutlivesARewrite() {
    Compactions.Pending rewrite = Compactions.rewrite(table);
    ForeignTable foreign = ForeignTable.of(table);
    foreign.addDeletes(
        foreign.equalityDeletes(
            foreign.iceberg().spec(), List.of("id"), false, List.of(Row.of(1L, "a"))));
    rewrite.commit();
    assertRows(Row.of(2L, "a"));
  }

  @Test
  void aRewriteCarriesIcebergsPositionDeleteOver() {
    Compactions.Pending rewrite = Compactions.rewrite(table);
    deleteFirstRowByPosition().commit();
    assertThat(rewrite.commit().addedDeleteFiles()).isEqualTo(1);
    assertRows(Row.of(2L, "a"));
  }

  @Test
  void aPositionDeleteOfARepeatedKeyFailsARewriteWhoseFilesThenGo() {
    org.apache.iceberg.RowDelta byPosition = deleteFirstRowByPosition();
    ForeignTable.of(table).append(Row.of(1L, "twice"));
    List<Path> before = Warehouse.files(folder);
    Compactions.Pending rewrite = Compactions.rewrite(table);
    List<Path> written =
        Warehouse.files(folder).stream().filter(file -> !before.contains(file)).toList();
    byPosition.commit();
    assertConflict(rewrite, "changed the deletes");
    assertThat(written).isNotEmpty().noneMatch(Files::exists);
    assertRows(Row.of(1L, "twice"), Row.of(2L, "a"));
  }

  @Test
  void deletesThatComeAfterARewriteReachItsFilesOrFail() {
    org.apache.iceberg.RowDelta byPosition = deleteFirstRowByPosition();
    try (TableWriter byKey = table.newWriter().delete(Row.of(2L, null))) {
      Compactions.rewrite(table).commit();
      byKey.commit();
    }
    assertThatThrownBy(byPosition::commit).isInstanceOf(ValidationException.class);
    assertRows(Row.of(1L, "a"));
  }

  @Test
  void aRewriteCarriesTheConversionOfLaterDeletesOver() {
    Compactions.Pending rewrite = Compactions.rewrite(table);
    Warehouse.insert(table, Row.of(1L, "b"));
    table.compaction().convertEqualityDeletes();
    rewrite.commit();
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"));
  }

  @Test
  void aConversionFailsOurEarlierRewriteThatAppliedThoseDeletes() {
    Warehouse.insert(table, Row.of(1L, "b"));
    Compactions.Pending rewrite = Compactions.rewrite(table);
    table.compaction().convertEqualityDeletes();
    assertConflict(rewrite, "changed the deletes");
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"));
  }

  @Test
  void aConversionFailsIcebergsEarlierRewrite() {
    RewriteFiles rewrite = icebergsRewrite();
    Warehouse.insert(table, Row.of(1L, "b"));
    table.compaction().convertEqualityDeletes();
    assertThatThrownBy(rewrite::commit).isInstanceOf(ValidationException.class);
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"));
  }

  @Test
  void icebergsRewriteFailsAnEarlierConversion() {
    RewriteFiles rewrite = icebergsRewrite();
    Warehouse.insert(table, Row.of(1L, "b"));
    Compactions.Pending conversion = Compactions.conversion(table, Workspace.standard());
    rewrite.commit();
    assertConflict(conversion, "removed");
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"));
  }

  @Test
  void aFileThatComesWithinReachFailsAConversion() {
    Warehouse.insert(table, Row.of(0L, "a"));
    Warehouse.insert(table, Row.of(5L, "a"));
    ForeignTable foreign = ForeignTable.of(table);
    // Their bounds keep these two files out of the delete's reach. Those of their merger do not.
    RewriteFiles rewrite =
        foreign
            .iceberg()
            .newRewrite()
            .dataSequenceNumber(3)
            .addFile(foreign.dataFiles(List.of(Row.of(0L, "a"), Row.of(5L, "a"))).get(0));
    foreign.tasks().stream()
        .map(task -> task.file())
        .filter(file -> file.recordCount() == 1)
        .forEach(rewrite::deleteFile);
    Warehouse.delete(table, Row.of(1L, null));
    Compactions.Pending conversion = Compactions.conversion(table, Workspace.standard());
    rewrite.commit();
    assertConflict(conversion, "added");
    assertRows(Row.of(0L, "a"), Row.of(2L, "a"), Row.of(5L, "a"));
  }

  @Test
  void aConversionKeepsDeletesThatCameMeanwhile() {
    // The third row keeps the file from being dropped whole.
    table = Warehouse.newTable(folder, Warehouse.KEYED, "", "format-version", version);
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"));
    Warehouse.insert(table, Row.of(1L, "b"));
    Compactions.Pending conversion = Compactions.conversion(table, Workspace.standard());
    deleteWhere(table, Filter.equal("id", 2L));
    Warehouse.insert(table, Row.of(1L, "c"));
    conversion.commit();
    assertRows(Row.of(1L, "c"), Row.of(3L, "a"));
  }

  @Test
  void aDeleteThatDropsAFileFailsAnEarlierConversion() {
    Warehouse.insert(table, Row.of(1L, "b"));
    Compactions.Pending conversion = Compactions.conversion(table, Workspace.standard());
    deleteWhere(table, Filter.equal("id", 2L));
    assertConflict(conversion, "removed");
    assertRows(Row.of(1L, "b"));
  }

  @Test
  void aRollbackFailsWorkThatAppliedTheUndoneDelete() {
    Warehouse.delete(table, Row.of(1L, null));
    Compactions.Pending rewrite = Compactions.rewrite(table);
    Compactions.Pending conversion = Compactions.conversion(table, Workspace.standard());
    Judge.load(table).manageSnapshots().rollbackTo(first).commit();
    assertConflict(rewrite, "changed the deletes");
    assertConflict(conversion, "removed");
    assertRows(Row.of(1L, "a"), Row.of(2L, "a"));
  }

  @Test
  void writersAndARewriteOnTwoBranchesAllSucceed() {
    table.refs().newBranch("dev").create();
    Compactions.Pending rewrite = Compactions.rewrite(table);
    Runnable onDev =
        () -> {
          try (TableWriter dev = table.newWriter("dev")) {
            dev.insert(Row.of(2L, "dev")).commit();
          }
          table.compaction().onBranch("dev").convertEqualityDeletes();
        };
    Warehouse.insert(Interleaved.overtakenBy(table, onDev), Row.of(1L, "main"));
    rewrite.commit();
    assertRows(Row.of(1L, "main"), Row.of(2L, "a"));
    assertThat(Judge.rows(table, table.snapshot("dev").id()))
        .containsExactlyInAnyOrder(Row.of(1L, "a"), Row.of(2L, "dev"));
  }

  @Test
  void ofTwoRewritesOfAFileOnlyOneCommits() {
    Compactions.Pending rewrite = Compactions.rewrite(table);
    icebergsRewrite().commit();
    assertConflict(rewrite, "removed");
    assertRows(Row.of(1L, "a"), Row.of(2L, "a"));
  }

  @Test
  void aRewriteNeedsNoSnapshotSinceItsPlan() {
    Compactions.Pending rewrite = Compactions.rewrite(table);
    Warehouse.insert(table, Row.of(1L, "b"));
    Warehouse.insert(table, Row.of(3L, "b"));
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    rewrite.commit();
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"), Row.of(3L, "b"));
  }

  @Test
  void aRewriteIntoAnotherSpecPlansAgainAfterPartitionScopedDeletes() {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "bucket(4, id)", "format-version", version);
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    try (TableWriter running = table.newWriter().insert(Row.of(1L, "b"))) {
      table.alter().setPartitioning("bucket(2, id)").commit();
      AtomicInteger plans = new AtomicInteger();
      new Compactor(
              TableAccess.handle(table),
              History.MAIN,
              new TaskRunner() {
                @Override
                public <R extends Serializable> void run(
                    List<? extends Task<R>> tasks, long maxParallelism, Consumer<R> results) {
                  new LocalTaskRunner(TableAccess.handle(table), Workspace.standard())
                      .run(tasks, maxParallelism, results);
                  plans.incrementAndGet();
                  running.commit();
                }
              })
          .rewrite(Filter.all(), null, Map.of());
      assertThat(plans).hasValue(2);
    }
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"));
    assertThat(files(table, DATA))
        .allMatch(file -> file.partition().specId() == table.partitionSpec().id());
  }

  @Test
  void partialProgressLeavesOutOnlyTheTaskInConflict() {
    table = Warehouse.newTable(folder, Warehouse.KEYLESS, "v", "format-version", version);
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "b"));
    Compactions.Pending rewrite =
        Compactions.rewrite(
            table, Filter.all(), null, Map.of("rewrite-all", "true"), Workspace.standard(), false);
    deleteWhere(table, Filter.equal("id", 1L));
    assertThat(rewrite.commit())
        .matches(done -> done.removedDataFiles() == 1 && done.refusedDataFiles() == 1);
    assertRows(Row.of(2L, "b"));
  }

  @Test
  void aLostReplyMakesOneSnapshotAndLosesNoFile() {
    Warehouse.insert(table, Row.of(1L, "b"));
    Table unsure =
        Warehouse.reopen(
            table,
            new WatchedStorage() {
              @Override
              public boolean createIfAbsent(String location, byte[] content) {
                super.createIfAbsent(location, content);
                throw new StorageException("write", location, new IOException("no reply"));
              }
            });
    assertThat(unsure.compaction().convertEqualityDeletes())
        .isEqualTo(new Compaction.Converted(1, 1));
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"));
    assertThat(unsure.compaction().newRewrite().commit().addedDataFiles()).isEqualTo(1);
    assertRows(Row.of(1L, "b"), Row.of(2L, "a"));
    assertThat(table.snapshots()).hasSize(4);
  }

  private org.apache.iceberg.RowDelta deleteFirstRowByPosition() {
    ForeignTable foreign = ForeignTable.of(table);
    org.apache.iceberg.DataFile file = foreign.tasks().get(0).file();
    Map<org.apache.iceberg.DataFile, List<Long>> positions = Map.of(file, List.of(0L));
    return foreign
        .iceberg()
        .newRowDelta()
        .validateFromSnapshot(first)
        .validateDataFilesExist(List.of(file.location()))
        .addDeletes(
            version.equals("2")
                ? foreign.positionDeletes(positions)
                : foreign.vectors(positions).get(0));
  }

  private RewriteFiles icebergsRewrite() {
    ForeignTable foreign = ForeignTable.of(table);
    return foreign
        .iceberg()
        .newRewrite()
        .validateFromSnapshot(first)
        .dataSequenceNumber(1)
        .deleteFile(foreign.tasks().get(0).file())
        .addFile(foreign.dataFiles(Judge.rows(table)).get(0));
  }

  private static void assertConflict(Compactions.Pending pending, String cause) {
    assertThatThrownBy(pending::commit)
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("Another commit " + cause);
  }

  private void assertRows(Row... rows) {
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(rows);
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrder(rows);
  }
}
