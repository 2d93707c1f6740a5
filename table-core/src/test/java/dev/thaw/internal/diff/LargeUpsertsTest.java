package dev.thaw.internal.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.sort.Workspace;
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
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commits of several batches, whose deletes are matched with their new rows in step. */
class LargeUpsertsTest {
  private static final int KEYS = 9000;
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    // seed, text keys, partitioning, file size, memory, lanes
    "1,false,'',100000000,100000000,1",
    "2,true,'',100000000,30000,2",
    "3,true,'',9000,100000000,1",
    "4,false,'bucket(2, id)',100000000,30000,3",
    "5,true,'truncate(1, v)',100000000,100000000,2"
  })
  void upsertModeDeletesJustTheRowsThatWent(
      int seed, boolean text, String partitioning, String fileBytes, long memory, int lanes) {
    Schema schema =
        Schema.builder()
            .column(Field.required("id", text ? Types.STRING : Types.LONG))
            .column(Field.optional("v", Types.STRING))
            .primaryKey("id")
            .build();
    Table table =
        Warehouse.newTable(folder, schema, partitioning, "write.target-file-size-bytes", fileBytes);
    Query query = Diffs.everything(table, false);
    Random random = new Random(seed);
    Map<Object, Row> rows = new HashMap<>();
    Long from = null;
    for (int deletePercent : new int[] {0, 5, 60, 0, 100}) {
      Map<Object, Change> latest = new HashMap<>();
      try (TableWriter writer = table.newWriter()) {
        for (int i = 0; i < KEYS; i++) {
          long number = random.nextInt(KEYS);
          Object key = text ? "customer-" + number : number;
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
      for (int lane = 0; lane < lanes; lane++) {
        Share share = new Share.ByHash(lane, lanes, schema.keyIds());
        changes.addAll(Diffs.read(table, from, to, query, share, new Workspace(memory, folder)));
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
      from = to;
    }
    assertThat(Replay.counts(Warehouse.rows(table))).isEqualTo(Replay.counts(rows.values()));
  }

  private static Map<Row, Long> counts(List<Change> changes, boolean added) {
    return Replay.counts(
        changes.stream().filter(change -> change.kind().adds() == added).map(Change::row).toList());
  }
}
