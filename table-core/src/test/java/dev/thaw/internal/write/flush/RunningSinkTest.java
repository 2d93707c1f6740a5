package dev.thaw.internal.write.flush;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A sink that looks its keys up, while its table changes around it. */
class RunningSinkTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.INT)
          .optional("name", Types.STRING)
          .optional("n", Types.INT)
          .primaryKey("id")
          .build();
  private static final Map<String, String> SUM =
      Map.of("merge-engine", "aggregation", "fields.n.aggregate-function", "sum");
  private static final Map<String, String> PARTIAL = Map.of("merge-engine", "partial-update");

  @TempDir Path folder;
  @TempDir Path disk;

  private final WatchedStorage storage = new WatchedStorage();
  private Table table;
  private TestSink sink;

  private void start(Schema schema, Map<String, String> properties) {
    table = Warehouse.newTable(folder, schema, "", "write.upsert.deletes", "position");
    table.updateProperties(properties, Set.of());
    sink = new TestSink(Warehouse.reopen(table, storage), 1, new Workspace(1 << 20, disk));
  }

  @AfterEach
  void stop() {
    sink.close();
  }

  private static Change upsert(Object... values) {
    return new Change(ChangeKind.INSERT, Row.of(values));
  }

  private static Change delete(Object... values) {
    return new Change(ChangeKind.DELETE, Row.of(values));
  }

  private void compact() {
    Map<String, String> all = Map.of("rewrite-all", "true");
    Compactions.rewrite(table, Filter.all(), null, all, new Workspace(1 << 20, disk), false)
        .commit();
  }

  private void assertRows(Row... rows) {
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(rows);
    assertThat(Compactions.files(table, ContentFile.Content.EQUALITY_DELETES)).isEmpty();
  }

  @Test
  void aCommitOpensNoFileWhileItsWritersPositionsHold() {
    start(SCHEMA, Map.of());
    sink.write(upsert(1, "a", 1), upsert(2, "a", 1), upsert(3, "a", 1));
    sink.flush(upsert(1, "b", 2));
    sink.flush(upsert(1, "c", 3), delete(2, null, null));
    storage.takeOpenedRowFiles();

    sink.commit();
    sink.commit();

    assertThat(storage.takeOpenedRowFiles()).isEmpty();
    assertRows(Row.of(1, "c", 3), Row.of(3, "a", 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keepsTheValuesOfAnAddedColumn(boolean sums) {
    start(SCHEMA, sums ? SUM : Map.of());
    sink.write(upsert(1, "a", 1));
    sink.flush(upsert(1, "b", 2));
    table.alter().addColumn(Field.optional("note", Types.STRING)).commit();
    table.edit().update(Filter.all(), row -> Row.of(1, "a", 1, "kept"));
    sink.commit();
    sink.write(upsert(1, "c", 4), upsert(2, "d", 1));
    assertRows(Row.of(1, "c", sums ? 7 : 4, "kept"), Row.of(2, "d", 1, null));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void followsRenamedAndDroppedColumnsAndNewPartitions(boolean sums) {
    start(SCHEMA, sums ? SUM : Map.of());
    sink.write(upsert(1, "a", 1), upsert(2, "a", 1));
    sink.flush(upsert(1, "b", 2));
    table.alter().renameColumn("n", "total").renameColumn("id", "k").dropColumn("name").commit();
    table.alter().setPartitioning("bucket(2, k)").commit();
    compact();
    sink.flush(upsert(1, "c", 4), upsert(2, "c", 4));
    sink.commit();
    sink.commit();
    assertRows(Row.of(1, sums ? 7 : 4), Row.of(2, sums ? 5 : 4));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void followsWidenedColumns(boolean sums) {
    start(SCHEMA, sums ? SUM : Map.of());
    sink.write(upsert(1, "a", 1));
    sink.flush(upsert(1, "b", 2));
    table.alter().widenColumn("id", Types.LONG).widenColumn("n", Types.LONG).commit();
    Warehouse.insert(table, Row.of(1L, "wide", 1L << 40), Row.of(1L << 40, "wide", 0L));
    sink.commit();
    sink.write(upsert(1, "c", 4));
    assertRows(Row.of(1L, "c", sums ? (1L << 40) + 7 : 4L), Row.of(1L << 40, "wide", 0L));
  }

  @Test
  void takesInOtherEnginesDeletesAcrossAnUpgradeToVersion3() {
    start(SCHEMA, Map.of("write.format.default", "avro"));
    ForeignTable foreign = ForeignTable.of(table);
    foreign.append(Row.of(1, "a", 1), Row.of(2, "a", 1), Row.of(3, "a", 1));
    foreign.append(Row.of(4, "a", 1), Row.of(2, "repeated", 1), Row.of(5, "a", 1));
    foreign.addDeletes(
        List.of(
            foreign.positionDeletes(
                foreign.tasks().stream()
                    .collect(Collectors.toMap(task -> task.file(), task -> List.of(0L))))));
    sink.write(upsert(2, "b", 2));
    sink.flush(upsert(3, "c", 3));
    foreign.iceberg().refresh();
    foreign.addDeletes(
        foreign.equalityDeletes(
            foreign.iceberg().spec(), List.of("id"), false, List.of(Row.of(5, "a", 1))));
    table.alter().setProperty("format-version", "3").commit();
    sink.commit();
    assertRows(Row.of(2, "b", 2), Row.of(3, "c", 3));
  }

  @Test
  void aRequiredColumnMayComeFromAFlushThatIsNotCommittedYet() {
    start(SCHEMA, PARTIAL);
    table.alter().makeRequired("name").commit();
    sink.restart(1);
    sink.flush(upsert(1, "a", null));
    sink.flush(upsert(1, null, 2));
    sink.commit();
    sink.commit();
    assertRows(Row.of(1, "a", 2));

    assertThatThrownBy(() -> sink.flush(upsert(2, null, 2)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'name' is NOT NULL");
  }

  @Test
  void mergesIntoARowWithoutAValueThatIsNoLongerRequired() {
    start(SCHEMA, PARTIAL);
    table.alter().makeRequired("name").commit();
    sink.restart(1);
    table.alter().makeOptional("name").commit();
    Warehouse.insert(table, Row.of(1, null, 1));
    sink.write(upsert(1, null, 2));
    assertRows(Row.of(1, null, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ignore-delete", "partial-update.remove-record-on-delete"})
  void aDeleteThatOnlyTheCommitRefusesPassesOnceTheTableSaysWhatItMeans(String property) {
    start(SCHEMA, PARTIAL);
    sink.flush(upsert(2, "b", 2), delete(1, null, null));
    Warehouse.insert(table, Row.of(1, "a", 1));
    assertThatThrownBy(sink::commit)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(property);

    table.alter().setProperty(property, "true").commit();
    sink.restart(1);
    sink.commit();
    assertThat(Judge.rows(table))
        .contains(Row.of(2, "b", 2))
        .hasSize(property.equals("ignore-delete") ? 2 : 1);
  }

  @Test
  void aRetractionThatOnlyTheCommitRefusesPassesOnceTheColumnIgnoresIt() {
    start(SCHEMA, Map.of("merge-engine", "aggregation", "fields.n.aggregate-function", "max"));
    sink.write(upsert(1, null, 1));
    // The writer now leaves the merging to the commit.
    table.alter().widenColumn("n", Types.LONG).commit();
    sink.flush(upsert(2, "b", 2), delete(1, null, 1));
    assertThatThrownBy(sink::commit).hasMessageContaining("fields.n.ignore-retract");

    table.alter().setProperty("fields.n.ignore-retract", "true").commit();
    sink.commit();
    assertRows(Row.of(1, null, 1L), Row.of(2, "b", 2L));
  }

  @Test
  void aWriterThatDoesNotMergeStillRefusesASequenceOfNaN() {
    start(
        Schema.builder()
            .required("id", Types.INT)
            .optional("s", Types.FLOAT)
            .primaryKey("id")
            .build(),
        Map.of("sequence.field", "s"));
    table.alter().widenColumn("s", Types.DOUBLE).commit();
    assertThatThrownBy(() -> sink.flush(upsert(1, Float.NaN))).hasMessageContaining("is NaN");
  }

  static Stream<Arguments> keys() {
    return Stream.of(
        Arguments.of(Types.BOOLEAN, false, true),
        Arguments.of(Types.STRING, "", "é".repeat(40)),
        Arguments.of(Types.decimal(9, 2), new BigDecimal("-1.50"), new BigDecimal("1.50")),
        Arguments.of(Types.decimal(30, 2), new BigDecimal("-1.50"), new BigDecimal("1.50")),
        Arguments.of(Types.UUID, new UUID(1, 1), new UUID(-1, -1)),
        Arguments.of(
            Types.fixed(2),
            ByteBuffer.wrap(new byte[] {0, 0}),
            ByteBuffer.wrap(new byte[] {-1, 0})),
        Arguments.of(Types.DATE, LocalDate.of(1960, 1, 1), LocalDate.of(2020, 1, 1)),
        Arguments.of(
            Types.TIMESTAMP,
            LocalDateTime.of(1960, 1, 1, 0, 0),
            LocalDateTime.of(2020, 1, 1, 0, 0)));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void findsACompositeKeyWithAFieldOfAnyType(Type type, Object low, Object high) {
    start(
        Schema.builder()
            .optional("version", Types.INT)
            .required("a", type)
            .required("b", Types.INT)
            .primaryKey("b", "a")
            .build(),
        Map.of("sequence.field", "version"));
    sink.write(upsert(1, low, 1), upsert(1, high, 1), upsert(1, low, 2));
    sink.write(upsert(2, low, 1), delete(2, high, 1));
    sink.flush(upsert(1, high, 1), upsert(3, low, 2));
    // The commit must now search for the keys.
    compact();
    sink.commit();
    assertRows(Row.of(2, low, 1), Row.of(3, low, 2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void findsAKeyInsideAStruct(boolean ordered) {
    start(
        Schema.builder()
            .optional("version", Types.INT)
            .required(
                "s",
                Types.struct(Field.required("name", Types.STRING), Field.required("id", Types.INT)))
            .primaryKey("s.id")
            .build(),
        ordered ? Map.of("sequence.field", "version") : Map.of());
    sink.write(upsert(1, Row.of("a", 1)), upsert(1, Row.of("a", 2)));
    sink.write(upsert(2, Row.of("b", 1)), delete(2, Row.of("b", 2)));
    sink.write(
        upsert(ordered ? 1 : 3, Row.of("c", 2)),
        delete(3, Row.of("c", 2)),
        upsert(3, Row.of("c", 3)));
    assertRows(Row.of(2, Row.of("b", 1)), Row.of(3, Row.of("c", 3)));
  }
}
