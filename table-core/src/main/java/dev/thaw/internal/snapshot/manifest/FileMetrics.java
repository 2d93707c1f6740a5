package dev.thaw.internal.snapshot.manifest;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file's column statistics by field id, as manifests hold them. Any entry may be absent. */
public record FileMetrics(
    Map<Integer, Long> columnSizes,
    Map<Integer, Long> valueCounts,
    Map<Integer, Long> nullCounts,
    Map<Integer, Long> nanCounts,
    Map<Integer, Bytes> lowerBounds,
    Map<Integer, Bytes> upperBounds) {
  public static final FileMetrics NONE =
      new FileMetrics(Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), Map.of());

  public ValueRange range(Field field) {
    Long values = valueCounts.get(field.id());
    Long nulls = nullCounts.get(field.id());
    Long nans = nanCounts.get(field.id());
    if (field.type().isNested()) {
      return ValueRange.ANY;
    }
    // Iceberg's library counts floats as it writes them, and so misses the nulls of a struct around
    // them.
    boolean mayHaveNull = nulls == null || nulls > 0 || field.type().isFloatingPoint();
    boolean onlyNulls = values != null && values.equals(nulls);
    return new ValueRange(
        bound(field.type(), lowerBounds.get(field.id())),
        bound(field.type(), upperBounds.get(field.id())),
        !onlyNulls,
        mayHaveNull,
        !onlyNulls && field.type().isFloatingPoint() && (nans == null || nans > 0));
  }

  static @Nullable Object bound(Type type, @Nullable Bytes binary) {
    // Writers disagree on the order of UUIDs: signed in Iceberg's library, unsigned in Parquet.
    return binary == null || type.kind() == Type.Kind.UUID
        ? null
        : Scalars.fromBinary(type, binary);
  }
}
