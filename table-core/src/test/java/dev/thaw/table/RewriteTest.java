package dev.thaw.table;

import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.DATA;
import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.EQUALITY_DELETES;
import static dev.thaw.internal.snapshot.manifest.ContentFile.Content.POSITION_DELETES;
import static dev.thaw.testing.Compactions.files;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.Edits;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Replay;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"2, parquet", "3, parquet", "3, avro"})
  void packsFilesInKeyOrderAndAppliesTheirDeletes(String version, String format) {
    Table table =
        Warehouse.newTable(
            folder, Warehouse.KEYED, "", "format-version", version, "write.format.default", format);
    for (long id = 5; id > 0; id--) {
      Warehouse.insert(table, Row.of(id, "old"), Row.of(id + 1, "new"));
    }
    // Its file has another live row, so it gets a position delete instead of being dropped.
    long before = deleteWhere(table, Filter.equal("id", 2L)).orElseThrow().id();
    assertThat(files(table, POSITION_DELETES)).hasSize(1);
    long bytes = files(table, DATA).stream().mapToLong(ContentFile::sizeInBytes).sum();

    assertThat(table.compaction().newRewrite().commit())
        .isEqualTo(new DataRewrite.Result(5, 1, bytes, 0, 5));

    assertThat(Judge.rows(table))
        .containsExactly(
            Row.of(1L, "old"),
            Row.of(3L, "new"),
            Row.of(4L, "new"),
            Row.of(5L, "new"),
            Row.of(6L, "new"));
    assertThat(Judge.load(table).currentSnapshot().operation()).isEqualTo("replace");
    assertThat(Judge.load(table).currentSnapshot().summary())
        .containsEntry("total-delete-files", "0")
        .containsEntry("total-records", "5");
    assertThat(files(table, DATA).get(0).location()).containsPattern("-h1_1_\\d+_\\d+\\." + format);
    long after = table.currentSnapshot().orElseThrow().id();
    assertThat(Warehouse.changes(table, before, after)).isEmpty();
    assertThat(table.compaction().newRewrite().commit())
        .isEqualTo(new DataRewrite.Result(0, 0, 0, 0, 0));
    assertThat(table.currentSnapshot().orElseThrow().id()).isEqualTo(after);
  }

  @Test
  void keepsValuesOfEveryType() {
    Schema schema = RandomRows.allTypes();
    Table table = Warehouse.newTable(folder, schema, "");
    List<Row> rows = new RandomRows(1).rows(schema.struct(), 100);
    Warehouse.insert(table, rows.subList(0, 50));
    Warehouse.insert(table, rows.subList(50, 100));
    table.compaction().newRewrite().option("min-input-files", "2").commit();
    assertThat(Judge.rows(table)).isEqualTo(rows);
    table.compaction().newRewrite().sort("id desc").option("rewrite-all", "true").commit();
    assertThat(Replay.counts(Judge.rows(table))).isEqualTo(Replay.counts(rows));
  }

  @Test
  void keepsRowLineageThroughTwoRewrites() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "", "format-version", "3");
    Warehouse.insert(table, Row.of(3L, "a"), Row.of(4L, "a"));
    Warehouse.insert(table, Row.of(1L, "b"), Row.of(3L, "b"));
    List<Row> before = withLineage(table);
    assertThat(before)
        .containsExactlyInAnyOrder(
            Row.of(4L, "a", 1L, 1L), Row.of(1L, "b", 2L, 2L), Row.of(3L, "b", 3L, 2L));
    for (int round = 0; round < 2; round++) {
      assertThat(Compactions.rewrite(table).commit().addedDataFiles()).isEqualTo(1);
      assertThat(withLineage(table)).containsExactlyInAnyOrderElementsOf(before);
    }
  }

  @Test
  void keepsTheRowIdsThatAnUpgradeGivesOutWhileRowsAreCopied() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "", "format-version", "2");
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    Compactions.Pending beforeUpgrade = Compactions.rewrite(table);
    table.updateProperties(Map.of("format-version", "3"), Set.of());
    Compactions.Pending beforeIds = Compactions.rewrite(table);
    List<Row> numbered = new ArrayList<>();

    Interleaved.overtakenBy(
            table,
            () -> {
              Warehouse.insert(table, Row.of(3L, "b"));
              numbered.addAll(withLineage(table));
              for (Compactions.Pending rewrite : List.of(beforeUpgrade, beforeIds)) {
                assertThatThrownBy(rewrite::commit).hasMessageContaining("gave row ids");
              }
            })
        .edit()
        .delete(Filter.equal("id", 2L));

    assertThat(withLineage(table)).hasSize(2).isSubsetOf(numbered);
  }

  private static List<Row> withLineage(Table table) {
    org.apache.iceberg.Table judged = Judge.load(table);
    org.apache.iceberg.Schema schema = MetadataColumns.schemaWithRowLineage(judged.schema());
    return Judge.rows(schema, IcebergGenerics.read(judged).project(schema).build());
  }

  @Test
  void movesOldFilesToTheCurrentSpecAndSchema() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "v");
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(11L, "a"), Row.of(2L, "b"));
    table
        .alter()
        .setPartitioning("truncate(10, id)")
        .addColumn(Field.optional("w", Types.INT))
        .commit();

    table.compaction().newRewrite().commit();

    assertThat(Judge.rows(table))
        .containsExactlyInAnyOrder(
            Row.of(1L, "a", null), Row.of(11L, "a", null), Row.of(2L, "b", null));
    assertThat(Judge.tasks(Judge.load(table).newScan().includeColumnStats()))
        .hasSize(2)
        .allMatch(
            task ->
                task.file().specId() == table.partitionSpec().id()
                    && task.file().valueCounts().containsKey(3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void dropsTheDeletesOfOnePartitionThoughAnotherHasAnOlderFile(String version) {
    Table table =
        Warehouse.newTable(folder, Warehouse.KEYED, "truncate(10, id)", "format-version", version);
    Warehouse.insert(table, Row.of(1L, "cold"));
    for (int round = 0; round < 5; round++) {
      Warehouse.insert(table, Row.of(11L, "v" + round), Row.of(12L + round, "x"));
    }
    deleteWhere(table, Filter.equal("id", 16L));
    assertThat(files(table, POSITION_DELETES)).hasSize(1);
    String cold =
        files(table, DATA).stream()
            .filter(file -> file.recordCount() == 1)
            .findFirst()
            .orElseThrow()
            .location();

    table.compaction().newRewrite().commit();

    assertThat(files(table, DATA)).extracting(ContentFile::location).hasSize(2).contains(cold);
    assertThat(files(table, EQUALITY_DELETES)).isEmpty();
    assertThat(files(table, POSITION_DELETES)).isEmpty();
    assertThat(Judge.rows(table)).hasSize(6).contains(Row.of(11L, "v4"));
  }

  @Test
  void keepsAPositionDeleteFileThatAnUntouchedFileStillNeeds() {
    ForeignTable foreign = ForeignTable.create(folder, Warehouse.KEYLESS, "");
    foreign.append(Row.of(1L, "a"), Row.of(2L, "a"));
    foreign.append(Row.of(11L, "a"), Row.of(12L, "a"));
    foreign.addDeletes(
        List.of(
            foreign.positionDeletes(
                foreign.tasks().stream()
                    .collect(Collectors.toMap(task -> task.file(), task -> List.of(0L))))));
    Table table = foreign.thaw();
    for (Filter where : List.of(Filter.equal("id", 1L), Filter.equal("id", 12L))) {
      assertThat(files(table, POSITION_DELETES)).hasSize(1);
      assertThat(
              table
                  .compaction()
                  .newRewrite()
                  .where(where)
                  .option("delete-file-threshold", "1")
                  .commit()
                  .rewrittenDataFiles())
          .isEqualTo(1);
      assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(2L, "a"), Row.of(12L, "a"));
    }
  }

  @Test
  void choosesFilesByIcebergsOptions() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "v");
    for (long id = 0; id < 4; id++) {
      Warehouse.insert(table, Row.of(id, "a"), Row.of(id + 10, "a"), Row.of(id, "b"));
    }
    assertThat(table.compaction().newRewrite().commit().rewrittenDataFiles()).isZero();
    deleteWhere(table, Filter.equal("id", 10L));
    assertThat(
            table
                .compaction()
                .newRewrite()
                .option("delete-ratio-threshold", "0.6")
                .commit()
                .rewrittenDataFiles())
        .isZero();
    assertThat(
            table
                .compaction()
                .newRewrite()
                .option("max-files-to-rewrite", "2")
                .commit()
                .rewrittenDataFiles())
        .isEqualTo(2);
    DataRewrite.Result inPairs =
        table
            .compaction()
            .newRewrite()
            .where(Filter.equal("v", "b"))
            .option("min-input-files", "2")
            .option("max-file-group-input-files", "2")
            .option("partial-progress.enabled", "true")
            .commit();
    assertThat(List.of(inPairs.rewrittenDataFiles(), inPairs.addedDataFiles()))
        .containsExactly(4, 2);
    assertThat(table.snapshots()).hasSize(4 + 1 + 1 + 2);
    assertThat(Judge.rows(table)).hasSize(11);
  }

  @Test
  void splitsAFileThatIsTooLarge() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    List<Row> rows =
        LongStream.range(0, 20_000)
            .mapToObj(id -> Row.of(id, Long.toString(id * id * id)))
            .toList();
    Warehouse.insert(table, rows);
    assertThat(
            table
                .compaction()
                .newRewrite()
                .option("target-file-size-bytes", "20000")
                .commit()
                .addedDataFiles())
        .isGreaterThan(3);
    assertThat(Warehouse.rows(table)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "v, id desc | 0 3 1 2",
        "`v` DESC, id | 2 1 3 0",
        "v nulls last, id | 1 3 2 0",
        "v desc nulls first, id desc | 0 2 3 1",
        "truncate(2, id) desc, v | 3 2 0 1"
      })
  void sortsByTheOrderGiven(String order, String ids) {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "");
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "ab"), Row.of(0L, null), Row.of(3L, "a"));
    Compactions.rewrite(
            table,
            Filter.all(),
            order,
            Map.of("rewrite-all", "true"),
            new Workspace(1, folder),
            true)
        .commit();
    assertThat(
            Judge.rows(table).stream()
                .map(row -> row.get(0).toString())
                .collect(Collectors.joining(" ")))
        .isEqualTo(ids);
  }

  @Test
  void sortsInZOrder() {
    Table table =
        Warehouse.newTable(
            folder, Schema.builder().required("x", Types.INT).required("y", Types.INT).build(), "");
    Warehouse.insert(table, IntStream.range(0, 16).mapToObj(i -> Row.of(i / 4, i % 4)).toList());
    table.compaction().newRewrite().sort("ZORDER(x, y)").option("rewrite-all", "true").commit();
    assertThat(Judge.rows(table).subList(0, 6))
        .containsExactly(
            Row.of(0, 0), Row.of(0, 1), Row.of(1, 0), Row.of(1, 1), Row.of(0, 2), Row.of(0, 3));
  }

  @Test
  void sortsByTheTablesOwnOrderAndSaysSo() {
    ForeignTable foreign = ForeignTable.create(folder, Warehouse.KEYLESS, "");
    foreign.append(Row.of(1L, "a"), Row.of(2L, "b"));
    foreign.iceberg().replaceSortOrder().desc("v").commit();
    Table table = foreign.thaw();
    table.compaction().newRewrite().sort().option("rewrite-all", "true").commit();
    assertThat(Judge.rows(table)).containsExactly(Row.of(2L, "b"), Row.of(1L, "a"));
    assertThat(Judge.tasks(Judge.load(table).newScan()).get(0).file().sortOrderId()).isEqualTo(1);
  }

  @Test
  void compactsABranchAndLeavesMainAlone() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    long main = Warehouse.insert(table, Row.of(1L, "a"));
    try (TableWriter writer = table.newWriter("dev")) {
      writer.insert(Row.of(1L, "b")).commit();
    }
    assertThat(table.compaction().onBranch("dev").convertEqualityDeletes())
        .isEqualTo(new Compaction.Converted(1, 1));
    assertThat(table.compaction().onBranch("dev").newRewrite().commit().rewrittenDataFiles())
        .isEqualTo(2);
    assertThat(Judge.rows(table, table.snapshot("dev").id())).containsExactly(Row.of(1L, "b"));
    assertThat(table.currentSnapshot().orElseThrow().id()).isEqualTo(main);
  }

  @Test
  void refusesBadInputEvenOnAnEmptyTable() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "");
    Map<String, UnaryOperator<DataRewrite>> cases =
        Map.of(
            "no option 'min-files'", rewrite -> rewrite.option("min-files", "2"),
            "'min-input-files' is '0'", rewrite -> rewrite.option("min-input-files", "0"),
            "'rewrite-all' is 'yes'", rewrite -> rewrite.option("rewrite-all", "yes"),
            "'delete-ratio-threshold' is '2'",
                rewrite -> rewrite.option("delete-ratio-threshold", "2"),
            "must be below the next", rewrite -> rewrite.option("max-file-size-bytes", "10"),
            "Cannot sort by 'id,'", rewrite -> rewrite.sort("id,"),
            "Cannot sort by 'nope desc'", rewrite -> rewrite.sort("nope desc"),
            "neither a sort order nor a primary key", DataRewrite::sort);
    cases.forEach(
        (message, change) ->
            assertThatThrownBy(change.apply(table.compaction().newRewrite())::commit)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("db.t0", message));
    assertThatThrownBy(table.compaction().onBranch("nope")::convertEqualityDeletes)
        .hasMessageContainingAll("db.t0", "nope");
    assertThat(table.compaction().newRewrite().commit().rewrittenDataFiles()).isZero();
    assertThat(table.compaction().convertEqualityDeletes().equalityDeleteFiles()).isZero();
  }

  @Test
  void leavesNoFileBehindWhenAnInputIsDamaged() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "v");
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "c"));
    String damaged = files(table, DATA).get(1).location();
    Edits.overwrite(Path.of(damaged), new byte[100]);
    List<Path> before = Warehouse.files(folder);
    assertThatThrownBy(table.compaction().newRewrite().option("rewrite-all", "true")::commit)
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining(damaged);
    assertThat(Warehouse.files(folder)).isEqualTo(before);
  }
}
