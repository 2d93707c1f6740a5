package dev.thaw.internal.read.deletes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.io.InputFile;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Equality deletes on text that outgrow the memory budget, judged by Iceberg's reader. */
class KeyJoinTest {
  private static final int KEYS = 20_000;
  private static final List<String> ID = List.of("id");
  @TempDir Path folder;
  @TempDir Path spill;

  private ForeignTable create() {
    Schema schema =
        Schema.builder().optional("id", Types.STRING).optional("v", Types.STRING).build();
    return ForeignTable.create(folder, schema, "");
  }

  private static List<Row> randomRows(Random random, int count) {
    return Stream.generate(
            () ->
                Row.of(
                    random.nextInt(500) == 0 ? null : "key " + random.nextInt(KEYS),
                    random.nextBoolean() ? "a" : "b"))
        .limit(count)
        .toList();
  }

  private List<Change> diff(Table table, @Nullable Long from, long to, long memoryBytes) {
    return Diffs.read(
        table,
        from,
        to,
        Diffs.everything(table, true),
        ReaderPartition.whole(),
        new Workspace(memoryBytes, spill));
  }

  @ParameterizedTest
  @CsvSource({
    // seed, rows and deletes per commit, memory, whether partitions have deletes of their own
    "1,3000,3000,100000,false",
    "2,3000,3000,100000,true",
    // The map is built on the rows.
    "3,1000,6000,50000,true",
    // A bucket is divided again.
    "4,3000,3000,2000,true"
  })
  void scansAndDiffsAgreeWithIceberg(
      int seed, int rows, int deletes, long memoryBytes, boolean partitioned) {
    ForeignTable foreign = create();
    PartitionSpec global = foreign.iceberg().spec();
    if (partitioned) {
      foreign.iceberg().updateSpec().addField("v").commit();
    }
    Random random = new Random(seed);
    List<Long> snapshots = new ArrayList<>();
    for (int commit = 0; commit < 4; commit++) {
      RowDelta delta = foreign.iceberg().newRowDelta();
      foreign.dataFiles(randomRows(random, rows)).forEach(delta::addRows);
      PartitionSpec spec = commit == 2 ? global : foreign.iceberg().spec();
      foreign
          .equalityDeletes(spec, ID, false, randomRows(random, deletes))
          .forEach(delta::addDeletes);
      snapshots.add(foreign.commit(delta));
    }

    Table table = foreign.thaw();
    long middle = snapshots.get(1);
    long last = snapshots.get(3);
    List<Row> before = Judge.rows(table, middle);
    List<Row> after = Judge.rows(table, last);
    Diffs.assertMinimal(diff(table, null, last, memoryBytes), List.of(), after);
    Diffs.assertMinimal(diff(table, middle, last, memoryBytes), before, after);
    Diffs.assertMinimal(diff(table, last, middle, memoryBytes), after, before);
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void aDeleteFileIsReadTwiceAtMostHoweverLittleFits() {
    ForeignTable foreign = create();
    DeleteFile deletes = fill(foreign, KEYS);
    List<String> opened = new ArrayList<>();
    Table watched =
        Warehouse.reopen(
            foreign.thaw(),
            new WatchedStorage() {
              @Override
              public InputFile open(String location) {
                opened.add(location);
                return super.open(location);
              }
            });
    long last = foreign.iceberg().currentSnapshot().snapshotId();

    Diffs.assertMinimal(
        diff(watched, null, last, 10_000), List.of(), Judge.rows(foreign.thaw(), last));
    assertThat(Collections.frequency(opened, deletes.location())).isBetween(1, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {KEYS / 4, KEYS})
  void aJoinThatCannotSpillWorksInPasses(int rows) throws IOException {
    ForeignTable foreign = create();
    fill(foreign, rows);
    long last = foreign.iceberg().currentSnapshot().snapshotId();
    Files.delete(spill);

    Diffs.assertMinimal(
        diff(foreign.thaw(), null, last, 100_000), List.of(), Judge.rows(foreign.thaw(), last));
  }

  private static DeleteFile fill(ForeignTable foreign, int rows) {
    Random random = new Random(1);
    foreign.append(randomRows(random, rows).toArray(Row[]::new));
    List<DeleteFile> deletes =
        foreign.equalityDeletes(foreign.iceberg().spec(), ID, false, randomRows(random, KEYS));
    foreign.addDeletes(deletes);
    return deletes.get(0);
  }
}
