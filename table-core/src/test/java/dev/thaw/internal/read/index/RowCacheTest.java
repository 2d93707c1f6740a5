package dev.thaw.internal.read.index;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowCacheTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "1,true,''",
    "2,false,''",
    "3,true,'bucket(3, id)'",
    "4,false,'truncate(1, v)'",
    "5,true,'truncate(1, v)'"
  })
  void givesTheSameChangesInTheSameOrderAsASearch(
      int seed, boolean beforeImages, String partitioning) {
    Random random = new Random(seed);
    Table table = Warehouse.newTable(folder, KEYED, partitioning);
    List<Long> history = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      change(table, random, history);
      history.add(table.currentSnapshot().orElseThrow().id());
    }
    Query query =
        new Query(
            seed == 3 ? Query.columnsOf(KEYED, List.of("v")) : KEYED.struct(),
            Condition.bind(seed > 3 ? Filter.greater("id", 20L) : Filter.all(), KEYED),
            KEYED.keyIds(),
            beforeImages);
    for (int lane = 0; lane < 2; lane++) {
      ReaderPartition share = new ReaderPartition.ByHash(lane, 2, KEYED.keyIds());
      int cachedSteps = 0;
      try (RowCache cache = eagerCache(Long.MAX_VALUE, folder)) {
        Long from = null;
        for (long to : history) {
          assertThat(Diffs.read(table, from, to, query, share, Workspace.standard(), cache))
              .isEqualTo(Diffs.read(table, from, to, query, share, Workspace.standard()));
          cachedSteps += isAt(cache, table, to) ? 1 : 0;
          from = to;
        }
      }
      assertThat(cachedSteps).isGreaterThan(15);
    }
  }

  private static void change(Table table, Random random, List<Long> history) {
    switch (history.size() < 2 ? -1 : random.nextInt(12)) {
      case 0 -> Compactions.rewrite(table).commit();
      case 1 -> deleteWhere(table, Filter.equal("v", "a"));
      case 2 -> table.refs().rollBackTo(history.get(random.nextInt(history.size())));
      default -> {
        int deletePercent = 50 * random.nextInt(history.isEmpty() ? 1 : 3);
        try (TableWriter writer = table.newWriter()) {
          for (int count = 1 + random.nextInt(40); count > 0; count--) {
            Row row = Row.of((long) random.nextInt(100), "abc".substring(random.nextInt(3)));
            writer.write(
                new Change(
                    random.nextInt(100) < deletePercent ? ChangeKind.DELETE : ChangeKind.INSERT,
                    row));
          }
          writer.commit();
        }
      }
    }
  }

  @Test
  void fillsOnceSmallCommitsHaveSearchedALargeTableAndThenNeedsNoOldFile() throws IOException {
    Table table = Warehouse.newTable(folder, KEYED, "");
    long from =
        Warehouse.insert(
            table, LongStream.range(0, 110_000).mapToObj(id -> Row.of(id, "old")).toList());
    String large = Compactions.files(table, ContentFile.Content.DATA).get(0).location();
    try (RowCache cache = new RowCache("t", 1 << 30, Workspace.standard())) {
      for (long id = 1; id <= 6; id++) {
        long to = Warehouse.insert(table, Row.of(id, "new"));
        assertThat(read(table, from, to, cache))
            .containsExactly(
                new Change(ChangeKind.UPDATE_BEFORE, Row.of(id, "old")),
                new Change(ChangeKind.UPDATE_AFTER, Row.of(id, "new")));
        if (id < 4) {
          assertThat(isAt(cache, table, to)).isFalse();
        } else if (id == 5) {
          Files.delete(Path.of(large));
        }
        from = to;
      }
    }
  }

  @Test
  void fillsForASmallTableOnceEachCommitSearchesManyFiles() {
    Table table = Warehouse.newTable(folder, KEYED, "");
    long from = Warehouse.insert(table, Row.of(0L, "first"));
    try (RowCache cache = new RowCache("t", 1 << 30, Workspace.standard())) {
      for (long id = 1; id <= 20; id++) {
        // Each file's keys lie around all later ones, so that bounds rule none out.
        long to = Warehouse.insert(table, Row.of(id - 100, "low"), Row.of(100 - id, "high"));
        assertThat(read(table, from, to, cache)).hasSize(2);
        from = to;
      }
      assertThat(isAt(cache, table, from)).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({"10,.", "1000000,missing"})
  void withoutRoomOnDiskTheTableIsSearched(long maxBytes, String spillFolder) {
    Table table = Warehouse.newTable(folder, KEYED, "");
    long from = Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "b"));
    long to = Warehouse.delete(table, Row.of(2L, null));
    try (RowCache cache = eagerCache(maxBytes, folder.resolve(spillFolder))) {
      assertThat(read(table, from, to, cache))
          .containsExactly(new Change(ChangeKind.DELETE, Row.of(2L, "b")));
      assertThat(isAt(cache, table, to)).isFalse();
    }
  }

  @Test
  void aTableThatBreaksItsKeyIsSearched() {
    Table table = Warehouse.newTable(folder, KEYED, "");
    Warehouse.insert(table, Row.of(1L, "a"));
    ForeignTable.of(table).append(Row.of(1L, "b"));
    long from = table.currentSnapshot().orElseThrow().id();
    long to = Warehouse.delete(table, Row.of(1L, null));
    try (RowCache cache = eagerCache(Long.MAX_VALUE, folder)) {
      assertThat(read(table, from, to, cache))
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

    try (RowCache cache = eagerCache(Long.MAX_VALUE, folder)) {
      Diffs.read(table, first, second, query, ReaderPartition.whole(), Workspace.standard(), cache);
      table.alter().widenColumn("id", Types.LONG).commit();
      long third = Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "x"));

      assertThat(
              Diffs.read(
                  table,
                  second,
                  third,
                  query,
                  ReaderPartition.whole(),
                  Workspace.standard(),
                  cache))
          .containsExactly(
              new Change(ChangeKind.UPDATE_BEFORE, Row.of("b")),
              new Change(ChangeKind.UPDATE_AFTER, Row.of("x")));
    }
  }

  private static List<Change> read(Table table, long from, long to, RowCache cache) {
    return Diffs.read(
        table,
        from,
        to,
        Diffs.everything(table, true),
        ReaderPartition.whole(),
        Workspace.standard(),
        cache);
  }

  private static boolean isAt(RowCache cache, Table table, long snapshotId) {
    return cache.isAt(TableAccess.handle(table).metadata().history().snapshot(snapshotId));
  }

  private static RowCache eagerCache(long maxBytes, Path spillFolder) {
    Workspace workspace = new Workspace(2000, spillFolder);
    return new RowCache(
        "t",
        new CachePolicy(maxBytes, workspace) {
          @Override
          boolean shouldFill(RowCache.Upsert step) {
            return true;
          }
        },
        workspace);
  }
}
