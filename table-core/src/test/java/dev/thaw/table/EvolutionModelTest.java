package dev.thaw.table;

import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random alterations between random upserts, against Iceberg's library and a model of the rows. */
class EvolutionModelTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.INT)
          .optional("part", Types.INT)
          .optional("ts", Types.TIMESTAMP)
          .required("price", Types.decimal(9, 2))
          .optional(
              "s", Types.struct(Field.required("a", Types.INT), Field.optional("b", Types.FLOAT)))
          .optional("l", Types.list(Types.struct(Field.required("a", Types.FLOAT))))
          .optional("m", Types.map(Types.INT, Types.struct(Field.optional("a", Types.INT))))
          .primaryKey("id")
          .build();

  @TempDir Path folder;
  private final Map<Integer, Row> model = new HashMap<>();

  static LongStream seeds() {
    return LongStream.range(0, Boolean.getBoolean("thaw.long") ? 60 : 6);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesIcebergsMetadataAndKeepsEveryRow(long seed) {
    Random random = new Random(seed);
    String[] properties = {
      "format-version",
      seed % 2 == 0 ? "2" : "3",
      "write.format.default",
      seed % 3 == 2 ? "avro" : "parquet"
    };
    Table table = newTable(folder, SCHEMA, "bucket(2, id)", properties);
    org.apache.iceberg.Table twin =
        Judge.load(newTable(folder, SCHEMA, "bucket(2, id)", properties));
    RandomAlterations alterations = new RandomAlterations(table, twin, random);
    List<String> done = new ArrayList<>();
    for (int i = 0; i < 45; i++) {
      if (i % 8 == 0) {
        upsert(table, random);
      }
      Schema before = table.schema();
      RandomAlterations.Step step = alterations.next();
      Throwable refusal = catchThrowable(step.thaw()::run);
      done.add(step.description() + (refusal == null ? "" : " (refused)"));
      if (refusal == null) {
        step.iceberg().run();
      } else {
        assertThat(refusal).as("%s", done).isInstanceOf(InvalidInputException.class);
        assertThat(catchThrowable(step.iceberg()::run)).as("%s: %s", done, refusal).isNotNull();
      }
      org.apache.iceberg.Table judged = Judge.load(table);
      assertThat(layoutOf(judged)).as("%s", done).isEqualTo(layoutOf(twin));
      model.replaceAll(
          (key, row) -> (Row) converted(row, before.struct(), table.schema().struct()));
      assertThat(Warehouse.rows(table))
          .as("%s", done)
          .containsExactlyInAnyOrderElementsOf(model.values());
      checkFilter(table, random);
    }
    assertThat(Judge.rows(table))
        .as("%s", done)
        .containsExactlyInAnyOrderElementsOf(model.values());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void upkeepKeepsEveryRowOfEveryLayout(long seed) {
    Random random = new Random(seed);
    Table table =
        newTable(
            folder, SCHEMA, "part, bucket(2, id)", "format-version", seed % 2 == 0 ? "2" : "3");
    RandomAlterations alterations = new RandomAlterations(table, Judge.load(table), random);
    List<String> done = new ArrayList<>();
    for (int round = 0; round < 8; round++) {
      upsert(table, random);
      for (int i = 0; i < 6; i++) {
        Schema before = table.schema();
        RandomAlterations.Step step = alterations.next();
        Throwable refusal = catchThrowable(step.thaw()::run);
        assertThat(refusal == null || refusal instanceof InvalidInputException)
            .as("%s", refusal)
            .isTrue();
        done.add(step.description() + (refusal == null ? "" : " (refused)"));
        model.replaceAll(
            (key, row) -> (Row) converted(row, before.struct(), table.schema().struct()));
      }
      int upkeep = random.nextInt(5);
      done.add("upkeep " + upkeep);
      switch (upkeep) {
        case 0 -> table.compaction().newRewrite().option("rewrite-all", "true").commit();
        case 1 -> table.compaction().convertEqualityDeletes();
        case 2 -> table.cleanup().rewriteManifests();
        case 3 ->
            table
                .cleanup()
                .newExpiry()
                .olderThan(Instant.now().plusSeconds(60))
                .retainLast(1)
                .cleanExpiredMetadata(true)
                .commit();
        default -> {
          int key = random.nextInt(8);
          deleteWhere(table, Filter.equal(table.schema().nameOf(1), key));
          model.remove(key);
        }
      }
      assertThat(Warehouse.rows(table))
          .as("%s", done)
          .containsExactlyInAnyOrderElementsOf(model.values());
      assertThat(Judge.rows(table))
          .as("%s", done)
          .containsExactlyInAnyOrderElementsOf(model.values());
    }
  }

  private static List<Object> layoutOf(org.apache.iceberg.Table table) {
    var metadata = ((org.apache.iceberg.BaseTable) table).operations().current();
    // Spec ids are left out, since upserts add the spec of global deletes.
    return List.of(
        org.apache.iceberg.SchemaParser.toJson(table.schema()),
        metadata.lastColumnId(),
        table.spec().fields(),
        metadata.lastAssignedPartitionId(),
        metadata.specs().stream().filter(spec -> !spec.fields().isEmpty()).count());
  }

  private void upsert(Table table, Random random) {
    StructType columns = table.schema().struct();
    RandomRows values = new RandomRows(random.nextLong());
    try (TableWriter writer = table.newWriter()) {
      for (int i = 0; i < 4; i++) {
        int key = random.nextInt(8);
        Row row =
            Row.of(
                columns.fields().stream()
                    .map(
                        field ->
                            field.id() == 1
                                ? converted(key, Types.INT, field.type())
                                : values.value(field))
                    .toArray());
        if (random.nextInt(5) == 0) {
          writer.delete(row);
          model.remove(key);
        } else {
          writer.insert(row);
          model.put(key, row);
        }
      }
      writer.commit();
    }
  }

  /** Files of every layout are pruned by the same filter. */
  private void checkFilter(Table table, Random random) {
    StructType columns = table.schema().struct();
    int at = random.nextInt(columns.size());
    Field column = columns.field(at);
    Optional<Object> value =
        model.values().stream().map(row -> row.get(at)).filter(Objects::nonNull).findFirst();
    if (value.isPresent() && !column.type().isNested() && !column.type().isFloatingPoint()) {
      assertThat(table.newScan().filter(Filter.equal(column.name(), value.get())).rows())
          .containsExactlyInAnyOrderElementsOf(
              model.values().stream().filter(row -> value.get().equals(row.get(at))).toList());
    }
  }

  private static Object converted(Object value, Type from, Type to) {
    if (value == null || from.equals(to)) {
      return value;
    }
    return switch (to.kind()) {
      case LONG -> Long.valueOf((Integer) value);
      case DOUBLE -> Double.valueOf((Float) value);
      case LIST ->
          ((List<?>) value)
              .stream()
                  .map(
                      item ->
                          converted(item, from.fields().get(0).type(), to.fields().get(0).type()))
                  .toList();
      case MAP -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        ((Map<?, ?>) value)
            .forEach(
                (key, item) ->
                    map.put(
                        key,
                        converted(item, from.fields().get(1).type(), to.fields().get(1).type())));
        yield map;
      }
      case STRUCT -> {
        List<Integer> ids = from.fields().stream().map(Field::id).toList();
        yield Row.of(
            to.fields().stream()
                .map(
                    field -> {
                      int at = ids.indexOf(field.id());
                      return at < 0
                          ? null
                          : converted(
                              ((Row) value).get(at), from.fields().get(at).type(), field.type());
                    })
                .toArray());
      }
      default -> value;
    };
  }
}
