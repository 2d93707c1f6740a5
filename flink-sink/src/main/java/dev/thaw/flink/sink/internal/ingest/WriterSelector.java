package dev.thaw.flink.sink.internal.ingest;

import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.FatalFailures;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.Transforms;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row a Flink key that follows from its primary key or, without one, its partition.
 *
 * <p>The keys are chosen so that key groups ascend with Thaw's hash. Each writer then gets one
 * range of slices, and a lane can skip the other writers' files. Should the job have another number
 * of key groups, only that saving is lost.
 */
final class WriterSelector implements KeySelector<RowData, Integer> {
  private static final long serialVersionUID = 1L;

  private final WritePlan plan;
  private final int[] positions;
  private final StructType columns;
  private final RowDataAppender appender;
  private final int[] keyOfGroup;
  private transient @Nullable ToIntFunction<RowData> hasher;

  WriterSelector(WritePlan plan, RowType rowType, int keyGroups) {
    Schema schema = plan.schema();
    this.plan = plan;
    this.positions =
        columnsHolding(
            schema,
            schema.hasKey()
                ? schema.keyIds()
                : partitionFields().map(PartitionField::sourceId).toList());
    this.columns =
        new StructType(Arrays.stream(positions).mapToObj(schema.struct()::field).toList());
    this.appender =
        RowDataAppender.of(
            new RowType(Arrays.stream(positions).mapToObj(rowType.getFields()::get).toList()),
            columns);
    this.keyOfGroup = keysByGroup(keyGroups);
  }

  /** The positions of the top-level columns that are or hold these fields. */
  static int[] columnsHolding(Schema schema, List<Integer> fieldIds) {
    return fieldIds.stream()
        .mapToInt(id -> Leaf.of(schema.struct(), id).positions().get(0))
        .distinct()
        .toArray();
  }

  private static int[] keysByGroup(int keyGroups) {
    int[] keys = new int[keyGroups];
    for (int key = 1, missing = keyGroups; missing > 0; key++) {
      int group = KeyGroupRangeAssignment.computeKeyGroupForKeyHash(key, keyGroups);
      if (keys[group] == 0) {
        keys[group] = key;
        missing--;
      }
    }
    return keys;
  }

  @Override
  public Integer getKey(RowData row) {
    if (hasher == null) {
      hasher = newHasher();
    }
    try {
      return keyOfGroup[KeyHash.part(hasher.applyAsInt(row), keyOfGroup.length)];
    } catch (ThawException e) {
      throw FatalFailures.forFlink(e.inTable(plan.tableName()));
    }
  }

  private ToIntFunction<RowData> newHasher() {
    ProjectedRowData projected = ProjectedRowData.from(positions);
    Batch batch = Batch.empty(columns);
    IntSupplier hash = plan.schema().hasKey() ? keyHash(batch) : partitionHash(batch);
    return row -> {
      batch.clear();
      appender.append(projected.replaceRow(row), batch);
      return hash.getAsInt();
    };
  }

  private IntSupplier keyHash(Batch batch) {
    KeyCodec.Encoder encoder = new KeyCodec(columns, plan.schema().keyIds()).over(batch);
    ByteBuilder key = new ByteBuilder();
    return () -> {
      key.truncate(0);
      encoder.encode(0, key);
      return KeyHash.of(key);
    };
  }

  private IntSupplier partitionHash(Batch batch) {
    List<Transform> transforms = partitionFields().map(PartitionField::transform).toList();
    List<Leaf> sources =
        partitionFields().map(field -> Leaf.of(columns, field.sourceId())).toList();
    return () -> {
      int hash = 0;
      for (int i = 0; i < sources.size(); i++) {
        Leaf source = sources.get(i);
        hash =
            31 * hash
                + Objects.hashCode(
                    Transforms.apply(
                        transforms.get(i),
                        source.type(),
                        Scalars.get(source.type(), source.in(batch), 0)));
      }
      return HashCommon.murmurHash3(hash);
    };
  }

  private Stream<PartitionField> partitionFields() {
    return plan.spec().fields().stream()
        .filter(field -> field.transform().kind() != Transform.Kind.VOID);
  }
}
