package dev.thaw.flink.common.internal.row;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getLength;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * The table's type and Flink's type of one column, and whether values convert between them.
 *
 * @param column the dotted name in the table
 */
record TypePair(String column, Type table, LogicalType flink) {
  /** Pairs the columns by position. */
  static List<TypePair> columns(StructType table, RowType flink) {
    if (table.size() != flink.getFieldCount()) {
      throw new InvalidInputException(
          "The Flink row has the columns %s, but %s are expected. Give one for each, in that order."
              .formatted(flink.getFieldNames(), table.names()));
    }
    return new TypePair("", table, flink).children();
  }

  /** The pairs inside a nested type that has passed its check. */
  List<TypePair> children() {
    List<LogicalType> inFlink =
        flink.is(LogicalTypeRoot.MULTISET)
            ? List.of(flink.getChildren().get(0), new IntType(false))
            : flink.getChildren();
    List<Field> fields = table.fields();
    return IntStream.range(0, fields.size())
        .mapToObj(
            i ->
                new TypePair(
                    FlinkTypes.child(column, fields.get(i).name()),
                    fields.get(i).type(),
                    inFlink.get(i)))
        .toList();
  }

  /** Fails unless the table can store Flink's values without loss. Children are not checked. */
  void checkWritable() {
    boolean fits =
        switch (table.kind()) {
          case INT -> isAtMostInt();
          case LONG -> isAtMostInt() || flink.is(LogicalTypeRoot.BIGINT);
          case FLOAT -> flink.is(LogicalTypeRoot.FLOAT);
          case DOUBLE -> flink.isAnyOf(LogicalTypeRoot.FLOAT, LogicalTypeRoot.DOUBLE);
          case DECIMAL ->
              hasSameScale() && getPrecision(flink) <= ((DecimalType) table).precision();
          case TIMESTAMP, TIMESTAMPTZ ->
              isSameKind() && getPrecision(flink) <= FlinkTypes.MICROS_PRECISION;
          case BINARY -> flink.isAnyOf(LogicalTypeRoot.BINARY, LogicalTypeRoot.VARBINARY);
          default -> isSameKind();
        };
    if (!fits) {
      throw mismatch(
          "cannot store it without loss. Cast the column, or change its type in the table");
    }
  }

  /** Fails unless Flink's type can represent the table's values. Children are not checked. */
  void checkReadable() {
    boolean fits =
        switch (table.kind()) {
          case INT -> isAtMostInt() || flink.is(LogicalTypeRoot.BIGINT);
          case LONG -> flink.is(LogicalTypeRoot.BIGINT);
          case FLOAT -> flink.isAnyOf(LogicalTypeRoot.FLOAT, LogicalTypeRoot.DOUBLE);
          case DOUBLE -> flink.is(LogicalTypeRoot.DOUBLE);
          case DECIMAL ->
              hasSameScale() && getPrecision(flink) >= ((DecimalType) table).precision();
          case BINARY -> flink.is(LogicalTypeRoot.VARBINARY);
          default -> isSameKind();
        };
    if (!fits) {
      throw mismatch(
          "holds values that Flink's type cannot represent. Declare the column with the table's"
              + " type");
    }
  }

  /** The length of a uuid or fixed. */
  int fixedLength() {
    return table instanceof FixedType fixed ? fixed.length() : 16;
  }

  private boolean isSameKind() {
    return switch (table.kind()) {
      case BOOLEAN -> flink.is(LogicalTypeRoot.BOOLEAN);
      case DATE -> flink.is(LogicalTypeRoot.DATE);
      case TIME -> flink.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE);
      case TIMESTAMP, TIMESTAMP_NS -> flink.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE);
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> flink.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
      case STRING -> flink.isAnyOf(LogicalTypeRoot.CHAR, LogicalTypeRoot.VARCHAR);
      case UUID, FIXED ->
          (flink.is(LogicalTypeRoot.BINARY) && getLength(flink) == fixedLength())
              || (flink.is(LogicalTypeRoot.VARBINARY) && getLength(flink) >= fixedLength());
      // The column holds only nulls, which every type can represent.
      case UNKNOWN -> true;
      case STRUCT -> flink instanceof RowType row && row.getFieldCount() == table.fields().size();
      case LIST -> flink.is(LogicalTypeRoot.ARRAY);
      case MAP -> flink.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET);
      default -> false;
    };
  }

  private boolean isAtMostInt() {
    return flink.isAnyOf(
        LogicalTypeRoot.TINYINT, LogicalTypeRoot.SMALLINT, LogicalTypeRoot.INTEGER);
  }

  private boolean hasSameScale() {
    return flink.is(LogicalTypeRoot.DECIMAL) && getScale(flink) == ((DecimalType) table).scale();
  }

  private InvalidInputException mismatch(String problem) {
    return new InvalidInputException(
        "Column '%s' is %s in Flink, but the table's %s %s."
            .formatted(column, flink, table, problem));
  }

  InvalidInputException cannotStore(Object value) {
    return new InvalidInputException(
        "Column '%s' has type %s and cannot hold %s. Correct or filter the row."
            .formatted(column, table, value));
  }

  InvalidInputException cannotRead(Object value) {
    return new InvalidInputException(
        "Column '%s' is declared %s, but the table holds %s in it. Declare a type that allows this."
            .formatted(column, flink, value));
  }
}
