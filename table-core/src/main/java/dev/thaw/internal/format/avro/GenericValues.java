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
record GenericValues(Block in, boolean prefixedFixed, IdMap.Decoder maps) {

  /**
   * A schema in a form that is quicker to follow than Avro's own.
   *
   * @param parts its fields, branches, items or values
   */
  record Shape(Schema schema, Schema.Type type, Shape[] parts) {
    static Shape of(Schema schema) {
      Shape[] parts = SchemaCache.childrenOf(schema).stream().map(Shape::of).toArray(Shape[]::new);
      return new Shape(schema, schema.getType(), parts);
    }
  }

  GenericData.Record record(Shape shape) throws IOException {
    GenericData.Record record = new GenericData.Record(shape.schema);
    Shape[] fields = shape.parts();
    for (int i = 0; i < fields.length; i++) {
      record.put(i, value(fields[i]));
    }
    return record;
  }

  private @Nullable Object value(Shape declared) throws IOException {
    Shape shape = declared;
    while (shape.type == Schema.Type.UNION) {
      shape = shape.parts()[in.readBranch(shape.parts().length)];
    }
    return switch (shape.type) {
      case NULL, UNION -> null;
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
                  prefixedFixed && shape.schema.getProp(AvroSchemas.LOGICAL_TYPE) == null
                      ? in.readLength()
                      : in.checkLength(shape.schema.getFixedSize())));
      case RECORD -> record(shape);
      case ARRAY -> array(shape.parts()[0]);
      case MAP -> entries(shape.parts()[0]);
    };
  }

  private Object array(Shape item) throws IOException {
    if (item.type == Schema.Type.RECORD
        && item.parts().length == 2
        && item.parts()[0].type == Schema.Type.INT) {
      if (item.parts()[1].type == Schema.Type.LONG) {
        return maps.readCounts();
      } else if (item.parts()[1].type == Schema.Type.BYTES) {
        return maps.readBounds();
      }
    }
    List<@Nullable Object> items = new ArrayList<>();
    for (int count = in.readItemCount(); count > 0; count = in.readItemCount()) {
      for (int i = in.checkLength(count); i > 0; i--) {
        items.add(value(item));
      }
    }
    return items;
  }

  private Map<String, @Nullable Object> entries(Shape value) throws IOException {
    Map<String, @Nullable Object> entries = new HashMap<>();
    for (int count = in.readItemCount(); count > 0; count = in.readItemCount()) {
      for (int i = 0; i < count; i++) {
        entries.put(new String(bytes(in.readLength()), UTF_8), value(value));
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
