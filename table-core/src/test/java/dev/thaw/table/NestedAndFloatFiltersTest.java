package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters on floats and on fields inside structs, in files of Thaw's and of Iceberg's library. */
class NestedAndFloatFiltersTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.INT)
          .optional("d", Types.DOUBLE)
          .optional(
              "s",
              Types.struct(
                  Field.required("f", Types.FLOAT),
                  Field.optional(
                      "t",
                      Types.struct(
                          Field.required("n", Types.LONG), Field.optional("v", Types.STRING)))))
          .build();
  private static final List<String> NAMES = List.of("d", "s.f", "s.t.n", "s.t.v");
  private static final StructType LEAVES =
      new StructType(
          NAMES.stream().map(name -> Field.optional(name, SCHEMA.field(name).type())).toList());
  private static final List<Double> EDGES =
      List.of(Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, 0.1);
  private static final String[] SMALL_PARTS = {
    "write.parquet.row-group-size-bytes", "2000", "write.parquet.page-row-limit", "10"
  };

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "'', true",
    "'', false",
    "d, true",
    "d, false",
    "s.f, true",
    "'truncate(4, s.t.n)', true"
  })
  void pruningLosesNoRow(String partitioning, boolean byThaw) {
    Random random = new Random(partitioning.hashCode() + (byThaw ? 1 : 0));
    Table table = Warehouse.newTable(folder, SCHEMA, partitioning, SMALL_PARTS);
    List<Row> rows = new ArrayList<>();
    for (int file = 0; file < 5; file++) {
      int first = rows.size();
      // Runs of like rows, so that whole pages and files have only nulls, NaNs or zeros.
      for (int run = 0; run < (partitioning.isEmpty() ? 1 + 3 * file : 2); run++) {
        Row like = randomRow(random);
        for (int left = 1 + random.nextInt(30); left > 0; left--) {
          rows.add(Row.of(rows.size(), like.get(1), like.get(2)));
        }
      }
      write(table, byThaw, rows.subList(first, rows.size()));
    }
    List<Row> leaves = rows.stream().map(NestedAndFloatFiltersTest::leavesOf).toList();
    RandomFilters filters = new RandomFilters(random, LEAVES, List.of(0, 1, 2, 3), leaves);
    for (int i = 0; i < 100; i++) {
      RandomFilters.Case next = filters.next();
      assertThat(
              table
                  .newScan()
                  .select("id")
                  .filter(next.filter())
                  .rows()
                  .map(row -> row.get(0))
                  .sorted()
                  .toList())
          .as("%s", next.filter())
          .isEqualTo(
              IntStream.range(0, rows.size())
                  .filter(id -> Boolean.TRUE.equals(next.test().apply(leaves.get(id))))
                  .boxed()
                  .toList());
    }
  }

  private static Row randomRow(Random random) {
    Row inner =
        Row.of((long) random.nextInt(20), random.nextBoolean() ? null : "v" + random.nextInt(9));
    Row outer = Row.of((float) real(random), random.nextInt(3) == 0 ? null : inner);
    return Row.of(
        0, random.nextInt(5) == 0 ? null : real(random), random.nextInt(4) == 0 ? null : outer);
  }

  private static double real(Random random) {
    return random.nextBoolean()
        ? EDGES.get(random.nextInt(EDGES.size()))
        : random.nextInt(-4, 5) / 2.0;
  }

  private static Row leavesOf(Row row) {
    Row outer = row.get(2) instanceof Row present ? present : Row.of(null, null);
    Row inner = outer.get(1) instanceof Row present ? present : Row.of(null, null);
    return Row.of(row.get(1), outer.get(0), inner.get(0), inner.get(1));
  }

  private static void write(Table table, boolean byThaw, List<Row> rows) {
    if (byThaw) {
      Warehouse.insert(table, rows);
    } else {
      ForeignTable.of(table).append(rows.toArray(Row[]::new));
    }
  }

  private static List<Row> ascending(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(id -> Row.of(id, id / 2.0, Row.of(id / 2f, Row.of((long) id, null))))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void skipsFilesAndRowGroups(boolean byThaw) throws IOException {
    Table written = Warehouse.newTable(folder, SCHEMA, "", SMALL_PARTS);
    write(written, byThaw, ascending(0, 10));
    write(written, byThaw, List.of(Row.of(-1, null, null)));
    write(written, byThaw, ascending(10, 10_000));
    Path large =
        Judge.tasks(Judge.load(written).newScan()).stream()
            .filter(task -> task.file().recordCount() > 10)
            .map(task -> Locations.toPath(task.file().location()))
            .findAny()
            .orElseThrow();
    // The first row groups can no longer be read.
    byte[] bytes = Files.readAllBytes(large);
    Arrays.fill(bytes, 4, 2_000, (byte) -1);
    Files.write(large, bytes);

    WatchedStorage storage = new WatchedStorage();
    Table table = Warehouse.reopen(written, storage);
    for (Filter filter :
        List.of(
            Filter.greater("d", 4_999.0),
            // These pass NaN, as the filters of SQL do.
            Filter.lessOrEqual("d", 4_999.0).negate(),
            Filter.lessOrEqual("s.f", 4_999f).negate(),
            Filter.equal("s.t.n", 9_999L))) {
      assertThat(table.newScan().filter(filter).rows())
          .as("%s", filter)
          .isEqualTo(ascending(9_999, 10_000));
      assertThat(storage.takeOpenedRowFiles())
          .singleElement()
          .asString()
          .endsWith(large.toString());
    }
  }

  @Test
  void skipsManifests() throws IOException {
    Table written = Warehouse.newTable(folder, SCHEMA, "s.f");
    Warehouse.insert(written, ascending(0, 3));
    String manifest =
        Judge.load(written).currentSnapshot().allManifests(Judge.load(written).io()).get(0).path();
    Warehouse.insert(written, ascending(3, 5));
    Files.delete(Locations.toPath(manifest));
    Table table = Warehouse.reopen(written, Storage.local());
    assertThat(table.newScan().filter(Filter.lessOrEqual("s.f", 1f).negate()).rows())
        .containsExactlyInAnyOrderElementsOf(ascending(3, 5));
  }
}
