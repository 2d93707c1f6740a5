package dev.thaw.table;

import static dev.thaw.testing.Warehouse.KEYED;
import static dev.thaw.testing.Warehouse.KEYLESS;
import static dev.thaw.testing.Warehouse.deleteWhere;
import static dev.thaw.testing.Warehouse.insert;
import static dev.thaw.testing.Warehouse.newTable;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The metadata tables have the columns and rows of Iceberg's own. */
class InspectionTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("v", Types.STRING)
          .optional("ts", Types.TIMESTAMPTZ)
          .optional("point", Types.struct(Field.optional("x", Types.DOUBLE)))
          .optional("tags", Types.list(Types.INT))
          .primaryKey("id")
          .build();

  @TempDir Path folder;

  private static Row row(long id, @Nullable String value) {
    return Row.of(
        id,
        value,
        Instant.parse("2024-03-01T10:15:00Z").plus(Duration.ofDays(20 * id)),
        Row.of(id / 2.0),
        List.of(1, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void afterUpsertsDeletesEvolutionAndARollback(String version) {
    Table table = newTable(folder, SCHEMA, "", "format-version", version);
    long first = insert(table, row(1, "a"), row(2, null), row(3, "a"));
    assertSameTables(table, first);
    table.alter().setPartitioning("v, hours(ts), bucket(2, id)").commit();
    long second = insert(table, row(1, "b"), row(4, null), row(5, "b"));
    insert(table, row(9, "lost"));
    table.refs().rollBackTo(second);
    table
        .alter()
        .setPartitioning("months(ts), ts, truncate(1, v)")
        .renameColumn("point.x", "y")
        .commit();
    insert(table, row(6, "cc"), row(7, "dd"));
    table.refs().newTag("t").at(first).maxRefAge(Duration.ofDays(1)).create();
    table.refs().newBranch("b").minSnapshotsToKeep(2).maxSnapshotAge(Duration.ofDays(2)).create();
    long last = deleteWhere(table, Filter.equal("id", 3L)).orElseThrow().id();

    assertSameTables(table, last);
    assertSameTables(table, second);
    assertThat(table.inspect().at("t").files().rows()).hasSize(1);
  }

  @Test
  void ofATableThatIcebergWroteInFormatVersionOne() {
    ForeignTable foreign = ForeignTable.create(folder, KEYLESS, "v", "format-version", "1");
    foreign.append(Row.of(1L, "a"), Row.of(2L, "b"));
    foreign.iceberg().updateSpec().removeField("v").addField("id").commit();
    foreign.append(Row.of(3L, "c"));
    long last =
        foreign.commit(foreign.iceberg().newDelete().deleteFile(foreign.tasks().get(0).file()));
    assertSameTables(foreign.thaw(), last);
  }

  @Test
  void anEmptyTableHasOnlyItsMetadata() {
    Table table = newTable(folder, KEYED, "bucket(4, id)");
    Inspection inspection = table.inspect();
    assertThat(
            Stream.of(
                    inspection.snapshots(),
                    inspection.history(),
                    inspection.refs(),
                    inspection.files(),
                    inspection.manifests(),
                    inspection.partitions())
                .flatMap(MetadataRows::rows))
        .isEmpty();
    assertThat(inspection.metadata().rows().map(row -> row.get(0))).containsOnlyNulls().hasSize(1);

    long id = insert(table, Row.of(1L, "a"));
    MetadataRows metadata = inspection.metadata();
    assertThat((Map<?, ?>) named(metadata.columns(), metadata.rows().findFirst().orElseThrow()))
        .extracting(
            "current_snapshot_id", "location", "format_version", "primary_key", "partition_spec")
        .containsExactly(id, table.location(), 2, List.of("id"), "bucket(4, id)");
  }

  private static void assertSameTables(Table table, long snapshotId) {
    Inspection ours = table.inspect().at(snapshotId);
    assertSame(ours.snapshots(), table, MetadataTableType.SNAPSHOTS, null);
    assertSame(ours.history(), table, MetadataTableType.HISTORY, null);
    assertSame(ours.refs(), table, MetadataTableType.REFS, null);
    assertSame(ours.files(), table, MetadataTableType.FILES, snapshotId);
    assertSame(ours.manifests(), table, MetadataTableType.MANIFESTS, snapshotId);
    assertSame(ours.partitions(), table, MetadataTableType.PARTITIONS, snapshotId);
  }

  private static void assertSame(
      MetadataRows ours, Table table, MetadataTableType kind, @Nullable Long snapshotId) {
    org.apache.iceberg.Table theirs =
        MetadataTableUtils.createMetadataTableInstance(Judge.load(table), kind);
    StructType columns = IcebergValues.fromIceberg(theirs.schema().asStruct());
    List<Object> expected = new ArrayList<>();
    for (FileScanTask task :
        Judge.tasks(
            snapshotId == null ? theirs.newScan() : theirs.newScan().useSnapshot(snapshotId))) {
      try (CloseableIterable<StructLike> rows = task.asDataTask().rows()) {
        rows.forEach(row -> expected.add(named(columns, row)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    assertThat(shape(ours.columns())).as("columns of %s", kind).isEqualTo(shape(columns));
    assertThat(ours.rows().map(row -> named(columns, row)))
        .as("rows of %s", kind)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static String shape(Type type) {
    return type.isNested()
        ? type.fields().stream()
            .map(field -> field.name() + " " + shape(field.type()))
            .toList()
            .toString()
        : type.toString();
  }

  /** Either library's value in one form. Neither promises to tell an empty collection from none. */
  private static @Nullable Object named(Type type, @Nullable Object value) {
    if (value instanceof Row || value instanceof StructLike) {
      Map<String, Object> fields = new LinkedHashMap<>();
      for (int i = 0; i < type.fields().size(); i++) {
        Field field = type.fields().get(i);
        fields.put(
            field.name(),
            named(
                field.type(),
                value instanceof Row row ? row.get(i) : ((StructLike) value).get(i, Object.class)));
      }
      return fields;
    } else if (value instanceof List<?> list) {
      return list.isEmpty()
          ? null
          : list.stream().map(element -> named(type.fields().get(0).type(), element)).toList();
    } else if (value instanceof Map<?, ?> map) {
      return map.isEmpty() ? null : new TreeMap<>(map);
    } else if (value instanceof Instant time) {
      return time.toEpochMilli() * 1000;
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }
}
