package dev.thaw.internal.format.parquet.write;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.Type;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.UUIDType;

/** Converts Iceberg types to Parquet schema elements. */
final class SchemaElements {
  private static final int MAX_INT_DIGITS = 9;

  private SchemaElements() {}

  static SchemaElement of(Field field) {
    SchemaElement element =
        new SchemaElement(field.name())
            .setField_id(field.id())
            .setRepetition_type(
                field.required() ? FieldRepetitionType.REQUIRED : FieldRepetitionType.OPTIONAL);
    Type type = field.type();
    return switch (type.kind()) {
      case BOOLEAN -> as(element, Physical.BOOLEAN);
      case INT -> as(element, Physical.INT32);
      case LONG -> as(element, Physical.INT64);
      case FLOAT -> as(element, Physical.FLOAT);
      case DOUBLE -> as(element, Physical.DOUBLE);
      case DECIMAL -> decimal(element, (DecimalType) type);
      case DATE ->
          as(element, Physical.INT32)
              .setLogicalType(LogicalType.DATE(new DateType()))
              .setConverted_type(ConvertedType.DATE);
      case TIME ->
          as(element, Physical.INT64)
              .setLogicalType(LogicalType.TIME(new TimeType(false, micros())))
              .setConverted_type(ConvertedType.TIME_MICROS);
      case TIMESTAMP, TIMESTAMPTZ ->
          timestamp(element, type.kind() == Type.Kind.TIMESTAMPTZ, micros())
              .setConverted_type(ConvertedType.TIMESTAMP_MICROS);
      case TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          timestamp(
              element, type.kind() == Type.Kind.TIMESTAMPTZ_NS, TimeUnit.NANOS(new NanoSeconds()));
      case STRING ->
          as(element, Physical.BYTE_ARRAY)
              .setLogicalType(LogicalType.STRING(new StringType()))
              .setConverted_type(ConvertedType.UTF8);
      case UUID -> fixed(element, 16).setLogicalType(LogicalType.UUID(new UUIDType()));
      case FIXED -> fixed(element, ((FixedType) type).length());
      case BINARY -> as(element, Physical.BYTE_ARRAY);
      case UNKNOWN ->
          as(element, Physical.INT32).setLogicalType(LogicalType.UNKNOWN(new NullType()));
      case STRUCT -> element;
      case LIST ->
          element
              .setNum_children(1)
              .setLogicalType(LogicalType.LIST(new org.apache.parquet.format.ListType()))
              .setConverted_type(ConvertedType.LIST);
      case MAP ->
          element
              .setNum_children(1)
              .setLogicalType(LogicalType.MAP(new org.apache.parquet.format.MapType()))
              .setConverted_type(ConvertedType.MAP);
      case OPAQUE ->
          throw new UnsupportedFeatureException(
              ("Column '%s' has type %s, which Thaw cannot write. Write this table with another"
                      + " engine.")
                  .formatted(field.name(), type));
    };
  }

  private static SchemaElement as(SchemaElement element, Physical type) {
    return element.setType(type.toThrift());
  }

  private static SchemaElement fixed(SchemaElement element, int length) {
    return as(element, Physical.FIXED_LEN_BYTE_ARRAY).setType_length(length);
  }

  private static TimeUnit micros() {
    return TimeUnit.MICROS(new MicroSeconds());
  }

  private static SchemaElement timestamp(SchemaElement element, boolean utc, TimeUnit unit) {
    return as(element, Physical.INT64)
        .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(utc, unit)));
  }

  private static SchemaElement decimal(SchemaElement element, DecimalType type) {
    int digits = type.precision();
    SchemaElement stored =
        digits > Vector.MAX_LONG_DIGITS
            ? fixed(element, Decimals.bytesFor(digits))
            : as(element, digits > MAX_INT_DIGITS ? Physical.INT64 : Physical.INT32);
    return stored
        .setLogicalType(
            LogicalType.DECIMAL(new org.apache.parquet.format.DecimalType(type.scale(), digits)))
        .setConverted_type(ConvertedType.DECIMAL)
        .setPrecision(digits)
        .setScale(type.scale());
  }
}
