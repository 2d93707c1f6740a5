package dev.thaw.internal.write.merge;

import static dev.thaw.internal.write.merge.OneKey.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeRulesTest {
  private static final String GROUP =
      "merge-engine=partial-update; fields.s.sequence-group=a, b; fields.a.aggregate-function=sum";
  private static final List<Integer> IDS = List.of(1, 2, 3, 4, 5);
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.INT)
          .optional("s", Types.INT)
          .optional("a", Types.INT)
          .optional("b", Types.STRING)
          .optional("r", Types.struct(Field.optional("x", Types.INT)))
          .primaryKey("id")
          .build();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          merge-engine=newest | 'deduplicate' or
          sequence.field=nope | 'nope', which is not a top-level column
          sequence.field=r.x | not a top-level column
          sequence.field=r | cannot order by column 'r'
          sequence.field=id | of the primary key
          sequence.field=s,s | Name each column once
          sequence.field=s; sequence.field.sort-order=descending | not a merge property
          sequence.field=s; merge-engine=first-row | arrives first
          sequence.field=s; merge-engine=partial-update | 'fields.s.sequence-group'
          sequence.field=s; merge-engine=aggregation | cannot put a late change in its place
          fields.s.sequence-group=a | Set that to 'partial-update'
          fields.a.aggregate-function=sum | Set that to 'aggregation'
          partial-update.remove-record-on-delete=true | Set that to 'partial-update'
          merge-engine=aggregation; fields.a.aggregate-function=avg | 'sum' or
          merge-engine=aggregation; fields.a.aggregate-funtion=sum | not a merge property
          merge-engine=aggregation; fields.b.aggregate-function=sum | does not take column 'b'
          merge-engine=aggregation; fields.id.aggregate-function=sum | primary key
          merge-engine=aggregation; fields.b.list-agg-delimiter=- | 'listagg'
          merge-engine=partial-update; fields.a.aggregate-function=sum | needs its column in a sequence group
          $; fields.b.aggregate-function=listagg | cannot put a late change in its place
          $; fields.b.sequence-group=r | Name each column once
          $; partial-update.remove-record-on-delete=true | remove-record-on-sequence-group
          $; partial-update.remove-record-on-sequence-group=a | orders no group
          """)
  void rulesWithoutAnExactMeaningAreRefused(String given, String message) {
    assertThatThrownBy(() -> create(given.replace("$", GROUP)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aTableThatReplacesRowsHasNoRules() {
    TableProperties plain = properties("merge-engine=Deduplicate; fields.own=1; sequence.own=2");
    MergeRules.check(SCHEMA, plain);
    assertThat(MergeRules.of(SCHEMA, plain)).isNull();
    assertThat(MergeRules.describe(SCHEMA, plain, IDS)).isEmpty();
  }

  @Test
  void theDescriptionIsAStoredFormat() {
    assertThat(MergeRules.describe(SCHEMA, properties(GROUP), IDS))
        .isEqualTo(
            "partial-update; 2 in sequence [2]; 3 sum by [2]; 4 last_value by [2]; 5"
                + " last_non_null_value");
    assertThat(
            MergeRules.describe(SCHEMA, properties("sequence.field=b,s; ignore-delete=true"), IDS))
        .isEqualTo("deduplicate; ignore-delete; sequence [4, 2]");
  }

  @Test
  void rulesFollowRenamedWidenedAddedAndDroppedColumns() {
    Table table = create(GROUP + "; partial-update.remove-record-on-sequence-group=s");
    String described = describe(table);
    table
        .alter()
        .renameColumn("s", "at")
        .renameColumn("a", "s")
        .widenColumn("s", Types.LONG)
        .addColumn(Field.optional("n", Types.INT))
        .commit();
    assertThat(table.properties())
        .containsEntry("fields.at.sequence-group", "s,b")
        .containsEntry("fields.s.aggregate-function", "sum")
        .containsEntry("partial-update.remove-record-on-sequence-group", "at")
        .doesNotContainKeys("fields.s.sequence-group", "fields.a.aggregate-function");
    table.alter().setProperty("fields.at.sequence-group", "s,b,n").commit();
    assertThat(describe(table)).isEqualTo(described);
    assertThat(
            MergeRules.of(SCHEMA, table.schema(), new TableProperties(table.properties()))
                .needsOldRows())
        .isTrue();

    assertThatThrownBy(() -> table.alter().dropColumn("at").commit())
        .hasMessageContaining("orders changes by it");
    table.alter().dropColumn("s").commit();
    assertThat(table.properties())
        .containsEntry("fields.at.sequence-group", "b,n")
        .doesNotContainKey("fields.s.aggregate-function");
    assertThat(stillHold(described, table)).isTrue();
    table.alter().setProperty("fields.b.aggregate-function", "max").commit();
    assertThat(stillHold(described, table)).isFalse();
  }

  @Test
  void anOpenWriterMergesThroughChangesOfColumnsButNotOfRules() {
    Table table =
        create(
            "merge-engine=aggregation; fields.a.aggregate-function=sum;"
                + " fields.s.aggregate-function=max");
    try (TableWriter old = table.newWriter()) {
      old.insert(Row.of(1, 1, 1, "old", null));
      table
          .alter()
          .renameColumn("a", "total")
          .dropColumn("s")
          .addColumn(Field.optional("n", Types.INT))
          .setProperty("fields.n.aggregate-function", "last_value")
          .commit();
      insert(table, Row.of(1, 2, null, null, 7));
      old.commit();
      assertThat(Judge.rows(table)).containsExactly(Row.of(1, 3, "old", null, 7));

      old.insert(Row.of(1, 1, 1, null, null));
      table.alter().setProperty("fields.total.aggregate-function", "min").commit();
      assertThatThrownBy(old::commit).hasMessageContaining("properties changed");
    }
  }

  @Test
  void rememberedDeletesOutliveARenameAndCountForNothingUnderAnotherSequence() {
    Table table = create("sequence.field=s");
    try (TableWriter writer = table.newWriter()) {
      writer.delete(Row.of(1, 5, 9, null, null)).commit();
    }
    table.alter().renameColumn("s", "at").widenColumn("at", Types.LONG).commit();
    insert(table, Row.of(1, 4L, 1, "late", null));
    assertThat(Judge.rows(table)).isEmpty();
    table.alter().setProperty("sequence.field", "a").commit();
    table.alter().dropColumn("at").commit();
    insert(table, Row.of(1, 1, "new", null));
    assertThat(Judge.rows(table)).containsExactly(Row.of(1, 1, "new", null));
  }

  @Test
  void anAlterationMustLeaveValidRules() {
    Table table = create(GROUP);
    assertThatThrownBy(() -> table.alter().removeProperty("merge-engine").commit())
        .hasMessageContaining("has no effect");
    assertThatThrownBy(() -> table.alter().setPrimaryKey().commit())
        .hasMessageContaining("no primary key");
  }

  @Test
  void aWriteMustHaveTheSequenceOfItsColumns() {
    MergeRules rules = OneKey.rules(SCHEMA, GROUP);
    assertThat(rules.writing(List.of("id", "r")).needsOldRows()).isFalse();
    assertThat(rules.writing(List.of("id", "s", "a")).ignoresArrival()).isTrue();
    assertThat(rules.ignoresArrival()).isFalse();
    assertThatThrownBy(() -> rules.writing(List.of("id", "b")))
        .hasMessageContaining("Column 's' is left out");
  }

  private Table create(String given) {
    Catalog catalog = Catalog.open(folder);
    if (!catalog.databaseExists("default")) {
      catalog.createDatabase("default", Map.of());
    }
    return catalog.createTable(
        TableName.parse("t"), SCHEMA, PartitionSpec.parse(SCHEMA, ""), properties(given).values());
  }

  private static void insert(Table table, Row row) {
    try (TableWriter writer = table.newWriter()) {
      writer.insert(row).commit();
    }
  }

  private static String describe(Table table) {
    return MergeRules.describe(table.schema(), new TableProperties(table.properties()), IDS);
  }

  private static boolean stillHold(String described, Table table) {
    return MergeRules.stillHold(
        described, table.schema(), new TableProperties(table.properties()), IDS);
  }
}
