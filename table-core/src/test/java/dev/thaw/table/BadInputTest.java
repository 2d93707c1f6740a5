package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.error.ThawException;
import dev.thaw.filter.Filter;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Bad input names the table and the cause, and leaves every file as it was. */
class BadInputTest {
  @TempDir Path folder;

  private void assertRefused(Runnable action, String... words) {
    List<Path> before = files(folder);
    assertThatThrownBy(action::run)
        .isInstanceOf(ThawException.class)
        .hasMessageMatching("(?s)Table \\S*t\\d.*")
        .hasMessageContainingAll(words);
    assertThat(files(folder)).isEqualTo(before);
  }

  @Test
  void aNullKey() {
    Table table = newTable(folder, KEYED, "v");
    assertRefused(() -> insert(table, Row.of(1L, "a"), Row.of(null, "a")), "'id'", "null");
    assertRefused(() -> delete(table, Row.of(null, "a")), "Primary key column 'id' is null");
  }

  @ParameterizedTest
  @EnumSource(value = ChangeKind.class, names = "INSERT", mode = EnumSource.Mode.EXCLUDE)
  void anUpdateWithoutAKeyAfterFilesWereStarted(ChangeKind kind) {
    Table table = newTable(folder, KEYLESS, "v");
    assertRefused(
        () -> {
          try (TableWriter writer = table.newWriter()) {
            LongStream.range(0, 5000).forEach(id -> writer.insert(Row.of(id, "v" + id % 3)));
            writer.write(new Change(kind, Row.of(1L, "a")));
          }
        },
        "no primary key",
        kind.symbol());
  }

  @Test
  void valuesThatDoNotFit() {
    Table table = newTable(folder, KEYED, "");
    assertRefused(() -> insert(table, Row.of("one", "a")), "'id'", "long", "String one");
    assertRefused(() -> insert(table, Row.of(1L)), "has 1 values");
    assertRefused(() -> insert(table, Row.of(1L, "half \uD83D")), "'v'");
    Table decimals =
        newTable(folder, Schema.builder().required("d", Types.decimal(3, 1)).build(), "");
    assertRefused(() -> insert(decimals, Row.of(new BigDecimal("1.25"))), "'d'", "1.25");
    assertRefused(() -> insert(decimals, Row.of(new BigDecimal("100"))), "'d'", "100");
  }

  @Test
  void aWriterThatFailedCommitsNothingMore() {
    Table table = newTable(folder, KEYED, "");
    try (TableWriter writer = table.newWriter().insert(Row.of(1L, "a"))) {
      assertRefused(() -> writer.insert(Row.of(2L, 2)), "'v'");
      assertRefused(writer::commit, "has failed");
    }
  }

  @Test
  void readsOfWhatIsNotThere() {
    Table table = newTable(folder, KEYED, "");
    assertRefused(() -> table.newScan().select("w"), "no column 'w'", "id, v");
    assertRefused(() -> table.newScan().filter(Filter.equal("id", "x")).rows(), "'id'");
    assertRefused(
        () ->
            table
                .newScan()
                .filter(new Filter.Comparison("id", Filter.Operator.STARTS_WITH, List.of(1L)))
                .rows(),
        "only a string");
    assertRefused(() -> deleteWhere(table, Filter.isNull("w")), "no column 'w'");
    assertRefused(() -> table.newScan("nightly"), "no tag or branch 'nightly'");
  }

  @ParameterizedTest
  @CsvSource({
    "format-version,4",
    "format-version,1",
    "write.format.default,orc",
    "write.parquet.compression-codec,lzo",
    "write.target-file-size-bytes,0",
    "commit.retry.num-retries,many",
    "write.metadata.metrics.default,some",
    "schema.name-mapping.default,[{"
  })
  void aBadProperty(String key, String value) {
    Table table = newTable(folder, KEYED, "");
    assertRefused(() -> table.updateProperties(Map.of(key, value), Set.of()), key);
    assertRefused(() -> newTable(folder, KEYED, "", key, value), key);
  }

  @Test
  void aSchemaOrSpecThatTheTableCannotHave() {
    assertRefused(() -> newTable(folder, RandomRows.allTypesV3(), ""), "needs format version 3");
    PartitionSpec foreign =
        PartitionSpec.parse(Schema.builder().required("at", Types.DATE).build(), "days(at)");
    try (Catalog catalog = Catalog.open(folder)) {
      assertRefused(
          () -> catalog.createTable(new TableName("db", "t0"), KEYED, foreign, Map.of()), "at_day");
    }
  }

  @Test
  void writesToATagOrAReadOnlyTable() {
    Table table = newTable(folder, KEYED, "");
    long snapshot = insert(table, Row.of(1L, "a"));
    Judge.load(table).manageSnapshots().createTag("nightly", snapshot).commit();
    assertRefused(
        () -> {
          try (TableWriter writer = table.newWriter("nightly")) {
            writer.insert(Row.of(2L, "a")).commit();
          }
        },
        "'nightly' is a tag");
    for (TableLoader loader :
        List.of(
            TableLoader.fromLocation(Edits.metadataFile(table).toString()),
            TableLoader.fromLocation(table.location()).moved())) {
      assertRefused(() -> insert(loader.load(), Row.of(2L, "a")), "read-only");
      assertRefused(() -> deleteWhere(loader.load(), Filter.all()), "read-only");
      assertRefused(() -> loader.load().updateProperties(Map.of("a", "b"), Set.of()), "read-only");
    }
  }

  @Test
  void rowsThatWereWrittenForAnotherKey() {
    Table table = newTable(folder, KEYLESS, "");
    try (TableWriter writer = table.newWriter().insert(Row.of(1L, "a")).insert(Row.of(1L, "b"))) {
      Judge.load(table).updateSchema().setIdentifierFields("id").commit();
      assertRefused(writer::commit, "primary key changed");
    }
  }
}
