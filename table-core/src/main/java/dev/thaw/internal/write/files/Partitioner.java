package dev.thaw.internal.write.files;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.Transforms;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.StructType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the partition of each row of a batch. */
public final class Partitioner {
  private final PartitionSpec spec;
  private final List<@Nullable Leaf> sources = new ArrayList<>();

  public Partitioner(PartitionSpec spec, StructType columns) {
    this.spec = spec;
    for (PartitionField field : spec.fields()) {
      sources.add(
          field.transform().kind() == Transform.Kind.VOID
              ? null
              : Leaf.of(columns, field.sourceId()));
    }
  }

  /** The rows of each partition, in order. */
  public Map<Partition, IntArrayList> split(Batch batch) {
    Map<Partition, IntArrayList> rows = new LinkedHashMap<>();
    for (int row = 0; row < batch.size(); row++) {
      rows.computeIfAbsent(partitionOf(batch, row), partition -> new IntArrayList()).add(row);
    }
    return rows;
  }

  private Partition partitionOf(Batch batch, int row) {
    @Nullable Object[] values = new Object[sources.size()];
    for (int i = 0; i < values.length; i++) {
      Leaf source = sources.get(i);
      if (source != null) {
        values[i] =
            valueOf(
                spec.fields().get(i), source, Scalars.get(source.type(), source.in(batch), row));
      }
    }
    return Partition.of(spec.id(), values);
  }

  private static @Nullable Object valueOf(
      PartitionField field, Leaf source, @Nullable Object scalar) {
    Object value = Transforms.apply(field.transform(), source.type(), scalar);
    boolean overflows =
        (value instanceof Long hour
                && field.transform().kind() == Transform.Kind.HOUR
                && hour != hour.intValue())
            || (value instanceof BigDecimal decimal
                && decimal.unscaledValue().bitLength()
                    >= 8 * Decimals.bytesFor(((DecimalType) source.type()).precision()));
    if (overflows) {
      throw new InvalidInputException(
          ("Column '%s' holds a value whose partition under %s is out of range. Correct the value,"
                  + " or change the partitioning.")
              .formatted(source.field().name(), field.transform()));
    }
    return value;
  }
}
