package dev.thaw.table;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.ForeignTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Our scans and diffs of histories that Iceberg's library wrote, against its own scans. */
class ForeignHistoryTest {
  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Boolean.getBoolean("thaw.long") ? 150 : 12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aDiffIsTheDifferenceOfIcebergsScans(int seed) {
    RandomHistory history = new RandomHistory(folder.resolve("t"), seed);
    try {
      for (int step = 0; step < 24; step++) {
        history.step();
      }
      check(history.foreign(), new Random(seed));
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed " + seed + ": " + e + "\n" + String.join("\n", history.steps()), e);
    }
  }

  private void check(ForeignTable foreign, Random random) {
    Table table = foreign.thaw();
    List<Long> ids = table.snapshots().stream().map(Snapshot::id).toList();
    Map<Long, List<Row>> scans = new HashMap<>();
    Query query = Diffs.everything(table, true);
    for (long id : ids) {
      scans.put(id, new IcebergScans(foreign.iceberg()).rows(id));
      Diffs.assertMinimal(
          Diffs.read(table, null, id, query, ReaderPartition.whole(), Workspace.standard()),
          List.of(),
          scans.get(id));
    }
    for (int pair = 1; pair < ids.size() + 15; pair++) {
      long from = ids.get(pair < ids.size() ? pair - 1 : random.nextInt(ids.size()));
      long to = ids.get(pair < ids.size() ? pair : random.nextInt(ids.size()));
      List<Change> changes = table.newDiff(from, to).changes().toList();
      Diffs.assertMinimal(changes, scans.get(from), scans.get(to));
      if (table.schema().hasKey()) {
        Diffs.assertPaired(changes, row -> row.get(0));
      }
      if (pair % 2 == 0) {
        checkFiltered(table, from, to, scans, random);
      } else {
        checkLanes(table, from, to, scans);
      }
    }
  }

  private static void checkFiltered(
      Table table, long from, long to, Map<Long, List<Row>> scans, Random random) {
    StructType columns = table.schema().struct();
    int position = random.nextInt(columns.size());
    RandomFilters.Case filter =
        new RandomFilters(
                random,
                columns,
                List.of(position),
                Stream.concat(scans.get(from).stream(), scans.get(to).stream()).toList())
            .next();
    Diffs.assertMinimal(
        table.newDiff(from, to).filter(filter.filter()).changes().toList(),
        filter.passing(scans.get(from)),
        filter.passing(scans.get(to)));
  }

  private void checkLanes(Table table, long from, long to, Map<Long, List<Row>> scans) {
    Schema schema = table.schema();
    List<Integer> hashed =
        schema.hasKey() ? schema.keyIds() : Projections.primitiveIds(schema.struct());
    List<Change> union = new ArrayList<>();
    for (int lane = 0; lane < 3; lane++) {
      union.addAll(
          Diffs.read(
              table,
              from,
              to,
              Diffs.everything(table, true),
              new ReaderPartition.ByHash(lane, 3, hashed),
              new Workspace(6000, folder)));
    }
    Diffs.assertMinimal(union, scans.get(from), scans.get(to));
  }
}
