package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.changes;
import static dev.thaw.testing.Warehouse.delete;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.files;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static dev.thaw.testing.Warehouse.reopen;
import static dev.thaw.testing.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Replay;
import dev.thaw.testing.WatchedStorage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * UPDATE, DELETE, MERGE and overwrites through the Java API, with Iceberg's library as the reader.
 */
class EditTest {
  private static final Schema REGIONS =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("region", Types.STRING)
          .primaryKey("id")
          .build();

  @TempDir Path folder;

  static Stream<Arguments> tables() {
    return Stream.of(true, false)
        .flatMap(
            keyed ->
                Stream.of("copy-on-write", "merge-on-read")
                    .flatMap(
                        mode ->
                            Stream.of("2", "3")
                                .map(version -> Arguments.of(keyed, mode, version))));
  }

  private Table table(boolean keyed, String mode, String version) {
    return newTable(
        folder,
        keyed ? KEYED : KEYLESS,
        "",
        "format-version",
        version,
        "write.update.mode",
        mode,
        "write.delete.mode",
        mode,
        "write.merge.mode",
        mode);
  }

  private static void assertRows(Table table, Row... expected) {
    assertThat(rows(table)).containsExactlyInAnyOrder(expected);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(expected);
  }

  private static Set<String> dataFiles(Table table) {
    return Judge.tasks(Judge.load(table).newScan()).stream()
        .map(task -> task.file().location())
        .collect(Collectors.toSet());
  }

  private static UnaryOperator<Row> setting(String value) {
    return row -> Row.of(row.get(0), value);
  }

  @ParameterizedTest
  @MethodSource("tables")
  void anUpdateTouchesOnlyFilesThatHoldAMatch(boolean keyed, String mode, String version) {
    Table table = table(keyed, mode, version);
    insert(table, Row.of(1L, "a"), Row.of(9L, "z"));
    Set<String> unmatched = dataFiles(table);
    long before = insert(table, Row.of(2L, "b"), Row.of(3L, "c"), Row.of(4L, null));
    Set<String> all = dataFiles(table);

    Snapshot update = table.edit().update(Filter.equal("v", "b"), setting("x")).orElseThrow();

    assertRows(
        table,
        Row.of(1L, "a"),
        Row.of(9L, "z"),
        Row.of(2L, "x"),
        Row.of(3L, "c"),
        Row.of(4L, null));
    boolean copies = mode.equals("copy-on-write");
    assertThat(dataFiles(table))
        .filteredOn(all::contains)
        .containsExactlyInAnyOrderElementsOf(copies ? unmatched : all);
    assertThat(update.summary().containsKey("added-position-deletes")).isEqualTo(!copies);
    assertThat(changes(table, before, update.id()))
        .containsExactly(keyed ? "-U[2, b]" : "-D[2, b]", keyed ? "+U[2, x]" : "+I[2, x]");
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aDeleteKeepsRowsWhoseConditionIsUnknown(boolean keyed, String mode, String version) {
    Table table = table(keyed, mode, version);
    insert(table, Row.of(1L, "a"), Row.of(2L, null));
    insert(table, Row.of(3L, "b"), Row.of(4L, null));
    table.edit().delete(Filter.equal("v", "b").negate());
    assertRows(table, Row.of(2L, null), Row.of(3L, "b"), Row.of(4L, null));
    assertThat(table.edit().delete(Filter.equal("v", "a"))).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aDeleteOfWholeFilesChangesOnlyMetadata(boolean keyed, String mode, String version) {
    Table table = table(keyed, mode, version);
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"));
    insert(table, Row.of(3L, "a"), Row.of(4L, "b"), Row.of(5L, "c"));
    insert(table, Row.of(6L, "a"));
    WatchedStorage storage = new WatchedStorage();
    Snapshot proved = reopen(table, storage).edit().delete(Filter.less("id", 3L)).orElseThrow();
    assertThat(storage.takeOpenedRowFiles()).isEmpty();

    deleteWhere(table, Filter.equal("id", 4L));
    Snapshot rest = table.edit().delete(Filter.in("id", List.of(3L, 5L))).orElseThrow();

    for (Snapshot delete : List.of(proved, rest)) {
      assertThat(delete.operation()).isEqualTo("delete");
      assertThat(delete.summary())
          .containsEntry("deleted-data-files", "1")
          .doesNotContainKeys("added-data-files", "added-delete-files");
    }
    assertThat(rest.summary()).containsEntry("total-position-deletes", "0");
    assertRows(table, Row.of(6L, "a"));
    assertThat(table.edit().truncate().orElseThrow().summary())
        .containsEntry("total-data-files", "0")
        .containsEntry("total-delete-files", "0");
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aMergeUpdatesDeletesAndInsertsInOneCommit(boolean keyed, String mode, String version) {
    Table table = table(keyed, mode, version);
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "c"));
    table
        .edit()
        .merge(
            List.of(Row.of(1L, "x"), Row.of(2L, null), Row.of(4L, "d"), Row.of(5L, null)),
            List.of("id"),
            (target, source) -> Optional.of(source).filter(row -> row.get(1) != null),
            source -> Optional.of(source).filter(row -> row.get(1) != null));
    assertRows(table, Row.of(1L, "x"), Row.of(3L, "c"), Row.of(4L, "d"));
    assertThat(table.snapshots()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void keysMayTradePlacesButNeverRepeat(String mode) {
    Table table = table(true, mode, "2");
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "c"), Row.of(7L, "gone"));
    delete(table, Row.of(7L, null));
    List<Path> before = files(folder);

    assertThatThrownBy(() -> table.edit().update(Filter.equal("id", 1L), row -> Row.of(3L, "a")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(table.name(), "key (id=3)", "another row has");
    assertThatThrownBy(
            () -> table.edit().update(Filter.less("id", 3L), row -> Row.of(8L, row.get(1))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("key (id=8) to two rows");
    assertThatThrownBy(() -> table.edit().update(Filter.all(), row -> Row.of(null, "a")))
        .hasMessageContaining("'id'");
    assertThatThrownBy(
            () ->
                table
                    .edit()
                    .merge(
                        List.of(Row.of(1L, "x"), Row.of(1L, "y")),
                        List.of("id"),
                        (target, source) -> Optional.of(source),
                        Optional::of))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("row (id=1) twice");
    assertThatThrownBy(
            () ->
                table
                    .edit()
                    .merge(
                        List.of(Row.of(2L, "new")),
                        List.of("v"),
                        (target, source) -> Optional.of(source),
                        Optional::of))
        .hasMessageContaining("key (id=2)");
    assertThat(files(folder)).isEqualTo(before);

    table
        .edit()
        .update(
            Filter.all(),
            row -> Row.of(row.get(0).equals(3L) ? 7L : 3 - (Long) row.get(0), row.get(1)));
    assertRows(table, Row.of(2L, "a"), Row.of(1L, "b"), Row.of(7L, "c"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void updatedAndCopiedRowsKeepTheirLineage(String mode) {
    Table table = table(false, mode, "3");
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"));
    insert(table, Row.of(3L, "c"), Row.of(4L, "d"));
    table
        .edit()
        .merge(
            List.of(Row.of(3L, "x"), Row.of(5L, "e")),
            List.of("id"),
            (target, source) -> Optional.of(source),
            Optional::of);

    org.apache.iceberg.Table iceberg = Judge.load(table);
    org.apache.iceberg.Schema columns =
        org.apache.iceberg.MetadataColumns.schemaWithRowLineage(iceberg.schema().select("id"));
    List<Row> lineage = Judge.rows(columns, IcebergGenerics.read(iceberg).project(columns).build());
    assertThat(lineage)
        .hasSize(5)
        .contains(Row.of(1L, 0L, 1L), Row.of(2L, 1L, 1L), Row.of(3L, 2L, 3L), Row.of(4L, 3L, 2L));
    assertThat(lineage).extracting(row -> row.get(1)).doesNotHaveDuplicates().doesNotContainNull();
  }

  @Test
  void anOverwrittenPartitionTakesAKeyFromAnother() {
    Table table = newTable(folder, REGIONS, "region");
    insert(table, Row.of(1L, "eu"), Row.of(2L, "eu"), Row.of(3L, "us"), Row.of(4L, null));
    table.edit().overwritePartitions(List.of(Row.of(1L, "us"), Row.of(5L, null)));
    assertRows(table, Row.of(1L, "us"), Row.of(2L, "eu"), Row.of(5L, null));

    assertThatThrownBy(
            () -> table.edit().overwrite(Filter.equal("region", "us"), List.of(Row.of(6L, "eu"))))
        .hasMessageContaining("another partition");
    assertThat(table.edit().overwritePartitions(List.of())).isEmpty();
    assertThat(
            table.edit().overwrite(Filter.all(), List.of(Row.of(6L, "eu"))).orElseThrow().summary())
        .containsEntry("total-delete-files", "0");
    assertRows(table, Row.of(6L, "eu"));
  }

  @Test
  void anOverwriteReachesRowsUnderAnOlderSpec() {
    Table table = newTable(folder, KEYLESS, "bucket(2, id)");
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "a"), Row.of(4L, null));
    Judge.load(table)
        .updateSpec()
        .removeField(table.partitionSpec().fields().get(0).name())
        .addField("v")
        .commit();
    table.edit().overwritePartitions(List.of(Row.of(5L, "a")));
    assertRows(table, Row.of(2L, "b"), Row.of(4L, null), Row.of(5L, "a"));
  }

  @Test
  void aBranchOrAnAuditIdLeavesMainAlone() {
    Table table = table(true, "copy-on-write", "2");
    insert(table, Row.of(1L, "a"), Row.of(2L, "b"));
    for (Edit aside : List.of(table.edit().onBranch("trial"), table.edit().staged("audit"))) {
      aside.update(Filter.equal("id", 1L), setting("x"));
      long second = aside.update(Filter.equal("v", "x"), setting("y")).orElseThrow().id();
      assertThat(Judge.rows(table, second))
          .containsExactlyInAnyOrder(Row.of(1L, "y"), Row.of(2L, "b"));
    }
    assertRows(table, Row.of(1L, "a"), Row.of(2L, "b"));
  }

  @Test
  void aMisspeltModeIsRefused() {
    Table table = table(true, "cow", "2");
    assertThatThrownBy(() -> table.edit().truncate())
        .hasMessageContainingAll(
            table.name(), "'write.delete.mode' is 'cow'", "'copy-on-write' or 'merge-on-read'");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void anyFilterDeletesExactlyTheRowsThatPass(long seed) {
    Random random = new Random(seed);
    Schema schema =
        Schema.builder()
            .optional("n", Types.INT)
            .optional("d", Types.DOUBLE)
            .optional("s", Types.STRING)
            .optional("t", Types.TIMESTAMP)
            .build();
    Table table =
        newTable(
            folder, schema, List.of("", "d", "s", "day(t), truncate(4, n)").get((int) seed % 4));
    List<Row> all = new ArrayList<>();
    for (int file = 0; file < 12; file++) {
      List<Row> rows =
          new RandomRows(random.nextLong()).rows(schema.struct(), 1 + random.nextInt(2));
      insert(table, rows);
      all.addAll(rows);
    }
    RandomFilters filters = new RandomFilters(random, schema.struct(), List.of(0, 1, 2, 3), all);
    for (int round = 0; round < 40; round++) {
      RandomFilters.Case next = filters.next();
      List<Row> left =
          table
              .edit()
              .onBranch("b" + round)
              .delete(next.filter())
              .map(snapshot -> table.newScan(snapshot.id()).rows().toList())
              .orElse(all);
      assertThat(Replay.counts(left))
          .as("seed %d: %s", seed, next.filter())
          .isEqualTo(
              Replay.counts(
                  all.stream()
                      .filter(row -> !Boolean.TRUE.equals(next.test().apply(row)))
                      .toList()));
    }
  }
}
