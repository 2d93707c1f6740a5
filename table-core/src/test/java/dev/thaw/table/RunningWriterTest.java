package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.WriteCommit;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types.IntegerType;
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

  @ParameterizedTest
  @ValueSource(strings = {"", "v", "id"})
  void keepsWhatOthersStoredInAnAddedColumn(String partitioning) throws IOException {
    ForeignTable other = ForeignTable.create(folder, KEYED, partitioning);
    Table table = other.thaw();
    try (TableWriter writer = table.newWriter()) {
      other.iceberg().updateSchema().addColumn("n", IntegerType.get()).commit();
      // The second row of key 5 is a fault of the other engine, which an upsert repairs.
      other.append(
          Row.of(1L, "a", 10),
          Row.of(2L, "a", 20),
          Row.of(3L, "a", 30),
          Row.of(5L, "a", null),
          Row.of(5L, "x", null));

      writer.insert(Row.of(1L, "b")).delete(Row.of(2L, null)).insert(Row.of(4L, "b"));
      writer.insert(Row.of(5L, "a")).commit();
      writer.insert(Row.of(1L, "c")).insert(Row.of(2L, "c")).commit();
    }

    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(
            Row.of(1L, "c", 10),
            Row.of(2L, "c", null),
            Row.of(3L, "a", 30),
            Row.of(4L, "b", null),
            Row.of(5L, "a", null));
    Set<String> named = new HashSet<>();
    for (org.apache.iceberg.Snapshot snapshot : Judge.load(table).snapshots()) {
      snapshot.addedDataFiles(other.iceberg().io()).forEach(file -> named.add(file.location()));
      snapshot.addedDeleteFiles(other.iceberg().io()).forEach(file -> named.add(file.location()));
    }
    assertThat(parquetFiles()).as("no flush stays beside its copy").hasSameSizeAs(named);
  }

  @Test
  void keepsWhatOthersStoredInAddedNestedFields() {
    Type point = Types.struct(Field.optional("x", Types.INT));
    Schema nested =
        Schema.builder()
            .required("id", Types.LONG)
            .optional("one", point)
            .optional("list", Types.list(point))
            .optional("map", Types.map(Types.STRING, point))
            .primaryKey("id")
            .build();
    ForeignTable other = ForeignTable.create(folder, nested, "");
    Table table = other.thaw();
    try (TableWriter writer = table.newWriter()) {
      UpdateSchema update = other.iceberg().updateSchema();
      Stream.of("one", "list", "map")
          .forEach(name -> update.addColumn(name, "y", IntegerType.get()));
      update.commit();
      other.append(
          Row.of(
              1L,
              Row.of(1, 10),
              List.of(Row.of(1, 11), Row.of(2, 12)),
              Map.of("k", Row.of(1, 13))));

      writer.insert(Row.of(1L, Row.of(7), List.of(Row.of(7), Row.of(1)), Map.of("k", Row.of(7))));
      writer.commit();
    }

    assertThat(Judge.rows(table))
        .containsExactly(
            Row.of(
                1L,
                Row.of(7, 10),
                List.of(Row.of(7, null), Row.of(1, 11)),
                Map.of("k", Row.of(7, 13))));
  }

  @Test
  void keepsAnAddedFieldOfAListElementWhoseMapComesInAnotherOrder() {
    Type tagged = Types.struct(Field.optional("tags", Types.map(Types.STRING, Types.INT)));
    Schema nested =
        Schema.builder()
            .required("id", Types.LONG)
            .optional("list", Types.list(tagged))
            .primaryKey("id")
            .build();
    Table table = ForeignTable.create(folder, nested, "").thaw();
    NavigableMap<String, Integer> tags = new TreeMap<>(Map.of("a", 1, "b", 2));
    try (TableWriter writer = table.newWriter()) {
      table.alter().addColumn("list", Field.optional("y", Types.INT)).commit();
      try (TableWriter newer = table.newWriter()) {
        newer.insert(Row.of(1L, List.of(Row.of(tags, 10), Row.of(Map.of(), 11)))).commit();
      }
      writer.insert(Row.of(1L, List.of(Row.of((Object) null), Row.of(tags.descendingMap()))));
      writer.commit();
    }

    assertThat(Judge.rows(table))
        .containsExactly(Row.of(1L, List.of(Row.of(null, null), Row.of(tags, 10))));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void givesNewRowsTheDefaultOfAnAddedColumn(boolean keyed) {
    Schema schema = keyed ? KEYED : new Schema(0, KEYED.struct(), List.of());
    ForeignTable other = ForeignTable.create(folder, schema, "");
    other.iceberg().updateProperties().set("format-version", "3").commit();
    Table table = other.thaw();
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1L, "a")).commit();
      Judge.load(table).updateSchema().addColumn("n", IntegerType.get(), Literal.of(1)).commit();
      writer.insert(Row.of(2L, "a")).commit();
      Judge.load(table).updateSchema().updateColumnDefault("n", Literal.of(2)).commit();
      writer.insert(Row.of(keyed ? 1L : 4L, "b")).insert(Row.of(3L, "b")).commit();
    }

    assertThat(Judge.rows(table))
        .contains(Row.of(2L, "a", 1), Row.of(3L, "b", 2), Row.of(1L, keyed ? "b" : "a", 1))
        .hasSize(keyed ? 3 : 4);
  }

  @Test
  void givesNewRowsNullOnceTheDefaultOfAnAddedColumnIsRemoved() {
    ForeignTable other = ForeignTable.create(folder, KEYED, "");
    other.iceberg().updateProperties().set("format-version", "3").commit();
    Table table = other.thaw();
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1L, "a")).commit();
      Judge.load(table).updateSchema().addColumn("n", IntegerType.get(), Literal.of(1)).commit();
      Judge.load(table).updateSchema().updateColumnDefault("n", null).commit();
      writer.insert(Row.of(1L, "b")).insert(Row.of(2L, "b")).commit();
    }

    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(Row.of(1L, "b", 1), Row.of(2L, "b", null));
  }

  @Test
  void keepsWhatOthersStoredInAColumnThatWasOfTypeUnknown() {
    ForeignTable other = ForeignTable.create(folder, KEYED, "");
    other.iceberg().updateProperties().set("format-version", "3").commit();
    Table table = other.thaw();
    table.alter().addColumn(Field.optional("n", Types.UNKNOWN)).commit();
    try (TableWriter writer = table.newWriter()) {
      table.alter().widenColumn("n", Types.INT).commit();
      try (TableWriter newer = table.newWriter()) {
        newer.insert(Row.of(1L, "a", 10)).commit();
      }
      writer.insert(Row.of(1L, "b", null)).commit();
    }

    assertThat(Judge.rows(table)).containsExactly(Row.of(1L, "b", 10));
  }

  @Test
  void keepsTheBytesOfStringsThatAreNotUtf8WhenItFillsAnAddedColumn() {
    Schema byText = Schema.builder().required("k", Types.STRING).primaryKey("k").build();
    Table table = ForeignTable.create(folder, byText, "").thaw();
    TableHandle handle = TableAccess.handle(table);
    WritePlan plan = WritePlan.of(handle, handle.refresh(), Map.of());
    table.alter().addColumn(Field.optional("n", Types.INT)).commit();
    try (TableWriter newer = table.newWriter()) {
      newer.insert(Row.of("a", 10)).commit();
    }

    // Flink passes on such strings. As Java strings, these two keys would be one.
    try (ChangeWriter writer = new ChangeWriter(handle.storage(), plan, Workspace.standard())) {
      for (int key : new int[] {'a', 0xFE, 0xFF}) {
        writer.write(
            ChangeKind.INSERT,
            new byte[] {(byte) key},
            (bytes, batch) -> {
              ((BytesVector) batch.column(0)).append(bytes);
              batch.endRow();
            });
      }
      CommitLoop.commit(
          handle,
          new WriteCommit(new CommitContext(handle), CommitTarget.MAIN, writer.flush(), Map.of()));
    }

    assertThat(Judge.rows(table)).hasSize(3).contains(Row.of("a", 10));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "v", "id"})
  void agreesWithAModelWhileANewerWriterSetsAnAddedColumn(String partitioning) {
    Table table = ForeignTable.create(folder, KEYED, partitioning).thaw();
    Random random = new Random(partitioning.hashCode());
    Map<Long, Row> model = new HashMap<>();
    try (TableWriter older = table.newWriter()) {
      table.alter().addColumn(Field.optional("n", Types.INT)).commit();
      for (int commit = 0; commit < 20; commit++) {
        try (TableWriter newer = table.newWriter()) {
          boolean knowsColumn = commit > 2 && random.nextInt(3) == 0;
          TableWriter writer = knowsColumn ? newer : older;
          for (long id : random.longs(4, 0, 6).distinct().toArray()) {
            String v = "v" + random.nextInt(2);
            Row old = model.remove(id);
            Object n = knowsColumn ? (Object) commit : old == null ? null : old.get(2);
            Row given = knowsColumn ? Row.of(id, v, n) : Row.of(id, v);
            if (random.nextInt(4) == 0) {
              writer.delete(given);
            } else {
              writer.insert(given);
              model.put(id, Row.of(id, v, n));
            }
          }
          writer.commit();
        }
        assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(model.values());
      }
    }
  }

  @Test
  void readsNoRowsWhileOnlyItWritesAfterAColumnWasAdded() throws IOException {
    Table table = ForeignTable.create(folder, KEYED, "").thaw();
    try (TableWriter writer = table.newWriter()) {
      writer.insert(Row.of(1L, "a")).commit();
      Judge.load(table).updateSchema().addColumn("n", IntegerType.get()).commit();
      writer.insert(Row.of(1L, "b")).commit();
      expireAndClean(table);
      for (Path file : parquetFiles()) {
        Files.write(file, new byte[0]);
      }

      assertThat(writer.insert(Row.of(1L, "c")).commit()).isPresent();
    }
  }

  private List<Path> parquetFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).toList();
    }
  }

  private static void expireAndClean(Table table) {
    Judge.load(table)
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanExpiredMetadata(true)
        .commit();
  }
}
