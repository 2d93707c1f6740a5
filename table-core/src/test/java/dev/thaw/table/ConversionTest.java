package dev.thaw.table;

import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.DATA;
import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.EQUALITY_DELETES;
import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.POSITION_DELETES;
import static dev.thaw.testing.Compactions.files;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.PyIceberg;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConversionTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void leavesOneDeleteFilePerDataFileAndNothingToRead(String version) {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "", "format-version", version);
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "a"), Row.of(4L, "a"));
    List<ContentFile> data = files(table, DATA);
    for (long id = 1; id <= 2; id++) {
      long before = Warehouse.delete(table, Row.of(id, null), Row.of(9L, null));
      assertThat(table.compaction().convertEqualityDeletes())
          .isEqualTo(new Compaction.Converted(1, 1));
      WatchedStorage storage = new WatchedStorage();
      assertThat(
              Warehouse.changes(
                  Warehouse.reopen(table, storage),
                  before,
                  table.currentSnapshot().orElseThrow().id()))
          .isEmpty();
      assertThat(storage.takeOpenedRowFiles()).isEmpty();
    }
    assertThat(Judge.rows(table)).containsExactly(Row.of(3L, "a"), Row.of(4L, "a"));
    assertThat(Judge.load(table).currentSnapshot().operation()).isEqualTo("delete");
    assertThat(files(table, DATA)).isEqualTo(data);
    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    assertThat(files(table, POSITION_DELETES))
        .singleElement()
        .matches(file -> file.recordCount() == 2 && file.isDeletionVector() == version.equals("3"));
    assertThat(table.compaction().convertEqualityDeletes())
        .isEqualTo(new Compaction.Converted(0, 0));
    assertThat(table.snapshots()).hasSize(5);
  }

  @Test
  void keepsAnotherEnginesDeletesWithinTheirPartition() {
    ForeignTable foreign = ForeignTable.create(folder, Warehouse.KEYLESS, "v");
    foreign.append(Row.of(1L, "a"), Row.of(1L, "a"), Row.of(2L, "a"), Row.of(1L, "b"));
    foreign.addDeletes(
        foreign.equalityDeletes(
            foreign.iceberg().spec(), List.of("id"), false, List.of(Row.of(1L, "a"))));
    Table table = foreign.thaw();
    table.compaction().convertEqualityDeletes();
    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(2L, "a"), Row.of(1L, "b"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void letsPyIcebergReadAnUpsertTable(String version) throws Exception {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "v", "format-version", version);
    Map<Long, Row> model = new HashMap<>();
    Random random = new Random(1);
    for (int commit = 0; commit < 6; commit++) {
      try (TableWriter writer = table.newWriter()) {
        for (int i = 0; i < 100; i++) {
          long id = random.nextInt(200);
          Row row = Row.of(id, "v" + random.nextInt(3));
          ChangeKind kind = i % 5 == 0 ? ChangeKind.DELETE : ChangeKind.INSERT;
          writer.write(new Change(kind, row));
          model.compute(id, (key, old) -> kind.adds() ? row : null);
        }
        writer.commit();
      }
      if (commit == 1) {
        Compactions.rewrite(table).commit();
      } else if (commit % 2 == 1) {
        table.compaction().convertEqualityDeletes();
      }
    }
    long head = table.currentSnapshot().orElseThrow().id();
    assertThat(PyIceberg.rows(table, List.of(head)).get(0))
        .containsExactlyInAnyOrderElementsOf(model.values().stream().map(Row::toString).toList());
  }
}
