package dev.thaw.internal.read.diff;

import static dev.thaw.testing.Warehouse.KEYED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.RandomHistory;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexedReaderTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "1,true,'',2,equality",
    "2,false,'',2,equality",
    "3,true,'bucket(3, id)',3,equality",
    "4,false,'truncate(1, v)',3,equality",
    "5,true,'truncate(1, v)',2,equality",
    "6,true,'',2,position",
    "7,false,'truncate(1, v)',3,position"
  })
  void givesTheSameChangesInTheSameOrderAsASearch(
      int seed, boolean beforeImages, String partitioning, String version, String deletes) {
    Table table = RandomHistory.newTable(folder, partitioning, version, deletes);
    List<Long> history = new RandomHistory(table, new Random(seed)).commit(30);
    Filter filter =
        seed == 4 ? Filter.greater("id", 20L) : seed == 5 ? Filter.greater("v", "b") : Filter.all();
    Query query =
        new Query(
            seed == 3 ? Query.columnsOf(KEYED, List.of("v")) : KEYED.struct(),
            Condition.bind(filter, KEYED),
            seed == 6 ? List.of() : KEYED.keyIds(),
            beforeImages);
    for (int lane = 0; lane < 2; lane++) {
      ReaderPartition share =
          new ReaderPartition.ByHash(lane, 2, seed == 6 ? List.of(1, 2) : KEYED.keyIds());
      try (IndexedReader reader = eager(table)) {
        Long from = null;
        for (long to : history) {
          assertThat(Diffs.read(table, from, to, query, share, workspace(), reader))
              .isEqualTo(Diffs.read(table, from, to, query, share, Workspace.standard()));
          from = to;
        }
      }
    }
    assertThat(Warehouse.files(folder)).anyMatch(file -> file.toString().contains("thaw-index"));
  }

  @ParameterizedTest
  @CsvSource({"equality,2", "position,2", "position,3"})
  void smallStepsOpenNoOldFileAcrossACompactionAForeignCommitAndARestart(
      String deletes, String version) {
    Table written = RandomHistory.newTable(folder, "truncate(1, v)", version, deletes);
    Warehouse.insert(
        written, LongStream.range(0, 110_000).mapToObj(id -> Row.of(id, "old")).toList());
    String large = Compactions.files(written, ContentFile.Content.DATA).get(0).location();
    WatchedStorage storage = new WatchedStorage();
    Table table = Warehouse.reopen(written, storage);
    IndexedReader reader = new IndexedReader(TableAccess.handle(table));
    for (long id = 1; id <= 8; id++) {
      if (id == 5) {
        written
            .compaction()
            .newRewrite()
            .where(Filter.equal("v", "new"))
            .option("rewrite-all", "true")
            .commit();
        written.compaction().convertEqualityDeletes();
      } else if (id == 6) {
        ForeignTable.of(written).append(Row.of(-1L, "foreign"));
      } else if (id == 7) {
        reader.close();
        reader = new IndexedReader(TableAccess.handle(table));
      }
      long to = Warehouse.insert(written, Row.of(id, "new"));
      long from = TableAccess.handle(written).metadata().history().snapshot(to).parentId();
      assertThat(read(table, from, to, reader))
          .containsExactly(
              new Change(ChangeKind.UPDATE_BEFORE, Row.of(id, "old")),
              new Change(ChangeKind.UPDATE_AFTER, Row.of(id, "new")));
      assertThat(storage.takeOpenedRowFiles().contains(large)).as("step %s", id).isEqualTo(id <= 3);
    }
    reader.close();
  }

  @Test
  void givesEveryRowOfAKeyThatAnotherEngineHasRepeated() {
    Table table = Warehouse.newTable(folder, KEYED, "");
    Warehouse.insert(table, Row.of(1L, "a"));
    ForeignTable.of(table).append(Row.of(1L, "b"));
    long from = table.currentSnapshot().orElseThrow().id();
    long to = Warehouse.delete(table, Row.of(1L, null));
    try (IndexedReader reader = eager(table)) {
      assertThat(read(table, from, to, reader))
          .containsExactly(
              new Change(ChangeKind.DELETE, Row.of(1L, "a")),
              new Change(ChangeKind.DELETE, Row.of(1L, "b")));
    }
  }

  @Test
  void aKeyThatTheQueryLeavesOutMayBeWidened() {
    Schema narrow =
        Schema.builder()
            .column(Field.required("id", Types.INT))
            .column(Field.optional("v", Types.STRING))
            .primaryKey("id")
            .build();
    Table table = Warehouse.newTable(folder, narrow, "");
    Query query =
        new Query(Query.columnsOf(narrow, List.of("v")), Condition.always(), narrow.keyIds(), true);
    long first = Warehouse.insert(table, Row.of(1, "a"), Row.of(2, "b"), Row.of(3, "c"));
    long second = Warehouse.insert(table, Row.of(3, "d"));

    try (IndexedReader reader = eager(table)) {
      Diffs.read(table, first, second, query, ReaderPartition.whole(), workspace(), reader);
      table.alter().widenColumn("id", Types.LONG).commit();
      long third = Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "x"));

      assertThat(
              Diffs.read(table, second, third, query, ReaderPartition.whole(), workspace(), reader))
          .containsExactly(
              new Change(ChangeKind.UPDATE_BEFORE, Row.of("b")),
              new Change(ChangeKind.UPDATE_AFTER, Row.of("x")));
    }
  }

  private List<Change> read(Table table, long from, long to, IndexedReader reader) {
    return Diffs.read(
        table,
        from,
        to,
        Diffs.everything(table, true),
        ReaderPartition.whole(),
        workspace(),
        reader);
  }

  private Workspace workspace() {
    return new Workspace(2000, folder);
  }

  private static IndexedReader eager(Table table) {
    return new IndexedReader(TableAccess.handle(table), true);
  }
}
