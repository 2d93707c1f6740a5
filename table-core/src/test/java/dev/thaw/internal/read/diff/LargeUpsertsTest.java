package dev.thaw.internal.read.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.io.Storage;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.Replay;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commits of several batches, whose deletes meet their new rows in step or in a bitmap. */
class LargeUpsertsTest {
  private static final int KEYS = 9000;
  @TempDir Path folder;

  enum Keys {
    DENSE,
    SPARSE,
    TEXT;

    Object of(long number) {
      return switch (this) {
        case DENSE -> number;
        case SPARSE -> number * 1_000_003;
        case TEXT -> "customer-" + number;
      };
    }
  }

  @ParameterizedTest
  @CsvSource({
    // seed, keys, partitioning, file size, memory, lanes
    "1,SPARSE,'',100000000,100000000,1",
    "2,TEXT,'',100000000,30000,2",
    "3,TEXT,'',9000,100000000,1",
    "4,SPARSE,'bucket(2, id)',100000000,30000,3",
    "5,TEXT,'truncate(1, v)',100000000,100000000,2",
    "6,DENSE,'',9000,30000,2",
    "7,DENSE,'bucket(2, id)',100000000,100000000,3",
    "8,DENSE,'truncate(1, v)',100000000,100000000,1"
  })
  void upsertModeDeletesJustTheRowsThatWent(
      int seed, Keys keys, String partitioning, String fileBytes, long memory, int lanes) {
    Schema schema =
        Schema.builder()
            .column(Field.required("id", keys == Keys.TEXT ? Types.STRING : Types.LONG))
            .column(Field.optional("v", Types.STRING))
            .primaryKey("id")
            .build();
    Table table =
        Warehouse.newTable(folder, schema, partitioning, "write.target-file-size-bytes", fileBytes);
    Query query = Diffs.everything(table, false);
    Query keyOnly = new Query(query.columns(), query.condition(), query.keyIds(), false, true);
    Random random = new Random(seed);
    Map<Object, Row> rows = new HashMap<>();
    Long from = null;
    for (int deletePercent : new int[] {0, 5, 60, 0, 100}) {
      Map<Object, Change> latest = new HashMap<>();
      try (TableWriter writer = table.newWriter()) {
        for (int i = 0; i < KEYS; i++) {
          Object key = keys.of(random.nextInt(KEYS));
          Change change =
              new Change(
                  random.nextInt(100) < deletePercent ? ChangeKind.DELETE : ChangeKind.INSERT,
                  Row.of(key, "ab".charAt(random.nextInt(2)) + "-" + i));
          writer.write(change);
          latest.put(key, change);
        }
        writer.commit();
      }
      long to = table.currentSnapshot().orElseThrow().id();

      List<Change> changes = new ArrayList<>();
      List<Change> byKey = new ArrayList<>();
      for (int lane = 0; lane < lanes; lane++) {
        ReaderPartition share = new ReaderPartition.ByHash(lane, lanes, schema.keyIds());
        Workspace workspace = new Workspace(memory, folder);
        changes.addAll(Diffs.read(table, from, to, query, share, workspace));
        byKey.addAll(Diffs.read(table, from, to, keyOnly, share, workspace));
      }
      List<Row> written = new ArrayList<>();
      List<Row> gone = new ArrayList<>();
      latest.forEach(
          (key, change) -> {
            if (change.kind().adds()) {
              rows.put(key, change.row());
              written.add(change.row());
            } else if (rows.containsKey(key)) {
              gone.add(rows.remove(key));
            }
          });
      assertThat(counts(changes, true)).isEqualTo(Replay.counts(written));
      assertThat(counts(changes, false)).isEqualTo(Replay.counts(gone));
      assertThat(counts(byKey, true)).isEqualTo(Replay.counts(written));
      Map<Row, Long> deletedKeys = counts(byKey, false);
      assertThat(deletedKeys.keySet())
          .allMatch(row -> row.get(1) == null && !latest.get(row.get(0)).kind().adds());
      assertThat(gone).allMatch(row -> deletedKeys.getOrDefault(Row.of(row.get(0), null), 0L) == 1);
      from = to;
    }
    assertThat(Replay.counts(Warehouse.rows(table))).isEqualTo(Replay.counts(rows.values()));
  }

  @Test
  void keyOnlyDeletesReadNoOlderFileAndPassTheCondition() {
    Schema schema =
        Schema.builder()
            .column(Field.required("v", Types.STRING))
            .column(Field.required("code", Types.fixed(1)))
            .column(Field.required("id", Types.LONG))
            .primaryKey("id", "code")
            .build();
    Table table = Warehouse.newTable(folder, schema, "v");
    byte[] code = {7};
    Warehouse.insert(
        table, LongStream.range(0, 4).mapToObj(id -> Row.of("old", code, id)).toList());
    long from = table.currentSnapshot().orElseThrow().id();
    try (TableWriter writer = table.newWriter()) {
      writer.write(new Change(ChangeKind.INSERT, Row.of("new", code, 3L)));
      LongStream.range(0, 3)
          .forEach(id -> writer.write(new Change(ChangeKind.DELETE, Row.of("old", code, id))));
      writer.commit();
    }
    Storage.local().deleteFolder(table.location() + "/data/v=old");
    Query query =
        new Query(
            Query.columnsOf(table.schema(), List.of("id", "v")),
            Condition.bind(Filter.greaterOrEqual("id", 2L), table.schema()),
            table.schema().keyIds(),
            false,
            true);

    long to = table.currentSnapshot().orElseThrow().id();
    assertThat(Diffs.read(table, from, to, query, ReaderPartition.whole(), Workspace.standard()))
        .containsExactly(
            new Change(ChangeKind.DELETE, Row.of(2L, null)),
            new Change(ChangeKind.UPDATE_AFTER, Row.of(3L, "new")));
  }

  private static Map<Row, Long> counts(List<Change> changes, boolean added) {
    return Replay.counts(
        changes.stream().filter(change -> change.kind().adds() == added).map(Change::row).toList());
  }
}
