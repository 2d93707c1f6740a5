package dev.thaw.flink.sql.internal.definition;

import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.CatalogTable;

/** Shows an Iceberg table to Flink. */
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
  public static List<String> partitionKeys(TableMetadata metadata) {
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
}
