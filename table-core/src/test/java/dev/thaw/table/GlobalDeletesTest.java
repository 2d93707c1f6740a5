package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitConflictException;
import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.exceptions.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Global equality deletes under the rule of Iceberg 1.11's {@code remove-dangling-deletes}. The
 * module testing/spark runs the real procedure.
 */
class GlobalDeletesTest {
  private static final Row MOVED = Row.of(1L, "us");
  private static final Row STAYS = Row.of(2L, "eu");
  private static final Row LATER = Row.of(3L, "us");

  @TempDir Path folder;
  private Table table;

  private void create(String version) {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "v", "format-version", version);
    Warehouse.insert(table, Row.of(1L, "eu"), STAYS);
  }

  private void createWithMovedRow() {
    create("2");
    Warehouse.insert(table, MOVED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void survivesTheRemovalOfDanglingDeletes(String version) throws IOException {
    create(version);
    Warehouse.insert(table, MOVED);
    Warehouse.insert(table, LATER);
    Warehouse.delete(table, LATER);

    assertThat(removeDanglingDeletes()).isZero();
    assertRows(MOVED, STAYS);
    assertThat(markers()).hasSize(1);
  }

  @Test
  void protectsTheDeletesOfAPublishedWrite() throws IOException {
    create("2");
    table.refs().newBranch("audit").create();
    try (TableWriter writer = table.newWriter("audit")) {
      long staged = writer.insert(MOVED).commit().orElseThrow().id();
      Warehouse.insert(table, LATER);
      table.refs().cherryPick(staged);
    }

    assertThat(removeDanglingDeletes()).isZero();
    assertRows(MOVED, STAYS, LATER);
    assertThat(markers()).hasSize(1);
  }

  @Test
  void protectsOlderDeletesOnceItCommitsRows() throws IOException {
    createWithMovedRow();
    rewriteOfMarker().commit();
    Warehouse.insert(table, LATER);

    assertThat(removeDanglingDeletes()).isZero();
    assertRows(MOVED, STAYS, LATER);
  }

  @Test
  void failsARewriteThatWouldTakeTheMarkerOfLaterDeletes() {
    createWithMovedRow();
    RewriteFiles planned = rewriteOfMarker();
    Warehouse.delete(table, STAYS);

    assertThatThrownBy(planned::commit).isInstanceOf(ValidationException.class);
    assertRows(MOVED);
  }

  @Test
  void addsTheSameFewFilesWhateverTheNumberOfPartitions() {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "v");
    Warehouse.insert(table, LongStream.range(0, 40).mapToObj(id -> Row.of(id, "p" + id)).toList());
    Warehouse.insert(table, MOVED);
    Warehouse.insert(table, STAYS);

    org.apache.iceberg.Table judged = Judge.load(table);
    assertThat(judged.currentSnapshot().summary())
        .containsAllEntriesOf(
            Map.of("added-data-files", "2", "deleted-data-files", "1", "added-delete-files", "1"));
    assertThat(judged.currentSnapshot().allManifests(judged.io()))
        .filteredOn(manifest -> manifest.snapshotId() == judged.currentSnapshot().snapshotId())
        .hasSize(3);
  }

  @Test
  void dropsTheMarkerWithTheLastDeleteAndItsFileOnExpiry() {
    createWithMovedRow();
    table
        .compaction()
        .newRewrite()
        .where(Filter.equal("v", "us"))
        .option("rewrite-all", "true")
        .commit();
    assertThat(markers()).hasSize(1);

    table.compaction().convertEqualityDeletes();
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();

    assertThat(markers()).isEmpty();
    assertThat(Warehouse.files(folder)).noneMatch(file -> file.toString().contains("-marker."));
    assertRows(MOVED, STAYS);
  }

  @Test
  void needsNoMarkerInATableWithoutPartitions() {
    table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Warehouse.insert(table, Row.of(1L, "eu"));
    Warehouse.insert(table, MOVED);
    assertThat(markers()).isEmpty();

    table.alter().addPartitionField("v").commit();
    Warehouse.insert(table, STAYS);
    assertThat(markers()).hasSize(1);
  }

  @Test
  void scansWithTheDeletesThatWereDropped() throws IOException {
    createWithMovedRow();
    loseDeletes();
    Judge.load(table).rewriteManifests().clusterBy(file -> 1).commit();

    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrder(MOVED, STAYS);
  }

  @Test
  void refusesToScanDeletedRowsUnderAnotherEnginesAppend() throws IOException {
    createWithMovedRow();
    loseDeletes();
    ForeignTable foreign = ForeignTable.of(table);
    AppendFiles append = foreign.iceberg().newAppend();
    foreign.dataFiles(List.of(LATER)).forEach(append::appendFile);
    append.commit();

    assertThatThrownBy(() -> Warehouse.rows(table)).hasMessageContaining("would show deleted rows");

    table.cleanup().newExpiry().commit();
    assertRows(MOVED, STAYS, LATER);
  }

  @Test
  void restoresDroppedDeletesBeforeItsNextCommit() throws IOException {
    createWithMovedRow();
    loseDeletes();
    long next = Warehouse.insert(table, LATER);

    assertRows(MOVED, STAYS, LATER);
    assertThat(removeDanglingDeletes()).isZero();
    long restored = Judge.load(table).snapshot(next).parentId();
    assertThat(Judge.rows(table, restored)).containsExactlyInAnyOrder(MOVED, STAYS);
  }

  @Test
  void restoresDroppedDeletesBeforeExpiryDeletesTheirFiles() throws IOException {
    createWithMovedRow();
    loseDeletes();
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60)).commit();

    assertRows(MOVED, STAYS);
  }

  @Test
  void doesNotCompactTheRowsThatDroppedDeletesBroughtBack() throws IOException {
    createWithMovedRow();
    loseDeletes();
    table.compaction().newRewrite().option("rewrite-all", "true").commit();

    assertRows(MOVED, STAYS);
  }

  @Test
  void refusesToGoOnOnceAnotherEngineHasCopiedThoseRows() throws IOException {
    createWithMovedRow();
    long good = loseDeletes();
    ForeignTable foreign = ForeignTable.of(table);
    RewriteFiles copy = foreign.iceberg().newRewrite();
    copy.validateFromSnapshot(foreign.iceberg().currentSnapshot().snapshotId());
    foreign.tasks().forEach(task -> copy.deleteFile(task.file()));
    foreign.dataFiles(Judge.rows(table)).forEach(copy::addFile);
    copy.commit();

    assertThatThrownBy(() -> Warehouse.insert(table, LATER))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("back to snapshot " + good);
    table.refs().rollBackTo(good);
    Warehouse.insert(table, LATER);
    assertRows(MOVED, STAYS, LATER);
  }

  @Test
  void restoresDroppedDeletesWithoutACommitToMake() throws IOException {
    createWithMovedRow();
    loseDeletes();

    table.cleanup().applyRetention();

    assertRows(MOVED, STAYS);
    assertThat(removeDanglingDeletes()).isZero();
  }

  @Test
  void restoresDroppedDeletesBeforeAStagedWrite() throws IOException {
    createWithMovedRow();
    loseDeletes();

    try (TableWriter writer = table.newStagedWriter("w")) {
      writer.insert(LATER).commit();
    }
    table.refs().publish("w");

    assertRows(MOVED, STAYS, LATER);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void restoresDroppedDeletesOnABranch(boolean createdFirst) throws IOException {
    createWithMovedRow();
    loseDeletes();
    if (createdFirst) {
      table.refs().newBranch("side").create();
      Warehouse.delete(table, STAYS);
    }

    try (TableWriter writer = table.newWriter("side")) {
      writer.insert(LATER).commit();
    }

    assertThat(Judge.rows(table, table.snapshot("side").id()))
        .containsExactlyInAnyOrder(MOVED, STAYS, LATER);
  }

  @Test
  void restoresDroppedDeletesWhoseFilesOutlivedAnotherEnginesExpiry() throws IOException {
    createWithMovedRow();
    table.refs().newTag("kept").create();
    loseDeletes();
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThatThrownBy(() -> Warehouse.rows(table)).hasMessageContaining("would show deleted rows");
    Warehouse.insert(table, LATER);

    assertRows(MOVED, STAYS, LATER);
  }

  @Test
  void expiryLeavesATagOnDroppedDeletesRefusedUntilItIsDropped() throws IOException {
    createWithMovedRow();
    loseDeletes();
    Judge.load(table).newAppend().commit();
    table.refs().newTag("damaged").create();
    Warehouse.insert(table, LATER);
    SnapshotExpiry expiry = table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(60));

    expiry.commit();
    assertThatThrownBy(() -> table.newScan("damaged").rows().toList())
        .hasMessageContaining("would show deleted rows");

    table.refs().dropTag("damaged");
    expiry.commit();
    assertThat(table.snapshots()).hasSize(1);
    assertRows(MOVED, STAYS, LATER);
  }

  @Test
  void refusesToGoOnOnceAnotherEngineHasDeletedTheirFiles() throws IOException {
    createWithMovedRow();
    loseDeletes();
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    // Spark's expiry deletes them at this point, and the library's only later.
    org.apache.iceberg.Table judged = Judge.load(table);
    judged
        .currentSnapshot()
        .removedDeleteFiles(judged.io())
        .forEach(file -> judged.io().deleteFile(file.location()));

    assertThatThrownBy(() -> Warehouse.rows(table)).hasMessageContaining("cannot be restored");
    assertThatThrownBy(() -> Warehouse.insert(table, LATER))
        .hasMessageContaining("cannot be restored");
  }

  /** Returns the last snapshot that was right. */
  private long loseDeletes() throws IOException {
    rewriteOfMarker().commit();
    long good = Judge.load(table).currentSnapshot().snapshotId();
    assertThat(removeDanglingDeletes()).isEqualTo(1);
    assertThat(Judge.rows(table)).contains(Row.of(1L, "eu"));
    return good;
  }

  private RewriteFiles rewriteOfMarker() {
    org.apache.iceberg.Table judged = Judge.load(table);
    long start = judged.currentSnapshot().snapshotId();
    return judged
        .newRewrite()
        .validateFromSnapshot(start)
        .dataSequenceNumber(judged.currentSnapshot().sequenceNumber())
        .deleteFile(markers().get(0));
  }

  /** Drops each equality delete file without an older data file in its spec and partition. */
  private int removeDanglingDeletes() throws IOException {
    org.apache.iceberg.Table judged = Judge.load(table);
    List<DataFile> data = dataFiles();
    List<DeleteFile> dangling = new ArrayList<>();
    for (var manifest : judged.currentSnapshot().deleteManifests(judged.io())) {
      try (var files = ManifestFiles.readDeleteManifest(manifest, judged.io(), judged.specs())) {
        for (DeleteFile deletes : files) {
          if (data.stream()
              .noneMatch(
                  file ->
                      file.specId() == deletes.specId()
                          && file.partition().toString().equals(deletes.partition().toString())
                          && file.dataSequenceNumber() < deletes.dataSequenceNumber())) {
            dangling.add(deletes);
          }
        }
      }
    }
    if (!dangling.isEmpty()) {
      RewriteFiles removal = judged.newRewrite();
      dangling.forEach(removal::deleteFile);
      removal.commit();
    }
    return dangling.size();
  }

  private List<DataFile> dataFiles() {
    return Judge.tasks(Judge.load(table).newScan()).stream().map(FileScanTask::file).toList();
  }

  private List<DataFile> markers() {
    return dataFiles().stream().filter(file -> file.recordCount() == 0).toList();
  }

  private void assertRows(Row... rows) {
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(rows);
    assertThat(Warehouse.rows(table)).containsExactlyInAnyOrder(rows);
  }
}
