package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import dev.thaw.testing.PageReads;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding random keys, which bounds cannot rule out, by bloom filters. */
class KeySearchTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.STRING)
          .optional("v", Types.LONG)
          .primaryKey("id")
          .build();
  private static final int FILES = 6;
  private static final int ROWS = 1000;

  @TempDir Path folder;
  private final Random random = new Random(1);
  private final List<String> keys =
      Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
          .limit(FILES * ROWS)
          .toList();
  private final List<Long> snapshots = new ArrayList<>();
  private final PageReads pages = new PageReads();

  private Row row(int i) {
    return Row.of(keys.get(i), (long) i * 7919 % keys.size());
  }

  /** Each commit but the first also has an equality delete file. */
  private Table filled(String... properties) {
    Table table = Warehouse.newTable(folder, SCHEMA, "", properties);
    for (int from = 0; from < keys.size(); from += ROWS) {
      snapshots.add(
          Warehouse.insert(table, IntStream.range(from, from + ROWS).mapToObj(this::row).toList()));
    }
    return Warehouse.reopen(table, pages);
  }

  private Filter is(int i) {
    return Filter.equal("id", keys.get(i));
  }

  private static List<Row> scan(Table table, Filter filter) {
    return table.newScan().filter(filter).rows().toList();
  }

  @Test
  void aScanReadsOnlyThePagesOfFilesThatHoldTheKey() throws IOException {
    Table table = filled();

    assertThat(scan(table, is(1500))).containsExactly(row(1500));
    assertThat(pages.take()).hasSize(1);
    assertThat(scan(table, Filter.equal("id", "7-absent"))).isEmpty();
    assertThat(pages.take()).isEmpty();
    assertThat(scan(table, is(3).or(is(4100)))).containsExactlyInAnyOrder(row(3), row(4100));
    // The later key's delete file may apply to the earlier key's data file.
    assertThat(pages.take()).hasSize(3);
    try (var records =
        IcebergGenerics.read(Judge.load(table))
            .where(Expressions.equal("id", keys.get(1500)))
            .build()) {
      assertThat(records).extracting(record -> record.get(1)).containsExactly(row(1500).get(1));
    }
  }

  @Test
  void propertiesTurnFiltersOffAndOn() {
    String enabled = "write.parquet.bloom-filter-enabled.column.";
    Table table = filled(enabled + "id", "false");

    assertThat(scan(table, is(1500))).containsExactly(row(1500));
    assertThat(pages.take()).hasSize(2 * FILES - 1);

    Table keyless =
        Warehouse.newTable(
            folder, new Schema(0, SCHEMA.struct(), List.of()), "", enabled + "v", "true");
    Warehouse.insert(keyless, IntStream.range(0, ROWS).mapToObj(this::row).toList());
    Warehouse.insert(keyless, IntStream.range(ROWS, 2 * ROWS).mapToObj(this::row).toList());
    assertThat(scan(Warehouse.reopen(keyless, pages), Filter.equal("v", row(1500).get(1))))
        .containsExactly(row(1500));
    assertThat(pages.take()).hasSize(1);
  }

  @Test
  void numbersHaveFiltersInDataFilesOnly() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    for (long file = 0; file < 3; file++) {
      Warehouse.insert(
          table,
          LongStream.iterate(file, id -> id + 3)
              .limit(ROWS)
              .mapToObj(id -> Row.of(id, "a"))
              .toList());
    }

    assertThat(scan(Warehouse.reopen(table, pages), Filter.equal("id", 301L)))
        .containsExactly(Row.of(301L, "a"));
    assertThat(pages.take())
        .extracting(file -> file.contains("-deletes"))
        .containsExactlyInAnyOrder(false, true);
  }

  @Test
  void aDeleteStillAppliesToARowThatMatchesByAnotherColumn() {
    Table table = filled("write.parquet.bloom-filter-enabled.column.v", "true");
    Warehouse.delete(table, row(1500));

    assertThat(scan(table, Filter.equal("id", "7-absent").or(Filter.equal("v", row(1500).get(1)))))
        .isEmpty();
    assertThat(scan(table, is(1500))).isEmpty();
  }

  @Test
  void aDiffReadsOnlyThePagesOfFilesThatHoldTheKey() {
    Table table = filled();
    long to = Warehouse.insert(table, Row.of(keys.get(1500), -1L), Row.of(keys.get(2500), -2L));
    pages.take();

    assertThat(table.newDiff(snapshots.get(3), to).filter(is(1500)).changes().map(Change::toString))
        .containsExactly("-U" + row(1500), "+U" + Row.of(keys.get(1500), -1L));
    assertThat(pages.take()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void aStatementReadsNoPagesOfOtherDataFiles(String mode) {
    Table table = filled("write.delete.mode", mode, "write.update.mode", mode);

    table.edit().delete(is(1500));
    assertThat(pages.take()).filteredOn(file -> !file.contains("-deletes")).hasSize(1);
    table.edit().update(is(2500), row -> Row.of(row.get(0), -1L));
    assertThat(pages.take()).filteredOn(file -> !file.contains("-deletes")).hasSize(1);

    assertThat(scan(table, is(1500).or(is(2500)))).containsExactly(Row.of(keys.get(2500), -1L));
    assertThat(Judge.rows(table)).hasSize(keys.size() - 1).doesNotContain(row(1500), row(2500));
  }

  private record Tested(Filter filter, Predicate<Row> passes) {}

  /** No value is null, so plain negation is right. */
  private Tested randomFilter(int depth) {
    int kind = random.nextInt(depth == 0 ? 3 : 6);
    if (kind < 2) {
      List<String> ids = random.ints(1 + random.nextInt(3), 0, 80).mapToObj(keys::get).toList();
      return new Tested(Filter.in("id", ids), row -> ids.contains((String) row.get(0)));
    } else if (kind == 2) {
      Long value = random.nextLong(60);
      return new Tested(Filter.equal("v", value), row -> value.equals(row.get(1)));
    }
    Tested left = randomFilter(depth - 1);
    Tested right = randomFilter(depth - 1);
    return switch (kind) {
      case 3 -> new Tested(left.filter.and(right.filter), left.passes.and(right.passes));
      case 4 -> new Tested(left.filter.or(right.filter), left.passes.or(right.passes));
      default -> new Tested(left.filter.negate(), left.passes.negate());
    };
  }

  @Test
  void filtersNeverChangeTheRowsOfAScanOrDiff() {
    Table table =
        Warehouse.newTable(
            folder, SCHEMA, "", "write.parquet.bloom-filter-enabled.column.v", "true");
    for (int commit = 0; commit < 12; commit++) {
      try (TableWriter writer = table.newWriter()) {
        for (int i = 0; i < 15; i++) {
          Row row = Row.of(keys.get(random.nextInt(60)), random.nextLong(60));
          if (random.nextInt(4) == 0) {
            writer.delete(row);
          } else {
            writer.insert(row);
          }
        }
        snapshots.add(writer.commit().orElseThrow().id());
      }
      Warehouse.deleteWhere(table, is(random.nextInt(60)));
    }
    List<Row> all = Judge.rows(table);

    for (int i = 0; i < 150; i++) {
      Tested test = randomFilter(2);
      assertThat(scan(table, test.filter))
          .as("%s", test.filter)
          .containsExactlyInAnyOrderElementsOf(all.stream().filter(test.passes).toList());
      Diff diff =
          table.newDiff(snapshots.get(random.nextInt(12)), snapshots.get(random.nextInt(12)));
      assertThat(diff.filter(test.filter).changes().map(Change::row))
          .as("%s", test.filter)
          .containsExactlyInAnyOrderElementsOf(
              diff.changes().map(Change::row).filter(test.passes).toList());
    }
  }
}
