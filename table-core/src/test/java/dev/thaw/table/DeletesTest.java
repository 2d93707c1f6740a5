package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.changes;
import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which rows a delete reaches. */
class DeletesTest {
  @TempDir Path folder;

  private static void assertRows(Table table, Row... expected) {
    assertThat(rows(table)).containsExactlyInAnyOrder(expected);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(expected);
  }

  @Test
  void aKeyThatChangesPartitionKeepsOneRow() {
    Table table = newTable(folder, KEYED, "v");
    insert(table, Row.of(1L, "eu"));
    insert(table, Row.of(1L, "us"));
    assertRows(table, Row.of(1L, "us"));
    delete(table, Row.of(1L, null));
    assertRows(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "bucket(4, id)"})
  void anUpsertReachesRowsOfAnEarlierSpec(String partitioning) {
    Table table = newTable(folder, KEYED, partitioning);
    insert(table, Row.of(1L, "a"));
    Judge.load(table).updateSpec().addField(Expressions.truncate("id", 10)).commit();
    insert(table, Row.of(1L, "b"));
    assertRows(table, Row.of(1L, "b"));
  }

  @Test
  void aRunningWriterReachesRowsThatCompactionMovedToANewSpec() {
    Table table = newTable(folder, KEYED, "bucket(4, id)");
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1L, "a")).commit();
      ForeignTable other = ForeignTable.of(table);
      other.iceberg().updateSpec().removeField("id_bucket").addField("v").commit();
      other.commit(
          other
              .iceberg()
              .newRewrite()
              .deleteFile(other.tasks().get(0).file())
              .addFile(other.dataFiles(List.of(Row.of(1L, "a"))).get(0)));
      writer.insert(Row.of(1L, "b")).commit();
    }
    assertRows(table, Row.of(1L, "b"));
  }

  @Test
  void anEqualityDeleteStaysInItsPartition() {
    ForeignTable foreign = ForeignTable.create(folder, KEYED, "v");
    foreign.append(Row.of(1L, "a"), Row.of(1L, "b"));
    foreign.addDeletes(
        foreign.equalityDeletes(
            foreign.iceberg().spec(), List.of("id"), false, List.of(Row.of(1L, "a"))));
    assertRows(foreign.thaw(), Row.of(1L, "b"));
  }

  private static long deleteBy(ForeignTable foreign, String column, Row row) {
    return foreign.addDeletes(
        foreign.equalityDeletes(foreign.iceberg().spec(), List.of(column), true, List.of(row)));
  }

  @Test
  void aDeleteFileOfWholeRowsIsPrunedOnItsEqualityColumnsOnly() {
    ForeignTable foreign = ForeignTable.create(folder, KEYED, "");
    foreign.append(Row.of(1L, "a"), Row.of(2L, "a"));
    deleteBy(foreign, "id", Row.of(1L, "z"));
    assertThat(foreign.thaw().newScan().filter(Filter.equal("v", "a")).rows())
        .containsExactly(Row.of(2L, "a"));
  }

  @Test
  void nullMatchesOnlyNull() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "");
    foreign.append(Row.of(1L, null), Row.of(2L, "x"), Row.of(3L, "y"));
    deleteBy(foreign, "v", Row.of(0L, "x"));
    assertRows(foreign.thaw(), Row.of(1L, null), Row.of(3L, "y"));
    deleteBy(foreign, "v", Row.of(0L, null));
    assertRows(foreign.thaw(), Row.of(3L, "y"));
  }

  @Test
  void aDeleteOutlivesTheRenameAndDropOfItsColumn() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "");
    foreign.append(Row.of(1L, "x"), Row.of(2L, "y"));
    deleteBy(foreign, "v", Row.of(0L, "x"));
    foreign.iceberg().updateSchema().renameColumn("v", "w").commit();
    assertRows(foreign.thaw(), Row.of(2L, "y"));
    foreign.iceberg().updateSchema().deleteColumn("w").commit();
    assertThat(rows(foreign.thaw())).containsExactly(Row.of(2L));
  }

  @Test
  void aRetractionAloneRemovesTheRow() {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "20"));
    try (TableWriter writer = table.newWriter()) {
      writer.write(new Change(ChangeKind.UPDATE_BEFORE, Row.of(1L, "20"))).commit();
    }
    assertRows(table);
  }

  @Test
  void theLastChangeOfAKeyInACommitDecides() {
    Table table = newTable(folder, KEYED, "");
    try (TableWriter writer = table.newWriter()) {
      writer
          .insert(Row.of(1L, "a"))
          .delete(Row.of(1L, "a"))
          .insert(Row.of(1L, "b"))
          .insert(Row.of(2L, "a"))
          .delete(Row.of(2L, null))
          .commit();
    }
    assertRows(table, Row.of(1L, "b"));
  }

  @ParameterizedTest
  @CsvSource({"2,parquet", "2,avro", "3,parquet", "3,avro"})
  void deleteWhereWritesPositionsInVersion2AndOneVectorInVersion3(int version, String format) {
    Table table =
        newTable(
            folder,
            KEYLESS,
            "v",
            "format-version",
            Integer.toString(version),
            "write.format.default",
            format);
    insert(
        table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"), Row.of(1L, "b"), Row.of(4L, "b"));
    deleteWhere(table, Filter.equal("id", 1L));
    assertThat(deleteWhere(table, Filter.equal("id", 2L)).orElseThrow().operation())
        .isEqualTo("delete");
    assertThat(deleteWhere(table, Filter.equal("id", 2L))).isEmpty();
    assertRows(table, Row.of(3L, "a"), Row.of(4L, "b"));
    assertThat(deleteFiles(table))
        .hasSize(version == 2 ? 3 : 2)
        .extracting(DeleteFile::format)
        .containsOnly(version == 2 ? FileFormat.fromString(format) : FileFormat.PUFFIN);
    assertThat(table.currentSnapshot().orElseThrow().summary())
        .containsEntry("total-position-deletes", "3");
  }

  @Test
  void aVectorTakesOverEarlierPositionDeletes() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "");
    foreign.append(Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"), Row.of(4L, "a"));
    foreign.append(Row.of(5L, "a"), Row.of(6L, "a"));
    Map<DataFile, List<Long>> firstRows = new HashMap<>();
    foreign.tasks().forEach(task -> firstRows.put(task.file(), List.of(0L)));
    foreign.addDeletes(List.of(foreign.positionDeletes(firstRows)));
    Table table = foreign.thaw();
    deleteWhere(table, Filter.equal("id", 2L));
    table.updateProperties(Map.of("format-version", "3"), Set.of());
    Snapshot last = deleteWhere(table, Filter.equal("id", 3L)).orElseThrow();
    assertRows(table, Row.of(4L, "a"), Row.of(6L, "a"));
    assertThat(last.summary())
        .containsEntry("added-position-deletes", "3")
        .containsEntry("removed-position-delete-files", "1");
    assertThat(changes(table, last.parentId(), last.id())).containsExactly("-D[3, a]");
  }

  private static List<DeleteFile> deleteFiles(Table table) {
    return ForeignTable.of(table).tasks().stream()
        .flatMap(task -> task.deletes().stream())
        .toList();
  }

  @Test
  void aScanAfterManyUpsertCommitsOpensEachFileABoundedNumberOfTimes() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    for (long commit = 0; commit < 30; commit++) {
      Warehouse.insert(table, Row.of(0L, "v" + commit), Row.of(1 + commit, "a"), Row.of(99L, "a"));
    }
    Map<String, Integer> opens = new HashMap<>();
    Storage counting =
        new WatchedStorage() {
          @Override
          public InputFile open(String location) {
            opens.merge(location, 1, Integer::sum);
            return super.open(location);
          }
        };

    assertThat(Warehouse.rows(Warehouse.reopen(table, counting))).hasSize(32);
    assertThat(Collections.max(opens.values())).isLessThanOrEqualTo(3);
  }
}
