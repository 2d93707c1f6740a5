package dev.thaw.flink.sql.internal.sink;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Puts declared columns into the table's order, with nulls for those that are left out. */
final class TableColumns implements MapFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowData.FieldGetter[] getters;

  private TableColumns(Schema schema, RowType declared) {
    getters =
        schema.struct().names().stream()
            .map(name -> getter(declared, declared.getFieldIndex(name)))
            .toArray(RowData.FieldGetter[]::new);
  }

  private static RowData.FieldGetter getter(RowType declared, int position) {
    return position < 0
        ? row -> null
        : RowData.createFieldGetter(declared.getTypeAt(position).copy(true), position);
  }

  /** The type of the arranged rows. */
  static RowType type(Schema schema, RowType declared) {
    List<RowType.RowField> fields =
        new ArrayList<>(FlinkTypes.toFlink(schema.struct()).getFields());
    declared
        .getFields()
        .forEach(field -> fields.set(schema.struct().indexOf(field.getName()), field));
    return new RowType(false, fields);
  }

  /** Refuses to leave out a column for which null would be wrong. */
  static void checkOmitted(Schema schema, List<String> given) {
    for (Field column : schema.columns()) {
      if (!given.contains(column.name()) && (column.required() || column.writeDefault() != null)) {
        throw new InvalidInputException(
            "Column '"
                + column.name()
                + "' is left out, but "
                + (column.writeDefault() == null
                    ? "it is required"
                    : "Flink would write null instead of its default " + column.writeDefault())
                + ". Give it a value.");
      }
    }
  }

  static DataStream<RowData> arrange(DataStream<RowData> rows, Schema schema, RowType declared) {
    if (declared.getFieldNames().equals(schema.struct().names())) {
      return rows;
    }
    DataStream<RowData> arranged =
        rows.map(new TableColumns(schema, declared), InternalTypeInfo.of(type(schema, declared)))
            .name("Arrange columns");
    // With another parallelism, a key's changes would go to several subtasks and lose their order.
    arranged
        .getTransformation()
        .setParallelism(rows.getParallelism(), rows.getTransformation().isParallelismConfigured());
    return arranged;
  }

  @Override
  public RowData map(RowData row) {
    GenericRowData arranged = new GenericRowData(row.getRowKind(), getters.length);
    for (int i = 0; i < getters.length; i++) {
      arranged.setField(i, getters[i].getFieldOrNull(row));
    }
    return arranged;
  }
}
