package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.partition.Transform;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Diffs;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type as value, key and partition source, read and pruned here and by Iceberg. */
class TypesAndTransformsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "2,parquet,zstd",
    "3,parquet,zstd",
    "2,parquet,snappy",
    "3,parquet,gzip",
    "2,parquet,lz4",
    "3,parquet,none",
    "2,avro,gzip",
    "3,avro,zstd",
    "2,avro,snappy",
    "3,avro,none"
  })
  void icebergReadsEveryTypeAsAValue(int version, String format, String codec) {
    Schema keyless = version == 2 ? RandomRows.allTypes() : RandomRows.allTypesV3();
    Schema schema = new Schema(0, keyless.struct(), List.of(1));
    Table table =
        Warehouse.newTable(
            folder,
            schema,
            "",
            "format-version",
            Integer.toString(version),
            "write.format.default",
            format,
            "write." + format + ".compression-codec",
            codec);
    RandomRows random = new RandomRows(version + codec.hashCode());
    Map<Object, Row> model = new HashMap<>();
    for (int commit = 0; commit < 2; commit++) {
      List<Row> rows = random.rows(schema.struct(), 40);
      rows.forEach(row -> model.put(row.get(0), row));
      long snapshot = Warehouse.insert(table, rows);
      assertThat(Judge.rows(table, snapshot)).containsExactlyInAnyOrderElementsOf(model.values());
      assertThat(Warehouse.rows(table)).containsExactlyInAnyOrderElementsOf(model.values());
    }
  }

  static Stream<Type> primitives() {
    return RandomRows.allTypesV3().columns().stream()
        .map(Field::type)
        .filter(type -> !type.isNested() && !type.equals(Types.UNKNOWN))
        .distinct();
  }

  private static List<String> partitionings(Type type) {
    return Stream.of("identity", "bucket[3]", "truncate[3]", "year", "month", "day", "hour", "void")
        .filter(name -> Transform.named(name).accepts(type))
        .map(name -> name.contains("[") ? name.replace("[3]", "(3, c)") : name + "(c)")
        .toList();
  }

  private Table create(Schema schema, String partitioning, int variant) {
    boolean nanos = schema.field("c").type().toString().endsWith("_ns");
    return Warehouse.newTable(
        folder,
        schema,
        partitioning,
        "format-version",
        nanos || variant % 2 == 1 ? "3" : "2",
        "write.format.default",
        variant % 3 == 2 ? "avro" : "parquet",
        "commit.manifest.min-count-to-merge",
        "2");
  }

  static Stream<Type> keyTypes() {
    return primitives().filter(type -> !type.isFloatingPoint());
  }

  @ParameterizedTest
  @MethodSource("keyTypes")
  void icebergReadsEveryTypeAsAKey(Type type) {
    Schema schema =
        Schema.builder().required("c", type).required("n", Types.INT).primaryKey("c").build();
    RandomRows random = new RandomRows(type.toString().hashCode());
    List<String> partitionings = partitionings(type);
    // Iceberg's generic reader fails on equality deletes in identity partitions of these types.
    int first = type.toString().endsWith("_ns") || type instanceof FixedType ? 1 : 0;
    for (int variant = 0; variant < 3; variant++) {
      Table table =
          create(schema, variant == 0 ? "" : partitionings.get(first + variant - 1), variant);
      List<Object> keys = Stream.generate(() -> random.value(type)).limit(6).distinct().toList();
      Map<Object, Row> model = new HashMap<>();
      keys.forEach(key -> model.put(key, Row.of(key, 0)));
      long start = Warehouse.insert(table, List.copyOf(model.values()));
      List<Row> before = List.copyOf(model.values());
      try (TableWriter writer = table.newWriter()) {
        writer.insert(Row.of(keys.get(0), 1));

        writer.delete(Row.of(keys.get(keys.size() - 1), null));
        model.put(keys.get(0), Row.of(keys.get(0), 1));
        model.remove(keys.get(keys.size() - 1));
        Diffs.assertMinimal(
            table.newDiff(start, writer.commit().orElseThrow().id()).changes().toList(),
            before,
            model.values());
      }
      assertThat(Judge.rows(table))
          .as("variant %s", variant)
          .containsExactlyInAnyOrderElementsOf(model.values());
    }
  }

  @ParameterizedTest
  @MethodSource("primitives")
  void everyTransformPartitionsAndPrunesAsIcebergDoes(Type type) {
    Schema schema = Schema.builder().optional("c", type).required("n", Types.INT).build();
    Random random = new Random(type.toString().hashCode());
    RandomRows values = new RandomRows(random.nextLong());
    for (String partitioning : partitionings(type)) {
      Table table =
          create(schema, partitioning, partitioning.startsWith("void") ? 0 : random.nextInt(6));
      List<Row> rows = new ArrayList<>();
      for (int commit = 0; commit < 3; commit++) {
        List<Row> added =
            IntStream.range(rows.size(), rows.size() + 4)
                .mapToObj(n -> Row.of(values.value(schema.field("c")), n))
                .toList();
        Warehouse.insert(table, added);
        rows.addAll(added);
      }
      assertThat(Judge.rows(table)).as(partitioning).containsExactlyInAnyOrderElementsOf(rows);
      checkIcebergsPlans(table, rows, partitioning);
      RandomFilters filters = new RandomFilters(random, schema.struct(), List.of(0, 0, 0, 1), rows);
      for (int i = 0; i < 30; i++) {
        RandomFilters.Case filter = filters.next();
        assertThat(table.newScan().filter(filter.filter()).rows())
            .as("%s %s", partitioning, filter.filter())
            .containsExactlyInAnyOrderElementsOf(filter.passing(rows));
      }
    }
  }

  /** Iceberg must keep a row's file under each filter that the row passes. */
  private static void checkIcebergsPlans(Table table, List<Row> rows, String partitioning) {
    org.apache.iceberg.Table judged = Judge.load(table);
    Map<Object, String> files = new HashMap<>();
    var withFile =
        new org.apache.iceberg.Schema(
            judged.schema().findField("n"), org.apache.iceberg.MetadataColumns.FILE_PATH);
    Judge.rows(withFile, IcebergGenerics.read(judged).project(withFile).build())
        .forEach(row -> files.put(row.get(0), (String) row.get(1)));
    for (Row row : rows) {
      Object value =
          new InternalRecordWrapper(judged.schema().asStruct())
              .wrap(IcebergValues.toRecord(table.schema().struct(), row))
              .get(0, Object.class);
      for (Expression filter :
          passedBy(table.schema().field("c").type(), value, (Integer) row.get(1))) {
        assertThat(
                Judge.tasks(judged.newScan().filter(filter)).stream()
                    .map(task -> task.file().location()))
            .as("%s %s", partitioning, filter)
            .contains(files.get(row.get(1)));
      }
    }
  }

  private static List<Expression> passedBy(Type type, Object value, int turn) {
    if (value == null || RandomFilters.isNaN(value)) {
      return List.of(value == null ? Expressions.isNull("c") : Expressions.isNaN("c"));
    }
    var literal =
        type.toString().endsWith("_ns") ? Expressions.nanos((Long) value) : Expressions.lit(value);
    return List.of(
        Expressions.predicate(
            List.of(
                    Expression.Operation.EQ,
                    Expression.Operation.LT_EQ,
                    Expression.Operation.EQ,
                    Expression.Operation.GT_EQ)
                .get(turn % 4),
            "c",
            literal));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void anyFilterGivesTheRowsOfAnUnprunedScan(int seed) {
    Schema schema = new Schema(0, RandomRows.allTypesV3().struct(), List.of(1));
    Table table =
        Warehouse.newTable(
            folder,
            schema,
            seed == 0 ? "" : "opt_boolean, bucket(2, opt_string)",
            "format-version",
            "3");
    RandomRows values = new RandomRows(seed);
    for (int commit = 0; commit < 8; commit++) {
      Warehouse.insert(table, values.rows(schema.struct(), 1 + commit % 4));
    }
    List<Row> rows = Warehouse.rows(table);
    RandomFilters filters =
        new RandomFilters(
            new Random(seed),
            schema.struct(),
            IntStream.range(0, schema.struct().size()).boxed().toList(),
            rows);
    for (int i = 0; i < 200; i++) {
      RandomFilters.Case filter = filters.next();
      assertThat(table.newScan().select("id").filter(filter.filter()).rows())
          .as("%s", filter.filter())
          .containsExactlyInAnyOrderElementsOf(
              filter.passing(rows).stream().map(row -> Row.of(row.get(0))).toList());
    }
  }

  @Test
  void bothSkipFilesByOurMetricsAndManifestsByOurSummaries() throws IOException {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "truncate(1, v)");
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "a"));
    Warehouse.insert(table, Row.of(3L, "a"));
    Warehouse.insert(table, Row.of(4L, "b"));
    org.apache.iceberg.Table judged = Judge.load(table);
    WatchedStorage storage = new WatchedStorage();
    List<FileScanTask> tasks = Judge.tasks(judged.newScan().filter(Expressions.equal("id", 3L)));
    assertThat(tasks).hasSize(1);
    assertThat(Warehouse.reopen(table, storage).newScan().filter(Filter.equal("id", 3L)).rows())
        .containsExactly(Row.of(3L, "a"));
    assertThat(storage.takeOpenedRowFiles()).containsExactly(tasks.get(0).file().location());

    // The newest manifest comes first. Whoever does not skip it now fails.
    Files.delete(Path.of(judged.currentSnapshot().dataManifests(judged.io()).get(0).path()));
    assertThat(Judge.tasks(judged.newScan().filter(Expressions.equal("v", "a")))).hasSize(2);
    assertThat(Warehouse.reopen(table, storage).newScan().filter(Filter.equal("v", "a")).rows())
        .hasSize(3);
  }

  @ParameterizedTest
  @MethodSource("primitives")
  void readsAndMergesIcebergsPartitionsOfEveryType(Type type) {
    Schema schema = Schema.builder().optional("c", type).required("n", Types.INT).build();
    ForeignTable foreign =
        ForeignTable.create(
            folder, schema, "c", "format-version", "3", "commit.manifest.min-count-to-merge", "2");
    List<Row> rows = new RandomRows(type.toString().hashCode()).rows(schema.struct(), 6);
    foreign.append(rows.get(0));
    foreign.append(rows.subList(1, 5).toArray(Row[]::new));
    Table table = foreign.thaw();
    Warehouse.insert(table, rows.get(5));
    assertThat(Judge.rows(table)).containsExactlyInAnyOrderElementsOf(rows);
    RandomFilters filters = new RandomFilters(new Random(1), schema.struct(), List.of(0), rows);
    for (int i = 0; i < 20; i++) {
      RandomFilters.Case filter = filters.next();
      assertThat(table.newScan().filter(filter.filter()).rows())
          .as("%s", filter.filter())
          .containsExactlyInAnyOrderElementsOf(filter.passing(rows));
    }
  }

  @Test
  void aFieldInsideAStructMayBeKeyPartitionSourceAndFilter() {
    Schema schema =
        Schema.builder()
            .required(
                "k",
                Types.struct(Field.required("id", Types.INT), Field.optional("note", Types.STRING)))
            .optional("s", Types.struct(Field.required("x", Types.INT)))
            .primaryKey("k.id")
            .build();
    Table table = Warehouse.newTable(folder, schema, "truncate(1, s.x), bucket(2, k.id)");
    Row moved = Row.of(Row.of(1, "new"), null);
    Row kept = Row.of(Row.of(2, null), Row.of(7));
    Warehouse.insert(table, Row.of(Row.of(1, "old"), Row.of(7)), kept);
    Warehouse.insert(table, moved);
    assertThat(Judge.rows(table)).containsExactlyInAnyOrder(moved, kept);
    assertThat(table.newScan().filter(Filter.isNull("s.x")).rows()).containsExactly(moved);
    assertThat(table.newScan().filter(Filter.isNull("s").negate()).rows()).containsExactly(kept);
    assertThat(table.newScan().select("k").filter(Filter.less("s.x", 8)).rows())
        .containsExactly(Row.of(Row.of(2, null)));
  }
}
