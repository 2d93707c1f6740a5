package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Row;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An overwrite removes the rows that its author means, and no others. */
class OverwriteTest {
  private static final Filter TWO_AND_THREE = Filter.greater("id", 1L).and(Filter.less("id", 4L));

  @TempDir Path folder;

  private static List<String> judged(Table table) {
    assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(Judge.rows(table));
    return rows(table).stream().map(row -> row.get(0) + "" + row.get(1)).sorted().toList();
  }

  private static List<Row> rowsOf(String value, long from, long to) {
    return LongStream.rangeClosed(from, to).mapToObj(id -> Row.of(id, value)).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "true,copy-on-write,2",
    "true,merge-on-read,3",
    "false,copy-on-write,3",
    "false,merge-on-read,2"
  })
  void aFilterReplacesExactlyItsRowsUnderAnySpec(boolean keyed, String mode, String version) {
    Table table =
        newTable(
            folder,
            keyed ? KEYED : KEYLESS,
            "",
            "write.delete.mode",
            mode,
            "format-version",
            version);
    insert(table, rowsOf("a", 1, 2));
    table.alter().setPartitioning("truncate(10, id)").commit();
    insert(table, rowsOf("a", 3, 4));

    table.edit().overwriteMatching(TWO_AND_THREE, rowsOf("b", 3, 3));
    assertThat(judged(table)).containsExactly("1a", "3b", "4a");
    table.edit().overwriteMatching(TWO_AND_THREE, List.of());
    assertThat(judged(table)).containsExactly("1a", "4a");
    assertThat(table.snapshots()).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({"parquet,c", "parquet,", "avro,c"})
  void aNewRowThatDoesNotMatchIsNamedAndNothingIsLeftBehind(String format, @Nullable String value) {
    Table table = newTable(folder, KEYED, "", "write.format.default", format);
    insert(table, Row.of(1L, "a"));
    List<Path> before = Warehouse.files(folder);

    assertThatThrownBy(
            () ->
                table
                    .edit()
                    .overwriteMatching(
                        Filter.equal("v", "c").negate(),
                        List.of(Row.of(2L, "b"), Row.of(3L, value), Row.of(4L, "d"))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("db.t0", "(id=3, v=" + value + ")", "does not match");
    assertThat(Warehouse.files(folder)).isEqualTo(before);
  }

  @Test
  void aNewRowTakesItsKeyFromARowOutsideTheFilter() {
    Table table = newTable(folder, KEYED, "v");
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "b"));
    table.edit().overwriteMatching(Filter.equal("v", "b"), rowsOf("b", 1, 1));
    assertThat(judged(table)).containsExactly("1b", "2a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStagedFilterIsPublishedUnlessItsRowsHaveChanged(boolean keyed) {
    Table table = newTable(folder, keyed ? KEYED : KEYLESS, "");
    insert(table, rowsOf("a", 1, 2));
    Filter filter = TWO_AND_THREE.or(Filter.startsWith("v", "x"));
    table.edit().staged("first").overwriteMatching(filter, rowsOf("b", 2, 2));
    table
        .edit()
        .staged("second")
        .overwriteMatching(Filter.less("id", 8L).negate(), rowsOf("c", 8, 8));
    insert(table, Row.of(9L, "a"));

    table.refs().publish("first");
    assertThatThrownBy(() -> table.refs().publish("second"))
        .hasMessageContaining("rows have changed since");
    assertThat(judged(table)).containsExactly("1a", "2b", "9a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"v, bucket(2, id)", "v", ""})
  void aHashNeverDecidesWhichRowsStay(String earlierSpec) {
    Table table = newTable(folder, KEYLESS, earlierSpec);
    insert(table, rowsOf("a", 1, 6));
    insert(table, Row.of(7L, "b"));
    table.alter().setPartitioning("v, bucket(2, id)").commit();

    assertThatThrownBy(() -> table.edit().overwritePartitions(rowsOf("a", 1, 1)))
        .hasMessageContainingAll("only some of the buckets", "overwrite-filter");
    assertThat(rows(table)).hasSize(7);
    // Ids 2 and 3 lie in different buckets.
    table.edit().overwritePartitions(rowsOf("a", 2, 3));
    table.edit().overwritePartitions(rowsOf("c", 8, 8));
    assertThat(judged(table)).containsExactly("2a", "3a", "7b", "8c");
  }

  @Test
  void aStagedOverwriteCoversEveryBucketOfItsPartition() {
    Table table = newTable(folder, KEYLESS, "v, bucket(2, id)");
    table.edit().staged("w").overwritePartitions(rowsOf("a", 2, 2));
    insert(table, Row.of(3L, "a"));
    assertThatThrownBy(() -> table.refs().publish("w"))
        .hasMessageContaining("rows have changed since");
  }

  @Test
  void aDeleteStagedBeforeAnUpgradeIsPublishedAsDeletionVectors() {
    Table table = newTable(folder, KEYLESS, "", "write.delete.mode", "merge-on-read");
    insert(table, rowsOf("a", 1, 4));
    deleteWhere(table, Filter.equal("id", 1L));
    try (TableWriter writer = table.newStagedWriter("w")) {
      rowsOf("b", 5, 6).forEach(writer::insert);
      writer.commit();
    }
    table.edit().staged("w").delete(Filter.in("id", List.of(2L, 5L)));
    table.edit().staged("w").delete(Filter.equal("id", 3L));
    Judge.load(table).updateProperties().set("format-version", "3").commit();
    insert(table, Row.of(7L, "c"));

    table.refs().publish("w");
    assertThat(judged(table)).containsExactly("4a", "6b", "7c");
    assertThat(Compactions.files(table, ContentFile.Content.POSITION_DELETES))
        .hasSize(2)
        .allMatch(ContentFile::isDeletionVector);
  }
}
