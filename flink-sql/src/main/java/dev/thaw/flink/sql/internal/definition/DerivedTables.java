package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.source.internal.history.ChangesRead;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.internal.read.inspect.InspectedVersion;
import dev.thaw.internal.read.inspect.MetadataTable;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Schema;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Shows Flink a table's past versions, its changes and its metadata tables. */
public final class DerivedTables {
  private DerivedTables() {}

  public static CatalogTable describe(TableHandle table, DerivedName name) {
    if (name.isPlainTable()) {
      return CatalogTable.newBuilder().schema(plainColumns(table, name.metadataTable())).build();
    }
    TableMetadata metadata = table.metadata();
    Map<String, String> version = name.options(metadata.history());
    CatalogTable current = CatalogTables.describe(table.name(), metadata);
    if (!name.dropsKey() && !ReadSettings.travelsInTime(version)) {
      return current;
    }
    Schema schema =
        name.dropsKey()
            ? new Schema(metadata.schema().id(), metadata.schema().struct(), List.of())
            : schemaOf(metadata, version);
    return CatalogTable.newBuilder()
        .schema(FlinkSchema.of(table.name(), schema, metadata.properties().values()))
        .comment(current.getComment())
        .options(current.getOptions())
        .build();
  }

  private static Schema schemaOf(TableMetadata metadata, Map<String, String> version) {
    Map<String, String> lenient = new HashMap<>(version);
    lenient.put(ReadOptions.AS_OF_OR_EARLIER.key(), "true");
    try {
      return ReadSettings.of(lenient).schemaIn(metadata, ZoneOffset.UTC);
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
    org.apache.flink.table.api.Schema.Builder columns =
        org.apache.flink.table.api.Schema.newBuilder();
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
