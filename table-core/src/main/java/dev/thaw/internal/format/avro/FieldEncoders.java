package dev.thaw.internal.format.avro;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.ListType;
import dev.thaw.schema.Type;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.apache.avro.io.Encoder;

/** Encodes vectors in the layout of {@link AvroSchemas}. */
final class FieldEncoders {
  interface FieldEncoder {
    void encode(Vector vector, int row, Encoder out) throws IOException;
  }

  private FieldEncoders() {}

  static FieldEncoder[] allOf(List<Field> fields) {
    return fields.stream().map(FieldEncoders::of).toArray(FieldEncoder[]::new);
  }

  private static FieldEncoder of(Field field) {
    FieldEncoder value = nonNull(field);
    if (AvroSchemas.isUnion(field)) {
      return (vector, row, out) -> {
        if (vector.isNull(row)) {
          out.writeIndex(0);
        } else {
          out.writeIndex(1);
          value.encode(vector, row, out);
        }
      };
    }
    return !field.required()
        ? value
        : (vector, row, out) -> {
          if (vector.isNull(row)) {
            throw cannotStore(field, "a null");
          }
          value.encode(vector, row, out);
        };
  }

  private static FieldEncoder nonNull(Field field) {
    Type type = field.type();
    return switch (type.kind()) {
      case UNKNOWN, OPAQUE -> (vector, row, out) -> out.writeNull();
      case BOOLEAN -> (vector, row, out) -> out.writeBoolean(((IntVector) vector).get(row) != 0);
      case INT, DATE -> (vector, row, out) -> out.writeInt(((IntVector) vector).get(row));
      case FLOAT ->
          (vector, row, out) -> out.writeFloat(Float.intBitsToFloat(((IntVector) vector).get(row)));
      case DOUBLE ->
          (vector, row, out) ->
              out.writeDouble(Double.longBitsToDouble(((LongVector) vector).get(row)));
      case LONG, TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          (vector, row, out) -> out.writeLong(((LongVector) vector).get(row));
      case STRING, BINARY ->
          (vector, row, out) -> {
            BytesVector bytes = (BytesVector) vector;
            out.writeBytes(bytes.data(), bytes.start(row), bytes.length(row));
          };
      case UUID -> fixed(field, 16);
      case FIXED -> fixed(field, ((FixedType) type).length());
      case DECIMAL -> decimal(field, Decimals.bytesFor(((DecimalType) type).precision()));
      case STRUCT -> struct(type.fields());
      case LIST -> repeated(of(((ListType) type).element()));
      case MAP -> repeated(struct(type.fields()));
    };
  }

  private static FieldEncoder fixed(Field field, int length) {
    return (vector, row, out) -> {
      BytesVector bytes = (BytesVector) vector;
      if (bytes.length(row) != length) {
        throw cannotStore(field, bytes.length(row) + " bytes");
      }
      out.writeFixed(bytes.data(), bytes.start(row), length);
    };
  }

  private static FieldEncoder decimal(Field field, int length) {
    ByteBuffer narrow = ByteBuffer.allocate(Long.BYTES);
    return (vector, row, out) -> {
      byte[] data;
      int start = 0;
      int end = Long.BYTES;
      if (vector instanceof BytesVector wide) {
        data = wide.data();
        start = wide.start(row);
        end = wide.end(row);
      } else {
        data = narrow.putLong(0, ((LongVector) vector).get(row)).array();
      }
      if (!Decimals.fits(data, start, end, length)) {
        throw cannotStore(field, "a number of that many digits");
      }
      out.writeFixed(data, end - length, length);
    };
  }

  private static FieldEncoder struct(List<Field> fields) {
    FieldEncoder[] encoders = allOf(fields);
    return (vector, row, out) -> {
      for (int i = 0; i < encoders.length; i++) {
        encoders[i].encode(((StructVector) vector).field(i), row, out);
      }
    };
  }

  /** In binary form, Avro's map is the same as an array of key and value records. */
  private static FieldEncoder repeated(FieldEncoder item) {
    return (vector, row, out) -> {
      ListVector list = (ListVector) vector;
      out.writeArrayStart();
      out.setItemCount(list.end(row) - list.start(row));
      for (int i = list.start(row); i < list.end(row); i++) {
        out.startItem();
        item.encode(list.elements(), i, out);
      }
      out.writeArrayEnd();
    };
  }

  private static InvalidInputException cannotStore(Field field, String value) {
    return new InvalidInputException(
        "Column '" + field + "' cannot hold " + value + ". Correct the row.");
  }
}
