package dev.thaw.internal.snapshot.manifest;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.format.avro.IdMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** An Avro record of a manifest or manifest list, whose fields are reached by Iceberg field id. */
record AvroRecord(GenericRecord raw, Shape shape) {

  /** The field positions of one record schema, and the shapes of the records inside it. */
  static final class Shape {
    private final Schema schema;
    private final Int2ObjectMap<Schema.Field> fields = new Int2ObjectOpenHashMap<>();
    private final Int2ObjectMap<Shape> nested = new Int2ObjectOpenHashMap<>();

    Shape(Schema schema) {
      this.schema = schema;
      for (Schema.Field field : schema.getFields()) {
        if (field.getObjectProp(ManifestSchemas.FIELD_ID) instanceof Integer id) {
          fields.put(id.intValue(), field);
        }
      }
    }

    private Schema.Field field(int id) {
      Schema.Field field = fields.get(id);
      if (field == null) {
        throw new IllegalArgumentException("it has no field with id " + id);
      }
      return field;
    }

    /** The shape of a field's record, or of the records in its array. */
    Shape inside(int id) {
      Shape known = nested.get(id);
      if (known == null) {
        Schema type = ManifestSchemas.withoutNull(field(id).schema());
        known =
            new Shape(
                type.getType() == Schema.Type.ARRAY
                    ? ManifestSchemas.withoutNull(type.getElementType())
                    : type);
        nested.put(id, known);
      }
      return known;
    }

    AvroRecord newRecord() {
      return new AvroRecord(new GenericData.Record(schema), this);
    }

    int positionOf(int id) {
      Schema.Field field = fields.get(id);
      return field == null ? -1 : field.pos();
    }

    Schema typeAt(int position) {
      return ManifestSchemas.withoutNull(schema.getFields().get(position).schema());
    }

    int size() {
      return schema.getFields().size();
    }
  }

  /** Sets a field, unless this format version lacks it. */
  AvroRecord set(int id, @Nullable Object value) {
    int position = shape.positionOf(id);
    if (position >= 0) {
      raw.put(position, value instanceof Bytes bytes ? ByteBuffer.wrap(bytes.array()) : value);
    }
    return this;
  }

  /** Sets one of Iceberg's maps, which is an array of key and value records. */
  AvroRecord setMap(int id, Map<Integer, ?> map) {
    Shape pair = shape.inside(id);
    List<GenericRecord> pairs = new ArrayList<>();
    map.forEach(
        (key, value) -> {
          GenericRecord entry = pair.newRecord().raw();
          entry.put(0, key);
          entry.put(1, value instanceof Bytes bytes ? ByteBuffer.wrap(bytes.array()) : value);
          pairs.add(entry);
        });
    return set(id, pairs.isEmpty() ? null : pairs);
  }

  @Nullable Object find(int id) {
    int position = shape.positionOf(id);
    return position < 0 ? null : raw.get(position);
  }

  private Object get(int id) {
    Object value = find(id);
    if (value == null) {
      throw new IllegalArgumentException("the required field with id " + id + " is absent");
    }
    return value;
  }

  String text(int id) {
    return get(id).toString();
  }

  long number(int id) {
    return ((Number) get(id)).longValue();
  }

  long number(int id, long fallback) {
    return find(id) instanceof Number value ? value.longValue() : fallback;
  }

  @Nullable Long findNumber(int id) {
    return find(id) instanceof Number value ? value.longValue() : null;
  }

  @Nullable Bytes findBytes(int id) {
    return find(id) instanceof ByteBuffer value ? Bytes.copyOf(value) : null;
  }

  AvroRecord record(int id) {
    return new AvroRecord((GenericRecord) get(id), shape.inside(id));
  }

  /** The elements of an array; none if it is absent. */
  <T> List<T> list(int id, Function<Object, T> element) {
    if (!(find(id) instanceof List<?> values)) {
      return List.of();
    }
    List<T> elements = new ArrayList<>(values.size());
    values.forEach(value -> elements.add(element.apply(value)));
    return List.copyOf(elements);
  }

  /** One of Iceberg's maps, of {@code Long}s or {@code Bytes}. */
  <V> Map<Integer, V> map(int id, Class<V> type) {
    Object stored = find(id);
    if (stored == null) {
      return Map.of();
    } else if (stored instanceof IdMap<?> compact) {
      return compact.of(type);
    }
    Map<Integer, V> map = new HashMap<>();
    for (GenericRecord pair : list(id, GenericRecord.class::cast)) {
      if (pair.get(1) != null) {
        Object value = pair.get(1) instanceof ByteBuffer bytes ? Bytes.copyOf(bytes) : pair.get(1);
        map.put((Integer) pair.get(0), type.cast(value));
      }
    }
    return Map.copyOf(map);
  }
}
