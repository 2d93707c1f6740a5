package dev.thaw.flink.common.internal.row;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getLength;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.List;
import java.util.UUID;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BinaryType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/** Converts types between Flink and Iceberg. */
public final class FlinkTypes {
  static final int MICROS_PRECISION = 6;
  static final int NANOS_PRECISION = 9;

  private FlinkTypes() {}

  /** A nullable type. Inside it, required fields are NOT NULL. */
  public static LogicalType toFlink(Type type) {
    return toFlink("", type);
  }

  public static RowType toFlink(StructType type) {
    return row("", type);
  }

  private static RowType row(String parent, StructType type) {
    return new RowType(
        type.fields().stream()
            .map(field -> new RowType.RowField(field.name(), toFlink(parent, field), field.doc()))
            .toList());
  }

  private static LogicalType toFlink(String parent, Field field) {
    return toFlink(child(parent, field.name()), field.type()).copy(!field.required());
  }

  private static LogicalType toFlink(String column, Type type) {
    List<Field> fields = type.fields();
    return switch (type.kind()) {
      case BOOLEAN -> new BooleanType();
      case INT -> new IntType();
      case LONG -> new BigIntType();
      case FLOAT -> new FloatType();
      case DOUBLE -> new DoubleType();
      case DECIMAL -> decimal(column, (DecimalType) type);
      case DATE -> new DateType();
      // Flink holds a time as milliseconds, whatever its precision says.
      case TIME -> new TimeType(3);
      case TIMESTAMP -> new TimestampType(MICROS_PRECISION);
      case TIMESTAMPTZ -> new LocalZonedTimestampType(MICROS_PRECISION);
      case TIMESTAMP_NS -> new TimestampType(NANOS_PRECISION);
      case TIMESTAMPTZ_NS -> new LocalZonedTimestampType(NANOS_PRECISION);
      // Flink's NULL type has no serializer, and the planner refuses it in a row.
      case STRING, UNKNOWN -> new VarCharType(VarCharType.MAX_LENGTH);
      case UUID -> new BinaryType(16);
      case FIXED -> new BinaryType(((FixedType) type).length());
      case BINARY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
      case STRUCT -> row(column, (StructType) type);
      case LIST -> new ArrayType(toFlink(column, fields.get(0)));
      case MAP ->
          new org.apache.flink.table.types.logical.MapType(
              toFlink(column, fields.get(0)), toFlink(column, fields.get(1)));
      case OPAQUE -> throw notInFlink(column, type);
    };
  }

  private static LogicalType decimal(String column, DecimalType type) {
    if (type.scale() < 0 || type.scale() > type.precision()) {
      throw notInFlink(column, type);
    }
    return new org.apache.flink.table.types.logical.DecimalType(type.precision(), type.scale());
  }

  private static UnsupportedFeatureException notInFlink(String column, Type type) {
    return new UnsupportedFeatureException(
        "Type "
            + type
            + (column.isEmpty() ? "" : " of column '" + column + "'")
            + " cannot be used from Flink. Leave the column out.");
  }

  /** Converts a column for a table of this format version. All field ids are 0. */
  public static Field toThaw(String name, LogicalType type, int formatVersion) {
    return field("", name, type, formatVersion);
  }

  private static Field field(String parent, String name, LogicalType type, int formatVersion) {
    return Field.optional(name, toThawType(child(parent, name), type, formatVersion))
        .withRequired(!type.isNullable());
  }

  private static Type toThawType(String column, LogicalType type, int formatVersion) {
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Types.BOOLEAN;
      case TINYINT, SMALLINT, INTEGER -> Types.INT;
      case BIGINT -> Types.LONG;
      case FLOAT -> Types.FLOAT;
      case DOUBLE -> Types.DOUBLE;
      case DECIMAL -> Types.decimal(getPrecision(type), getScale(type));
      case DATE -> Types.DATE;
      case TIME_WITHOUT_TIME_ZONE -> Types.TIME;
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          needsNanos(column, type, formatVersion) ? Types.TIMESTAMP_NS : Types.TIMESTAMP;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          needsNanos(column, type, formatVersion) ? Types.TIMESTAMPTZ_NS : Types.TIMESTAMPTZ;
      case CHAR, VARCHAR -> Types.STRING;
      case BINARY -> Types.fixed(getLength(type));
      case VARBINARY -> Types.BINARY;
      case ARRAY -> new ListType(field(column, "element", children.get(0), formatVersion));
      case MAP -> map(column, children.get(0), children.get(1), formatVersion);
      case MULTISET -> map(column, children.get(0), new IntType(false), formatVersion);
      case ROW ->
          new StructType(
              ((RowType) type)
                  .getFields().stream()
                      .map(
                          member ->
                              field(column, member.getName(), member.getType(), formatVersion)
                                  .withDoc(member.getDescription().orElse(null)))
                      .toList());
      default ->
          throw new InvalidInputException(
              ("Column '%s' has type %s, which Thaw cannot store. Cast it to another type, or leave"
                      + " it out.")
                  .formatted(column, type));
    };
  }

  private static MapType map(String column, LogicalType key, LogicalType value, int formatVersion) {
    return new MapType(
        field(column, "key", key, formatVersion).withRequired(true),
        field(column, "value", value, formatVersion));
  }

  private static boolean needsNanos(String column, LogicalType timestamp, int formatVersion) {
    boolean nanos = getPrecision(timestamp) > MICROS_PRECISION;
    if (nanos && formatVersion < 3) {
      throw new InvalidInputException(
          ("Column '%s' has type %s, but format version %s keeps only microseconds. Use a precision"
                  + " of at most 6, or set 'format-version' to '3'.")
              .formatted(column, timestamp, formatVersion));
    }
    return nanos;
  }

  /** The dotted name of a field, for errors. */
  static String child(String parent, String name) {
    return parent.isEmpty() ? name : parent + "." + name;
  }
}
