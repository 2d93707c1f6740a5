package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import org.apache.iceberg.Transaction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another engine changes the table's schemas and specs while a writer keeps its own. */
class RunningWriterTest {
  private static final Schema KEYED =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("v", Types.STRING)
          .primaryKey("id")
          .build();

  @TempDir Path folder;

  @Test
  void goesOnAfterExpiryRemovedItsSchema() {
    Table table = ForeignTable.create(folder, KEYED, "").thaw();
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1L, "a")).commit();
      Judge.load(table).updateSchema().renameColumn("v", "w").commit();
      writer.insert(Row.of(2L, "a")).commit();
      expireAndClean(table);
      assertThat(Judge.load(table).schemas()).hasSize(1);

      writer.insert(Row.of(1L, "b")).commit();
    }

    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L, "b"), Row.of(2L, "a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "v", "id"})
  void goesOnAfterExpiryRemovedItsSpec(String partitioning) {
    ForeignTable other = ForeignTable.create(folder, KEYED, partitioning);
    Table table = other.thaw();
    try (TableWriter writer = table.newWriter()) {
      other
          .iceberg()
          .updateSpec()
          .addField(org.apache.iceberg.expressions.Expressions.bucket("id", 4))
          .commit();
      other.append(Row.of(1L, "a"), Row.of(2L, "a"));
      expireAndClean(table);
      assertThat(Judge.load(table).specs()).hasSize(1);

      writer.insert(Row.of(1L, "b")).commit();
      writer.insert(Row.of(1L, "c")).commit();
    }

    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L, "c"), Row.of(2L, "a"));
    assertThat(Judge.load(table).spec()).isEqualTo(other.iceberg().spec());
  }

  @Test
  void refusesRowsForAColumnThatAReplacementGaveAnotherType() {
    Schema numbers = Schema.builder().required("id", Types.LONG).optional("v", Types.INT).build();
    Table table = ForeignTable.create(folder, numbers, "").thaw();
    try (TableWriter writer = table.newWriter().insert(Row.of(1L, 7))) {
      Transaction replacement =
          Judge.tables()
              .buildTable(
                  table.location(),
                  new org.apache.iceberg.Schema(
                      Judge.load(table).schema().findField("id"),
                      org.apache.iceberg.types.Types.NestedField.optional(
                          2, "v", org.apache.iceberg.types.Types.DateType.get())))
              .replaceTransaction();
      replacement.commitTransaction();

      assertThatThrownBy(writer::commit).hasMessageContaining("Column 'v' changed its type");
    }
    assertThat(Judge.rows(table)).isEmpty();
  }

  @Test
  void goesOnAfterAColumnWasWidened() {
    Schema numbers = Schema.builder().required("id", Types.LONG).optional("v", Types.INT).build();
    ForeignTable other = ForeignTable.create(folder, numbers, "v");
    Table table = other.thaw();
    try (TableWriter writer = table.newWriter().insert(Row.of(1L, 7))) {
      other
          .iceberg()
          .updateSchema()
          .updateColumn("v", org.apache.iceberg.types.Types.LongType.get())
          .commit();
      writer.commit();
    }

    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, 7L));
  }

  private static void expireAndClean(Table table) {
    Judge.load(table)
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanExpiredMetadata(true)
        .commit();
  }
}
