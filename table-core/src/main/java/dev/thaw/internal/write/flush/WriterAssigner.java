package dev.thaw.internal.write.flush;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.Transforms;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;

/**
 * Decides which of several parallel writers gets a row, by the hash of its primary key or, if the
 * table has none, of its partition. Not thread-safe.
 */
public final class WriterAssigner {
  private final int[] positions;
  private final StructType columns;
  private final Batch row;
  private final IntSupplier hash;

  public WriterAssigner(Schema schema, PartitionSpec spec) {
    List<PartitionField> fields =
        spec.fields().stream()
            .filter(field -> field.transform().kind() != Transform.Kind.VOID)
            .toList();
    positions =
        columnsHolding(
            schema,
            schema.hasKey()
                ? schema.keyIds()
                : fields.stream().map(PartitionField::sourceId).toList());
    columns = new StructType(Arrays.stream(positions).mapToObj(schema.struct()::field).toList());
    row = Batch.empty(columns);
    hash = schema.hasKey() ? keyHash(schema.keyIds()) : partitionHash(fields);
  }

  /** The positions of the top-level columns that are or contain these fields. */
  public static int[] columnsHolding(Schema schema, List<Integer> fieldIds) {
    return fieldIds.stream()
        .mapToInt(id -> Leaf.of(schema.struct(), id).positions().get(0))
        .distinct()
        .toArray();
  }

  /** The positions of {@link #columns} in the table's schema. */
  public int[] positions() {
    return positions;
  }

  /** The top-level columns that the hash reads. */
  public StructType columns() {
    return columns;
  }

  /**
   * Returns which of {@code parts} equal hash ranges a row belongs to.
   *
   * @param source appends the row's {@link #columns}
   */
  public <T> int assign(T record, ChangeWriter.RowSource<T> source, int parts) {
    row.clear();
    source.append(record, row);
    return KeyHash.part(hash.getAsInt(), parts);
  }

  private IntSupplier keyHash(List<Integer> keyIds) {
    KeyCodec.Encoder encoder = new KeyCodec(columns, keyIds).over(row);
    ByteBuilder key = new ByteBuilder();
    return () -> KeyHash.of(encoder.keyOf(0, key));
  }

  private IntSupplier partitionHash(List<PartitionField> fields) {
    List<Leaf> sources = fields.stream().map(field -> Leaf.of(columns, field.sourceId())).toList();
    return () -> {
      int sum = 0;
      for (int i = 0; i < sources.size(); i++) {
        Type type = sources.get(i).type();
        Object value = Scalars.get(type, sources.get(i).in(row), 0);
        sum = 31 * sum + Objects.hashCode(Transforms.apply(fields.get(i).transform(), type, value));
      }
      return HashCommon.murmurHash3(sum);
    };
  }
}
