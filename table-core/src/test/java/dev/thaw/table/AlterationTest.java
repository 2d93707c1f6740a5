package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.ThawException;
import dev.thaw.filter.Filter;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlterationTest {
  private static final Schema WIDE =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("region", Types.STRING)
          .optional("price", Types.decimal(9, 2))
          .optional("s", Types.struct(Field.optional("a", Types.DOUBLE)))
          .optional("m", Types.map(Types.INT, Types.INT))
          .primaryKey("id")
          .build();

  @TempDir Path folder;

  private static void assertRefused(
      Table table, UnaryOperator<Alteration> change, String... words) {
    Path before = Edits.metadataFile(table);
    assertThatThrownBy(() -> change.apply(table.alter().setProperty("app.step", "1")).commit())
        .isInstanceOf(ThawException.class)
        .hasMessageContaining(table.name())
        .hasMessageContainingAll(words);
    assertThat(Edits.metadataFile(table)).isEqualTo(before);
  }

  @Test
  void whatWouldLoseValuesIsRefusedByName() {
    Table table = newTable(folder, WIDE, "region");
    insert(table, Row.of(1L, "eu", null, null, null));
    assertRefused(table, a -> a.widenColumn("id", Types.INT), "'id'", "from long to int");
    assertRefused(table, a -> a.widenColumn("s.a", Types.FLOAT), "'s.a'", "from double to float");
    assertRefused(table, a -> a.widenColumn("price", Types.decimal(12, 3)), "'price'");
    assertRefused(table, a -> a.widenColumn("m.key", Types.LONG), "'m.key'", "map's key");
    assertRefused(table, a -> a.makeRequired("region"), "'region'", "may hold nulls");
    assertRefused(table, a -> a.addColumn(Field.required("n", Types.INT)), "'n'", "NOT NULL");
    assertRefused(
        table, a -> a.addColumn(Field.optional("n", Types.TIMESTAMP_NS)), "format version 3");
    assertRefused(table, a -> a.addColumn(Field.optional("s.a", Types.INT)), "'s.a' exists");
    assertRefused(table, a -> a.addColumn("price", Field.optional("n", Types.INT)), "Only structs");
    assertRefused(table, a -> a.renameColumn("price", "id"), "'id' exists");
    assertRefused(table, a -> a.renameColumn("s.b", "c"), "no column 's.b'", "are: a.");
    assertRefused(table, a -> a.dropColumn("s.a"), "'s.a'", "at least one");
    assertRefused(table, a -> a.dropColumn("m.value"), "'m.value'");
    assertRefused(table, a -> a.dropColumn("id"), "'id'", "primary key");
    assertRefused(table, a -> a.makeOptional("id"), "'id'", "primary key");
    assertRefused(table, a -> a.dropColumn("region"), "'region'", "partition field");
    assertRefused(table, a -> a.moveAfter("s.a", "id"), "'s.a'", "same struct");
    assertRefused(table, a -> a.addPartitionField("region"), "already");
    assertRefused(table, a -> a.dropPartitionField("nope"), "'nope'", "partitioned by region");
    assertRefused(table, a -> a.addPartitionField("bucket(2, id)", "price"), "'price'");
  }

  @Test
  void noColumnTakesThePartitionFieldsNameOfAnother() {
    Table table = newTable(folder, KEYED, "v, bucket(2, id)");
    table.alter().renameColumn("v", "w").setPartitioning("").commit();
    assertRefused(
        table, a -> a.addColumn(Field.optional("v", Types.INT)), "'v'", "partition field");
    assertRefused(table, a -> a.renameColumn("w", "id_bucket"), "'id_bucket'");
  }

  @Test
  void aFormerPartitionColumnIsDroppedAndItsNameUsedAgain() {
    Table table = newTable(folder, KEYED, "v");
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"));
    table.alter().setPartitioning("").dropColumn("v").commit();
    table.alter().addColumn(Field.optional("v", Types.INT)).addPartitionField("v").commit();
    insert(table, Row.of(2L, 7));
    assertThat(rows(table))
        .containsExactlyInAnyOrder(Row.of(1L, null), Row.of(2L, 7))
        .hasSameElementsAs(Judge.rows(table));
  }

  @Test
  void aKeyIsFreeUntilThereAreRowsAndThenOnlyGrows() {
    Table table = newTable(folder, KEYLESS, "");
    table.alter().makeRequired("v").setPrimaryKey("v").commit();
    insert(table, Row.of(1L, "a"), Row.of(1L, "b"));
    assertRefused(table, a -> a.setPrimaryKey("id"), "[id]", "may repeat");
    assertRefused(table, a -> a.setPrimaryKey().setPrimaryKey("id"), "may repeat");
    table.alter().setPrimaryKey("id", "v").commit();
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(Row.of(1L, "a"), Row.of(1L, "b"), Row.of(2L, "a"));
    assertRefused(
        table, a -> a.setPrimaryKey().dropColumn("v"), "'v'", "equality deletes on branch 'main'");
  }

  @Test
  void theSortOrdersColumnStays() {
    Table table = newTable(folder, KEYED, "");
    Judge.load(table).replaceSortOrder().asc("v").commit();
    assertRefused(table, a -> a.dropColumn("v"), "'v'", "sort order");
    table.alter().renameColumn("v", "w").commit();
    assertThat(Judge.load(table).sortOrder().fields().get(0).sourceId()).isEqualTo(2);
  }

  @Test
  void aRequiredColumnWithADefaultIsAddedWithTheUpgrade() {
    Table table = newTable(folder, KEYED, "");
    insert(table, Row.of(1L, "a"));
    Field column = Field.required("f", Types.FLOAT).withDefault("0.1");
    assertRefused(table, a -> a.addColumn(column), "format version 3");
    table.alter().setProperty("format-version", "3").addColumn(column).commit();
    table.alter().widenColumn("f", Types.DOUBLE).commit();
    assertThat(rows(table))
        .containsExactly(Row.of(1L, "a", (double) 0.1f))
        .isEqualTo(Judge.rows(table));
  }

  @Test
  void propertiesFollowTheirColumns() {
    String metrics = "write.metadata.metrics.column.";
    Set<String> defaults = newTable(folder.resolve("plain"), WIDE, "").properties().keySet();
    Table table =
        newTable(
            folder,
            WIDE,
            "",
            metrics + "s.a",
            "none",
            metrics + "price",
            "full",
            "write.parquet.bloom-filter-enabled.column.region",
            "true",
            "schema.name-mapping.default",
            "[{\"field-id\":2,\"names\":[\"region\"]}]");
    table
        .alter()
        .renameColumn("s", "t")
        .dropColumn("price")
        .renameColumn("region", "area")
        .addColumn(Field.optional("region", Types.INT))
        .commit();
    assertThat(table.properties().keySet())
        .filteredOn(key -> !defaults.contains(key))
        .containsExactlyInAnyOrder(
            metrics + "t.a",
            "write.parquet.bloom-filter-enabled.column.area",
            "schema.name-mapping.default");
    var mapping =
        org.apache.iceberg.mapping.NameMappingParser.fromJson(
            table.properties().get("schema.name-mapping.default"));
    assertThat(mapping.find("area").id()).isEqualTo(2);
    assertThat(mapping.find("region").id()).as("in files without ids").isEqualTo(2);
    assertThat(mapping.find("t", "a").id()).isEqualTo(table.schema().field("t.a").id());
  }

  @Test
  void layoutsArePrunedTogetherAndKeysStayUnique() {
    Table table = newTable(folder, KEYED, "bucket(4, id)");
    PartitionSpec first = table.partitionSpec();
    insert(table, Row.of(1L, "a"), Row.of(2L, "a"), Row.of(3L, "c"));
    table.alter().setPartitioning("v").commit();
    insert(table, Row.of(1L, "b"), Row.of(4L, "a"));
    table.alter().setPartitioning("bucket(id, 4)").commit();
    assertThat(table.partitionSpec()).isEqualTo(first);
    insert(table, Row.of(4L, "d"));

    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(
            Row.of(1L, "b"), Row.of(2L, "a"), Row.of(3L, "c"), Row.of(4L, "d"));
    WatchedStorage storage = new WatchedStorage();
    assertThat(reopen(table, storage).newScan().filter(Filter.equal("v", "b")).rows())
        .containsExactly(Row.of(1L, "b"));
    assertThat(storage.takeOpenedRowFiles())
        .filteredOn(file -> !file.contains("delete"))
        .hasSize(1);
  }

  @Test
  void aFormerVersion1TableLosesItsVoidFields() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "v", "format-version", "1");
    foreign.append(Row.of(1L, "a"));
    foreign.iceberg().updateSpec().removeField("v").commit();
    Table table = foreign.thaw();
    assertRefused(table, a -> a.addPartitionField("v"), "Format version 1");
    table.alter().setProperty("format-version", "2").addPartitionField("v").commit();
    insert(table, Row.of(2L, "b"));
    assertThat(table.partitionSpec().fields()).extracting(PartitionField::id).containsExactly(1000);
    assertThat(Judge.rows(table)).hasSize(2);
  }

  @Test
  void anAlterationThatLosesARaceIsMadeAfterTheWinner() {
    Table table = newTable(folder, KEYED, "");
    racing(table, () -> table.alter().addColumn(Field.optional("a", Types.INT)).commit(), false)
        .alter()
        .addColumn(Field.optional("b", Types.INT))
        .commit();
    assertThat(table.schema().columns())
        .extracting(field -> field.id() + field.name())
        .containsExactly("1id", "2v", "3a", "4b");

    Table late = racing(table, () -> insert(table, Row.of(1L, null, null, null)), false);
    assertThatThrownBy(() -> late.alter().makeRequired("v").commit())
        .hasMessageContaining("may hold nulls");
  }

  @Test
  void anAlterationWhoseReplyIsLostIsMadeOnce() {
    Table table = newTable(folder, KEYED, "");
    racing(table, () -> {}, true)
        .alter()
        .renameColumn("id", "x")
        .renameColumn("v", "id")
        .renameColumn("x", "v")
        .commit();
    assertThat(table.schema().struct().names()).containsExactly("v", "id");
  }

  @Test
  void anAlterationThatChangesNothingCommitsNothing() {
    Table table = newTable(folder, KEYED, "bucket(4, id)");
    Path before = Edits.metadataFile(table);
    table
        .alter()
        .moveFirst("id")
        .widenColumn("id", Types.LONG)
        .setPartitioning("bucket(id, 4)")
        .commit();
    assertThat(Edits.metadataFile(table)).isEqualTo(before);
  }

  private static Table racing(Table table, Runnable beforeFirstSwap, boolean loseReply) {
    AtomicBoolean first = new AtomicBoolean(true);
    return reopen(
        table,
        new WatchedStorage() {
          @Override
          public boolean createIfAbsent(String location, byte[] content) {
            if (!first.getAndSet(false)) {
              return super.createIfAbsent(location, content);
            }
            beforeFirstSwap.run();
            boolean created = super.createIfAbsent(location, content);
            if (loseReply) {
              throw new CommitUnknownException("The reply was lost.", new IOException());
            }
            return created;
          }
        });
  }
}
