package dev.thaw.internal.read.deletes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.LongType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Enough equality deletes on integers for bitmaps, judged by Iceberg's reader. */
class DenseJoinTest {
  private static final int KEYS = 4000;
  private static final long LITTLE_MEMORY = 10_000;
  private static final List<String> ID = List.of("id");
  @TempDir Path folder;

  private ForeignTable create(boolean narrow, String partitionColumn) {
    Schema schema =
        Schema.builder()
            .optional("id", narrow ? Types.INT : Types.LONG)
            .optional("v", Types.STRING)
            .build();
    return ForeignTable.create(folder, schema, partitionColumn);
  }

  private static Row[] rows(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> Row.of(id, "a")).toArray(Row[]::new);
  }

  private static List<DeleteFile> deletes(ForeignTable foreign, Row... rows) {
    return foreign.equalityDeletes(foreign.iceberg().spec(), ID, false, List.of(rows));
  }

  private List<Change> diff(Table table, @Nullable Long from, long to, ReaderPartition share) {
    return Diffs.read(
        table,
        from,
        to,
        Diffs.everything(table, true),
        share,
        new Workspace(LITTLE_MEMORY, folder));
  }

  private static List<Row> randomRows(Random random, long lowest, boolean narrow) {
    int first = random.nextInt(KEYS / 2);
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < Batch.MAX_ROWS + 100; i++) {
      long number = lowest + first + random.nextInt(KEYS / 2);
      Object id = narrow ? (Object) (int) number : (Object) number;
      rows.add(Row.of(random.nextInt(2000) == 0 ? null : id, random.nextBoolean() ? "a" : "b"));
    }
    return rows;
  }

  @ParameterizedTest
  @CsvSource({
    // seed, lowest key, whether it starts as an int, partition column
    "1,0,false,''",
    "2,-2000,true,v",
    "3,-9223372036854775808,false,v",
    "4,9223372036854771809,false,''",
    "5,2147479649,true,''"
  })
  void scansAndDiffsAgreeWithIceberg(
      int seed, long lowest, boolean startsNarrow, String partitionColumn) {
    ForeignTable foreign = create(startsNarrow, "");
    PartitionSpec global = foreign.iceberg().spec();
    if (!partitionColumn.isEmpty()) {
      foreign.iceberg().updateSpec().addField(partitionColumn).commit();
    }
    Random random = new Random(seed);
    List<Long> snapshots = new ArrayList<>();
    for (int commit = 0; commit < 5; commit++) {
      if (startsNarrow && commit == 2) {
        foreign.iceberg().updateSchema().updateColumn("id", LongType.get()).commit();
      }
      boolean narrow = startsNarrow && commit < 2;
      RowDelta delta = foreign.iceberg().newRowDelta();
      foreign.dataFiles(randomRows(random, lowest, narrow)).forEach(delta::addRows);
      PartitionSpec spec = commit == 3 ? global : foreign.iceberg().spec();
      foreign
          .equalityDeletes(spec, ID, false, randomRows(random, lowest, narrow))
          .forEach(delta::addDeletes);
      snapshots.add(foreign.commit(delta));
    }

    Table table = foreign.thaw();
    long middle = snapshots.get(2);
    long last = snapshots.get(4);
    List<Row> before = Judge.rows(table, middle);
    List<Row> after = Judge.rows(table, last);
    Diffs.assertMinimal(diff(table, null, last, ReaderPartition.whole()), List.of(), after);
    Diffs.assertMinimal(diff(table, last, middle, ReaderPartition.whole()), after, before);
    List<Change> lanes = new ArrayList<>();
    for (int lane = 0; lane < 2; lane++) {
      lanes.addAll(diff(table, middle, last, new ReaderPartition.ByHash(lane, 2, List.of(1))));
    }
    Diffs.assertMinimal(lanes, before, after);
  }

  @Test
  void keysAtBothEndsOfTheLongsAreNotCloseTogether() {
    ForeignTable foreign = create(false, "");
    foreign.append(
        Row.of(Long.MIN_VALUE, "a"),
        Row.of(-1L, "a"),
        Row.of(0L, "a"),
        Row.of(Long.MAX_VALUE, "a"));
    foreign.addDeletes(deletes(foreign, rows(0, KEYS)));
    foreign.addDeletes(deletes(foreign, Row.of(Long.MIN_VALUE, "a"), Row.of(Long.MAX_VALUE, "a")));
    assertThat(Warehouse.rows(foreign.thaw())).containsExactly(Row.of(-1L, "a"));
  }

  @Test
  void aDeleteOutsideItsFilesBoundsStillApplies() {
    ForeignTable foreign = create(false, "");
    foreign.append(rows(0, KEYS + 1));
    DeleteFile file = deletes(foreign, rows(0, KEYS)).get(0);
    Metrics tooNarrow =
        new Metrics(
            file.recordCount(),
            null,
            file.valueCounts(),
            file.nullValueCounts(),
            null,
            file.lowerBounds(),
            Map.of(1, Conversions.toByteBuffer(LongType.get(), KEYS - 2L)));
    foreign.addDeletes(
        List.of(
            FileMetadata.deleteFileBuilder(foreign.iceberg().spec())
                .copy(file)
                .ofEqualityDeletes(1)
                .withMetrics(tooNarrow)
                .build()));
    assertThat(Warehouse.rows(foreign.thaw())).containsExactly(Row.of((long) KEYS, "a"));
  }

  @Test
  void anAbsurdRecordCountIsReportedAndSizesNoBitmap() {
    ForeignTable foreign = create(false, "");
    foreign.append(Row.of(0L, "a"));
    DeleteFile file = deletes(foreign, Row.of(0L, "a"), Row.of(1L << 31, "a")).get(0);
    foreign.addDeletes(
        List.of(
            FileMetadata.deleteFileBuilder(foreign.iceberg().spec())
                .copy(file)
                .ofEqualityDeletes(1)
                .withRecordCount(1L << 55)
                .build()));

    assertThatThrownBy(() -> Warehouse.rows(foreign.thaw()))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining(file.location());
  }

  @Test
  void deletesThatOutgrowAMapAreReadOnce() {
    ForeignTable foreign = create(false, "");
    foreign.append(rows(0, KEYS + 1));
    List<DeleteFile> deletes = deletes(foreign, rows(0, KEYS));
    long last = foreign.addDeletes(deletes);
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

    assertThat(diff(watched, null, last, ReaderPartition.whole()))
        .extracting(Change::row)
        .containsExactly(Row.of((long) KEYS, "a"));
    assertThat(opened).containsOnlyOnce(deletes.get(0).location());
  }
}
