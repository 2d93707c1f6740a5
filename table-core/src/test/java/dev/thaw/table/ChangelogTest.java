package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.changes;
import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.NotFoundException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the diff of two snapshots says. */
class ChangelogTest {
  @TempDir Path folder;

  @Test
  void anUpdateRetractsOnlyTheRowThatWasLive() {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "a"));
    long second = insert(table, Row.of(1L, "b"));
    assertThat(changes(table, second, insert(table, Row.of(1L, "c"))))
        .containsExactly("-U[1, b]", "+U[1, c]");
  }

  @Test
  void anEqualUpsertAndADeleteOfAnAbsentKeyYieldNothing() {
    Table table = newTable(folder, KEYED, "");
    long first = insert(table, Row.of(1L, "a"), Row.of(3L, "a"));
    insert(table, Row.of(1L, "a"));
    assertThat(changes(table, first, delete(table, Row.of(2L, null)))).isEmpty();
  }

  @Test
  void aVectorThatGrowsAndIsRolledBackMentionsOnlyTheNewRow() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "", "format-version", "3");
    foreign.append(Row.of(0L, "a"), Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"));
    DataFile file = foreign.tasks().get(0).file();
    List<DeleteFile> small = foreign.vectors(Map.of(file, List.of(0L)));
    long first = foreign.addDeletes(small);
    long second =
        foreign.commit(
            foreign
                .iceberg()
                .newRowDelta()
                .validateFromSnapshot(first)
                .removeDeletes(small.get(0))
                .addDeletes(foreign.vectors(Map.of(file, List.of(0L, 3L))).get(0)));
    foreign.iceberg().manageSnapshots().rollbackTo(first).commit();
    Table table = foreign.thaw();
    assertThat(changes(table, first, second)).containsExactly("-D[3, a]");
    assertThat(changes(table, second, table.currentSnapshot().orElseThrow().id()))
        .containsExactly("+I[3, a]");
  }

  @Test
  void aCompactionLabelledOverwriteAddsNothingToTheChangesBeforeIt() {
    Table table = newTable(folder, KEYED, "");
    long paused = insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    delete(table, Row.of(1L, null));
    insert(table, Row.of(3L, "a"));
    ForeignTable other = ForeignTable.of(table);
    var overwrite = other.iceberg().newOverwrite().addFile(other.dataFiles(rows(table)).get(0));
    other.tasks().forEach(task -> overwrite.deleteFile(task.file()));
    assertThat(changes(table, paused, other.commit(overwrite)))
        .containsExactly("-D[1, a]", "+I[3, a]");
  }

  @Test
  void aReplaceCommitYieldsNothingAndReadsNoData() {
    ForeignTable foreign = ForeignTable.create(folder, KEYED, "");
    long before = foreign.append(Row.of(1L, "a"));
    long after =
        foreign.commit(
            foreign
                .iceberg()
                .newRewrite()
                .deleteFile(foreign.tasks().get(0).file())
                .addFile(foreign.dataFiles(List.of(Row.of(1L, "a"))).get(0)));
    WatchedStorage storage = new WatchedStorage();
    assertThat(changes(reopen(foreign.thaw(), storage), before, after)).isEmpty();
    assertThat(storage.takeOpenedRowFiles()).isEmpty();
  }

  @Test
  void aRowThatComesBackIsInsertedAgain() {
    Table table = newTable(folder, KEYED, "");
    long first = insert(table, Row.of(1L, "a"));
    long second = delete(table, Row.of(1L, null));
    long third = insert(table, Row.of(1L, "a"));
    assertThat(changes(table, first, second)).containsExactly("-D[1, a]");
    assertThat(changes(table, second, third)).containsExactly("+I[1, a]");
    assertThat(changes(table, first, third)).isEmpty();
  }

  @Test
  void valuesFollowTheFieldIdThroughRenameDropAndAdd() {
    Table table = newTable(folder, KEYED, "");
    long first = insert(table, Row.of(1L, "a"));
    Judge.load(table).updateSchema().renameColumn("v", "w").commit();
    assertThat(changes(table, first, insert(table, Row.of(1L, "b"))))
        .containsExactly("-U[1, a]", "+U[1, b]");
    Judge.load(table)
        .updateSchema()
        .deleteColumn("w")
        .addColumn("w", IcebergValues.toIceberg(Types.STRING))
        .commit();
    assertThat(changes(table, first, insert(table, Row.of(1L, "a"))))
        .containsExactly("-U[1, null]", "+U[1, a]");
    assertThat(table.newScan(first).columns().names()).containsExactly("id", "v");
  }

  @Test
  void expiryInBetweenIsHarmlessAndOfAnEndIsNamed() {
    Table table = newTable(folder, KEYED, "");
    long first = insert(table, Row.of(1L, "a"));
    long second = insert(table, Row.of(1L, "b"));
    long third = insert(table, Row.of(1L, "c"));
    Judge.load(table).expireSnapshots().expireSnapshotId(second).commit();
    assertThat(changes(table, first, third)).containsExactly("-U[1, a]", "+U[1, c]");
    assertThatThrownBy(() -> table.newDiff(second, third))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContainingAll("db.t0", second + " does not exist, or has expired");
  }

  @Test
  void aReaderMayDeclareAKeyAProjectionAndAFilter() {
    Table table = newTable(folder, KEYLESS, "");
    long first = insert(table, Row.of(1L, "a"), Row.of(1L, "a"));
    deleteWhere(table, Filter.all());
    Diff diff = table.newDiff(first, insert(table, Row.of(1L, "a"), Row.of(1L, "b")));
    assertThat(diff.changes().map(Change::toString)).containsExactly("-D[1, a]", "+I[1, b]");
    assertThat(diff.key("id").changes().map(Change::toString))
        .containsExactly("-U[1, a]", "+U[1, b]");
    assertThat(diff.key("id").filter(Filter.equal("v", "b")).changes().map(Change::toString))
        .containsExactly("+I[1, b]");
    assertThat(diff.select("id").changes()).isEmpty();
  }

  @Test
  void aManifestThatIsCommittedAgainTakesItsNewSequenceNumber() throws IOException {
    ForeignTable foreign = ForeignTable.create(folder, KEYED, "");
    org.apache.iceberg.Table iceberg = foreign.iceberg();
    long root = foreign.append(Row.of(2L, "a"));
    var writer =
        org.apache.iceberg.ManifestFiles.write(
            2, iceberg.spec(), iceberg.io().newOutputFile(folder + "/metadata/shared.avro"), null);
    try (writer) {
      writer.add(foreign.dataFiles(List.of(Row.of(1L, "a"))).get(0));
    }
    foreign.commit(iceberg.newFastAppend().appendManifest(writer.toManifestFile()));
    List<DeleteFile> deletes =
        foreign.equalityDeletes(iceberg.spec(), List.of("id"), false, List.of(Row.of(1L, null)));
    long deleted = foreign.addDeletes(deletes);
    iceberg.manageSnapshots().rollbackTo(root).commit();
    long back = foreign.commit(iceberg.newFastAppend().appendManifest(writer.toManifestFile()));
    assertThat(changes(foreign.thaw(), deleted, back)).containsExactly("+I[1, a]");
  }

  @Test
  void lanesApplyDeletesInEitherTypeOfAKeyThatWasPromotedFromDate() throws IOException {
    Schema dates =
        Schema.builder()
            .required("at", Types.DATE)
            .required("n", Types.INT)
            .primaryKey("at")
            .build();
    Table created = newTable(folder, dates, "", "format-version", "3");
    Query asDates = Diffs.everything(created, true);
    insert(
        created,
        IntStream.range(0, 20).mapToObj(day -> Row.of(LocalDate.ofEpochDay(day), 0)).toList());
    long last =
        insert(
            created,
            IntStream.range(0, 20).mapToObj(day -> Row.of(LocalDate.ofEpochDay(day), 1)).toList());
    Table table =
        Edits.metadata(
            created,
            json -> {
              ObjectNode promoted = json.at("/schemas/0").deepCopy();
              ((ObjectNode) promoted.put("schema-id", 1).at("/fields/0")).put("type", "timestamp");
              json.put("current-schema-id", 1).withArrayProperty("schemas").add(promoted);
            });
    for (Query query : List.of(asDates, Diffs.everything(table, true))) {
      assertThat(
              IntStream.range(0, 3)
                  .mapToObj(
                      lane ->
                          Diffs.read(
                              table,
                              null,
                              last,
                              query,
                              new ReaderPartition.ByHash(lane, 3, List.of(1)),
                              Workspace.standard()))
                  .flatMap(List::stream))
          .hasSize(20)
          .doesNotHaveDuplicates()
          .allMatch(change -> change.row().get(1).equals(1));
    }
  }

  @Test
  void timeTravelFollowsTheLogAfterARollback() {
    Table table = newTable(folder, KEYED, "");
    long first = insert(table, Row.of(1L, "a"));
    Snapshot second = table.snapshot(insert(table, Row.of(1L, "b")));
    assertThat(table.snapshotAsOf(second.timestamp().minusMillis(1)).id()).isEqualTo(first);
    assertThat(table.snapshotAsOf(second.timestamp()).id()).isEqualTo(second.id());
    Judge.load(table).manageSnapshots().rollbackTo(first).commit();
    assertThat(table.snapshotAsOf(Instant.now().plusSeconds(60)).id()).isEqualTo(first);
    assertThatThrownBy(() -> table.snapshotAsOf(Instant.EPOCH))
        .hasMessageContaining("The oldest time available");
  }
}
