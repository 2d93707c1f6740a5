package dev.thaw.cli.internal.input.sql;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.RowConverter;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.error.InvalidInputException;
import java.io.Serializable;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.utils.PartitionPathUtils;
import org.jspecify.annotations.Nullable;

/**
 * The columns whose values are in folder names such as {@code region=eu}.
 *
 * @param nullName the value in a folder's name that stands for null
 */
record PartitionFolders(RowType columns, String nullName, ZoneId zone) implements Serializable {
  /** Flink's planner misreads other types when it prunes partitions. */
  boolean canBePruned() {
    return columns.getChildren().stream()
        .allMatch(
            type ->
                type.is(LogicalTypeRoot.DATE)
                    || type.isAnyOf(
                        LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.INTEGER_NUMERIC));
  }

  GenericRowData values(ListedFile file) {
    Map<String, String> folders =
        PartitionPathUtils.extractPartitionSpecFromPath(file.path().getParent());
    for (String key : columns.getFieldNames()) {
      if (!folders.containsKey(key)) {
        throw new InvalidInputException(
            "%s is in no folder named %s=VALUE, so its rows have no partition. Move it, or start"
                    .formatted(file, key)
                + " its name with _ to leave it out.");
      }
    }
    try {
      return values(folders);
    } catch (BadValue e) {
      throw new InvalidInputException(
          file + ", in the folder name for " + e.column() + ": " + e.problem(), e);
    }
  }

  GenericRowData values(Map<String, String> partition) {
    ObjectNode values = JsonNodeFactory.instance.objectNode();
    for (RowType.RowField column : columns.getFields()) {
      String text = partition.get(column.getName());
      if (text != null && !text.equals(nullName)) {
        // Flink's writer names the folder of a date by its number of days since 1970.
        boolean isDays = column.getType().is(LogicalTypeRoot.DATE) && text.matches("-?\\d{1,5}");
        values.put(
            column.getName(),
            isDays ? LocalDate.ofEpochDay(Long.parseLong(text)).toString() : text);
      }
    }
    return new RowConverter(columns, new ValueOptions("json", Map.of(), zone))
        .convert(values, MissingNode.getInstance());
  }

  /** Formats partition values as Flink's planner expects them. */
  Map<String, @Nullable String> formatted(GenericRowData values) {
    Map<String, @Nullable String> partition = new LinkedHashMap<>();
    for (int i = 0; i < values.getArity(); i++) {
      partition.put(
          columns.getFieldNames().get(i),
          !values.isNullAt(i) && columns.getTypeAt(i).is(LogicalTypeRoot.DATE)
              ? LocalDate.ofEpochDay(values.getInt(i)).toString()
              : Objects.toString(values.getField(i), null));
    }
    return partition;
  }
}
