package dev.thaw.internal.snapshot.manifest;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.format.avro.AvroSchemas;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Partition values in a manifest's Avro record. */
final class PartitionAvro {
  private PartitionAvro() {}

  /** Uses the manifest's own types, so it needs no column of the table and reads any transform. */
  static Partition read(PartitionSpec spec, AvroRecord record) {
    AvroRecord.Shape shape = record.shape();
    // Format version 1 did not keep partition field ids stable.
    boolean byId = true;
    for (PartitionField field : spec.fields()) {
      byId &= shape.positionOf(field.id()) >= 0;
    }
    if (!byId && shape.size() != spec.fields().size()) {
      throw new IllegalArgumentException("its partition fields are not those of spec " + spec.id());
    }
    @Nullable Object[] values = new Object[spec.fields().size()];
    for (int i = 0; i < values.length; i++) {
      int position = byId ? shape.positionOf(spec.fields().get(i).id()) : i;
      Object value = record.raw().get(position);
      values[i] = value == null ? null : toScalar(shape.typeAt(position), value);
    }
    return Partition.of(spec.id(), values);
  }

  private static Object toScalar(Schema type, Object value) {
    if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    } else if (value instanceof Float || value instanceof Double) {
      return ((Number) value).doubleValue();
    } else if (value instanceof Number number) {
      return number.longValue();
    } else if (value instanceof CharSequence text) {
      return "uuid".equals(type.getProp("logicalType"))
          ? JavaScalars.fromJava(
              Field.optional("partition", Types.UUID), UUID.fromString(text.toString()))
          : Bytes.utf8(text.toString());
    }
    Bytes bytes = Bytes.copyOf((ByteBuffer) value);
    return "decimal".equals(type.getProp("logicalType"))
        ? new BigDecimal(
            new BigInteger(bytes.array()),
            type.getObjectProp("scale") instanceof Integer scale ? scale : 0)
        : bytes;
  }

  static Schema schema(PartitionSpec spec, List<Type> types) {
    List<Schema.Field> fields = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      PartitionField field = spec.fields().get(i);
      // Readers match by id, so a name that Avro cannot hold only needs to be unique.
      String name =
          field.name().matches("[A-Za-z_][A-Za-z0-9_]*")
              ? field.name()
              : "_partition_" + field.id();
      fields.add(ManifestSchemas.optional(field.id(), name, avroType(field.id(), types.get(i))));
    }
    return ManifestSchemas.record("r102", fields);
  }

  private static Schema avroType(int fieldId, Type type) {
    return switch (type.kind()) {
      // Iceberg's library reads a length before a fixed value, whatever the schema says.
      case FIXED -> Schema.create(Schema.Type.BYTES);
      case UNKNOWN, STRUCT, LIST, MAP, OPAQUE ->
          throw new UnsupportedFeatureException(
              "A partition field has an unknown transform or column, so its files cannot be"
                  + " changed. Use the engine that wrote them.");
      default -> AvroSchemas.valueSchema(fieldId, type);
    };
  }

  static GenericRecord write(Partition partition, AvroRecord.Shape shape) {
    GenericRecord record = shape.newRecord().raw();
    for (int i = 0; i < partition.values().size(); i++) {
      Object scalar = partition.values().get(i);
      record.put(i, scalar == null ? null : toAvro(shape.typeAt(i), scalar));
    }
    return record;
  }

  private static Object toAvro(Schema type, Object scalar) {
    return switch (type.getType()) {
      case BOOLEAN -> (Long) scalar != 0;
      case INT -> ((Long) scalar).intValue();
      case FLOAT -> ((Double) scalar).floatValue();
      case STRING -> new Utf8(((Bytes) scalar).array());
      case BYTES -> ByteBuffer.wrap(((Bytes) scalar).array());
      case FIXED ->
          new GenericData.Fixed(
              type,
              scalar instanceof BigDecimal decimal
                  ? Decimals.toFixed(decimal.unscaledValue(), type.getFixedSize())
                  : ((Bytes) scalar).array());
      default -> scalar;
    };
  }
}
