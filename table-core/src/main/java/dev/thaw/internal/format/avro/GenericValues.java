package dev.thaw.internal.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.jspecify.annotations.Nullable;

/** Decodes Avro's generic values. Unlike Avro's own reader, it checks every length. */
record GenericValues(Block in, boolean prefixedFixed) {
  GenericData.Record record(Schema schema) throws IOException {
    GenericData.Record record = new GenericData.Record(schema);
    for (Schema.Field field : schema.getFields()) {
      record.put(field.pos(), value(field.schema()));
    }
    return record;
  }

  private @Nullable Object value(Schema schema) throws IOException {
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> in.decoder().readBoolean();
      case INT, ENUM -> in.decoder().readInt();
      case LONG -> in.decoder().readLong();
      case FLOAT -> in.decoder().readFloat();
      case DOUBLE -> in.decoder().readDouble();
      case STRING -> new String(bytes(in.readLength()), UTF_8);
      case BYTES -> ByteBuffer.wrap(bytes(in.readLength()));
      case FIXED ->
          ByteBuffer.wrap(
              bytes(
                  prefixedFixed && schema.getProp(AvroSchemas.LOGICAL_TYPE) == null
                      ? in.readLength()
                      : in.checkLength(schema.getFixedSize())));
      case UNION -> value(schema.getTypes().get(in.readBranch(schema.getTypes().size())));
      case RECORD -> record(schema);
      case ARRAY -> items(schema.getElementType());
      case MAP -> entries(schema.getValueType());
    };
  }

  private List<@Nullable Object> items(Schema type) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    for (int count = in.readItemCount(); count > 0; count = in.readItemCount()) {
      for (int i = in.checkLength(count); i > 0; i--) {
        items.add(value(type));
      }
    }
    return items;
  }

  private Map<String, @Nullable Object> entries(Schema type) throws IOException {
    Map<String, @Nullable Object> entries = new HashMap<>();
    for (int count = in.readItemCount(); count > 0; count = in.readItemCount()) {
      for (int i = 0; i < count; i++) {
        entries.put(new String(bytes(in.readLength()), UTF_8), value(type));
      }
    }
    return entries;
  }

  private byte[] bytes(int length) throws IOException {
    byte[] bytes = new byte[length];
    in.decoder().readFixed(bytes);
    return bytes;
  }
}
