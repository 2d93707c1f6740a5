package dev.thaw.elasticsearch.internal;

import java.io.Serializable;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** A row's document id: its key as text. Different keys always have different ids. */
final class DocumentIds implements KeySelector<RowData, String> {
  private static final long serialVersionUID = 1L;

  private interface Part extends Function<RowData, String>, Serializable {}

  private final List<Part> parts;

  DocumentIds(RowType row, List<Integer> key) {
    parts = key.stream().map(at -> part(row.getFields().get(at), at)).toList();
  }

  @Override
  public String getKey(RowData row) {
    return parts.size() == 1
        ? parts.get(0).apply(row)
        : parts.stream()
            .map(part -> part.apply(row).replace("\\", "\\\\").replace("_", "\\_"))
            .collect(Collectors.joining("_"));
  }

  private static Part part(RowType.RowField column, int at) {
    RowData.FieldGetter getter = RowData.createFieldGetter(column.getType(), at);
    return switch (column.getType().getTypeRoot()) {
      case BOOLEAN,
          TINYINT,
          SMALLINT,
          INTEGER,
          BIGINT,
          DECIMAL,
          CHAR,
          VARCHAR,
          TIMESTAMP_WITHOUT_TIME_ZONE,
          TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          row -> String.valueOf(getter.getFieldOrNull(row));
      case DATE -> row -> LocalDate.ofEpochDay(row.getInt(at)).toString();
      case TIME_WITHOUT_TIME_ZONE ->
          row -> LocalTime.ofNanoOfDay(row.getInt(at) * 1_000_000L).toString();
      case BINARY, VARBINARY -> row -> HexFormat.of().formatHex(row.getBinary(at));
      default ->
          throw new ValidationException(
              "Key column '%s' is of type %s, which cannot be a document's id. Cast it to STRING."
                  .formatted(column.getName(), column.getType()));
    };
  }
}
