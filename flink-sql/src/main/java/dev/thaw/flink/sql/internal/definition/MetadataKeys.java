package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.source.ThawSource;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/** The keys that a {@code METADATA} column can read, with their types. */
public final class MetadataKeys {
  private MetadataKeys() {}

  public static Map<String, DataType> types() {
    Map<String, DataType> types = new LinkedHashMap<>();
    // Flink asks for them in this order, and the source takes those of the commit last.
    types.put(MetadataColumns.FILE.name(), DataTypes.STRING());
    types.put(MetadataColumns.POSITION.name(), DataTypes.BIGINT());
    types.put(MetadataColumns.ROW_ID.name(), DataTypes.BIGINT());
    types.put(MetadataColumns.LAST_UPDATED.name(), DataTypes.BIGINT());
    types.put(ThawSource.COMMIT_SNAPSHOT_ID, DataTypes.BIGINT());
    types.put(ThawSource.COMMIT_TIMESTAMP, DataTypes.TIMESTAMP_LTZ(3));
    return types;
  }

  public static DataType typeOf(String key) {
    return Objects.requireNonNull(types().get(key));
  }

  public static boolean isOfCommit(String key) {
    return key.equals(ThawSource.COMMIT_SNAPSHOT_ID) || key.equals(ThawSource.COMMIT_TIMESTAMP);
  }

  /** Refuses a column that would make its table unreadable or unwritable. */
  static void check(Column.MetadataColumn column) {
    String key = column.getMetadataKey().orElse(column.getName());
    DataType type = types().get(key);
    if (type == null) {
      throw new InvalidInputException(
          "Column '%s' asks for the metadata '%s', which does not exist. Use one of %s."
              .formatted(column.getName(), key, types().keySet()));
    } else if (!LogicalTypeCasts.supportsExplicitCast(
        type.getLogicalType(), column.getDataType().getLogicalType())) {
      throw new InvalidInputException(
          "Column '%s' is %s, which cannot show '%s'. Declare it as %s."
              .formatted(column.getName(), column.getDataType(), key, type));
    } else if (!isOfCommit(key) && !type.equals(column.getDataType().nullable())) {
      throw new InvalidInputException(
          "Column '%s' is %s. Declare it as %s."
              .formatted(column.getName(), column.getDataType(), type));
    } else if (!column.isVirtual()) {
      throw new InvalidInputException(
          "Metadata column '" + column.getName() + "' cannot be written. Declare it VIRTUAL.");
    }
  }
}
