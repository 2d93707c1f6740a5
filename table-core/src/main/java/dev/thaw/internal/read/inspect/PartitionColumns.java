package dev.thaw.internal.read.inspect;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One struct for the fields of all of a table's specs whose source column exists, in id order. */
final class PartitionColumns {
  private final Layout layout;
  private final ListingColumns<Map<Integer, @Nullable Object>> columns = new ListingColumns<>();
  private final Map<Integer, PartitionField> fields = new TreeMap<>();

  PartitionColumns(Layout layout) {
    this.layout = layout;
    Map<Integer, String> names = new HashMap<>();
    for (PartitionSpec spec : layout.specs()) {
      for (PartitionField field : spec.fields()) {
        if (layout.schema().findField(field.sourceId()).isPresent()
            && !layout.typeOf(field).equals(Types.UNKNOWN)) {
          names.put(field.id(), field.name());
          // Format version 1 drops a field by making it void, which has another type.
          fields.merge(
              field.id(),
              field,
              (old, next) -> next.transform().kind() == Transform.Kind.VOID ? old : next);
        }
      }
    }
    fields.forEach(
        (id, field) -> {
          String name = requireNonNull(names.get(id));
          boolean reused =
              fields.keySet().stream()
                  .anyMatch(other -> other > id && name.equals(names.get(other)));
          Type type = layout.typeOf(field);
          columns.optional(
              reused ? name + "_" + id : name, type, values -> toJava(type, values.get(id)));
        });
  }

  static @Nullable Object toJava(Type type, @Nullable Object scalar) {
    return scalar == null ? null : JavaScalars.toJava(type, scalar);
  }

  boolean isEmpty() {
    return fields.isEmpty();
  }

  StructType type() {
    return columns.type();
  }

  /** Values by field id. A field that the partition's spec lacks is absent rather than null. */
  Map<Integer, @Nullable Object> valuesOf(Partition partition) {
    List<PartitionField> own = layout.spec(partition.specId()).fields();
    Map<Integer, @Nullable Object> values = new HashMap<>();
    for (int i = 0; i < own.size(); i++) {
      if (fields.containsKey(own.get(i).id())) {
        values.put(own.get(i).id(), partition.values().get(i));
      }
    }
    return values;
  }

  Row row(Partition partition) {
    return columns.row(valuesOf(partition));
  }
}
