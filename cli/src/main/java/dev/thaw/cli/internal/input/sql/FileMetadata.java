package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.ListedFile;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;

/** The metadata columns of Flink's filesystem connector. */
final class FileMetadata {
  private static final String PATH = "file.path";
  private static final String NAME = "file.name";
  private static final String SIZE = "file.size";
  private static final String MODIFIED = "file.modification-time";

  private FileMetadata() {}

  static Map<String, DataType> types() {
    return new TreeMap<>(
        Map.of(
            PATH, DataTypes.STRING().notNull(),
            NAME, DataTypes.STRING().notNull(),
            SIZE, DataTypes.BIGINT().notNull(),
            MODIFIED, DataTypes.TIMESTAMP_LTZ(3).notNull()));
  }

  static Object value(String key, ListedFile file) {
    return switch (key) {
      case PATH -> StringData.fromString(file.path().getPath());
      case NAME -> StringData.fromString(file.path().getName());
      case SIZE -> file.size();
      case MODIFIED -> TimestampData.fromEpochMillis(file.modified());
      default -> throw new IllegalArgumentException(key);
    };
  }
}
