package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.source.internal.history.ChangesRead;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.read.inspect.InspectedVersion;
import dev.thaw.internal.read.inspect.MetadataTable;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Shows Flink an Iceberg table, its past versions, its changes and its metadata tables. */
public final class CatalogTables {
  /**
   * Hidden, since {@code LIKE} copies every option. Two tables in one folder would delete each
   * other's files, and a name mapping holds one table's field ids.
   */
  private static final Set<String> NOT_COPIED =
      Set.of(
          "write.data.path",
          "write.metadata.path",
          "write.object-storage.path",
          "write.folder-storage.path",
          "location",
          TableProperty.NAME_MAPPING.key());

  private CatalogTables() {}

  public static CatalogTable describe(String name, TableMetadata metadata) {
    Map<String, String> properties = metadata.properties().values();
    return CatalogTable.newBuilder()
        .schema(FlinkSchema.of(name, metadata.schema(), properties))
        .comment(properties.get(TableOptions.COMMENT))
        .partitionKeys(partitionKeys(metadata))
        .options(options(metadata))
        .build();
  }

  public static Map<String, String> options(TableMetadata metadata) {
    Map<String, String> options = TableOptions.fromProperties(metadata.properties().values());
    options.keySet().removeIf(key -> NOT_COPIED.contains(TableOptions.propertyName(key)));
    options.put(TableOptions.FORMAT_VERSION, Integer.toString(metadata.formatVersion()));
    PartitionSpec spec = metadata.layout().spec();
    if (!spec.isUnpartitioned() && partitionKeys(metadata).isEmpty()) {
      options.put(TableOptions.PARTITIONING, spec.describe(metadata.schema()));
    }
    return options;
  }

  /** The columns of {@code PARTITIONED BY}; empty unless that clause can express the whole spec. */
  private static List<String> partitionKeys(TableMetadata metadata) {
    List<String> keys = new ArrayList<>();
    for (PartitionField field : metadata.layout().spec().fields()) {
      List<Field> path = metadata.schema().pathTo(field.sourceId());
      if (field.transform().kind() == Transform.Kind.IDENTITY && path.size() == 1) {
        keys.add(path.get(0).name());
      } else if (field.transform().kind() != Transform.Kind.VOID) {
        return List.of();
      }
    }
    return keys;
  }

  public static CatalogTable describe(TableHandle table, DerivedName name) {
    if (name.isPlainTable()) {
      return CatalogTable.newBuilder().schema(plainColumns(table, name.metadataTable())).build();
    }
    TableMetadata metadata = table.metadata();
    Map<String, String> version = name.options(metadata.history());
    CatalogTable current = describe(table.name(), metadata);
    if (!name.dropsKey() && !ReadSettings.travelsInTime(version)) {
      return current;
    }
    Schema schema =
        name.dropsKey()
            ? new Schema(metadata.schema().id(), metadata.schema().struct(), List.of())
            : schemaOf(table, version);
    return CatalogTable.newBuilder()
        .schema(FlinkSchema.of(table.name(), schema, metadata.properties().values()))
        .comment(current.getComment())
        .options(current.getOptions())
        .build();
  }

  private static Schema schemaOf(TableHandle table, Map<String, String> version) {
    TableMetadata metadata = table.metadata();
    Map<String, String> lenient = new HashMap<>(version);
    lenient.put(ReadOptions.AS_OF_OR_EARLIER.key(), "true");
    try {
      return ReadSettings.of(lenient).schemaIn(table, ZoneOffset.UTC);
    } catch (NotFoundException e) {
      if (!version.containsKey(ReadOptions.AS_OF_TIMESTAMP.key())) {
        throw e;
      }
      // The read reports this error later, with times in the session's zone.
      return metadata.history().snapshots().values().stream()
          .min(StoredSnapshot.COMMIT_ORDER)
          .map(metadata.layout()::schemaOf)
          .orElse(metadata.schema());
    }
  }

  private static org.apache.flink.table.api.Schema plainColumns(
      TableHandle table, @Nullable MetadataTable kind) {
    TableMetadata metadata = table.metadata();
    var columns = org.apache.flink.table.api.Schema.newBuilder();
    if (kind != null) {
      RowType type =
          FlinkTypes.toFlink(
              kind.of(new InspectedVersion(table.manifests(), metadata, "", null)).columns());
      return columns.fromRowDataType(DataTypes.of(type)).build();
    }
    columns.fromColumns(
        FlinkSchema.of(table.name(), metadata.schema(), metadata.properties().values())
            .getColumns()
            .stream()
            .filter(org.apache.flink.table.api.Schema.UnresolvedPhysicalColumn.class::isInstance)
            .toList());
    for (RowType.RowField added : ChangesRead.ADDED_COLUMNS) {
      if (metadata.schema().struct().indexOf(added.getName()) >= 0) {
        throw new InvalidInputException(
            "Its $changes table adds a column '"
                + added.getName()
                + "', and it has one of that name. Rename that, or read it with"
                + " 'streaming'='true'.");
      }
      columns.column(added.getName(), DataTypes.of(added.getType()));
    }
    return columns.build();
  }
}
