package dev.thaw.internal.write.files;

import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.write.order.SortKeys;
import dev.thaw.internal.write.order.SortOrder;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites existing rows to new data files. Unless a sort order is given, rows with a key are
 * written in key order, to files whose names record their slices.
 */
public final class RewriteWriter implements AutoCloseable {
  private final NewFiles files;
  private final WritePlan plan;
  private final Shape shape;
  private final Workspace workspace;
  private final StructType columns;
  private final @Nullable KeyCodec keys;
  private final ExternalSorter sorter;
  private final ByteBuilder key = new ByteBuilder();
  private final ByteBuilder record = new ByteBuilder();
  private final BitSet slices = new BitSet();
  private final List<ContentFile> written = new ArrayList<>();
  private @Nullable PartitionedWriter output;
  private int outputShard;

  /**
   * How the rows are laid out.
   *
   * @param lineage whether batches end in the columns of {@link MetadataColumns#withLineage}
   * @param shards the number of key-hash ranges, each of which gets its own files
   */
  public record Shape(boolean lineage, @Nullable SortOrder order, int shards)
      implements Serializable {}

  public RewriteWriter(NewFiles files, WritePlan plan, Shape shape, Workspace workspace) {
    this.files = files;
    this.plan = plan;
    this.shape = shape;
    this.workspace = workspace;
    this.columns = template("").columns();
    this.keys =
        shape.order() == null && plan.schema().hasKey()
            ? new KeyCodec(columns, plan.schema().keyIds())
            : null;
    this.sorter = ExternalSorter.stable(workspace);
  }

  /** The columns that each batch must have. */
  public StructType columns() {
    return columns;
  }

  public void write(Batch batch) {
    SortOrder order = shape.order();
    if (order != null) {
      sort(batch, SortKeys.over(order, columns, batch));
    } else if (keys != null) {
      sort(batch, keys.over(batch));
    } else {
      output(0).write(batch);
    }
  }

  private void sort(Batch batch, KeyCodec.Encoder encoder) {
    for (int row = 0; row < batch.size(); row++) {
      encoder.keyOf(row, key);
      int slice = keys == null ? 0 : KeyHash.slice(key);
      slices.set(slice);
      record.truncate(0);
      record.putInt(shardOf(slice));
      record.put(key.array(), 0, key.length());
      int keyLength = record.length();
      RowCodec.encode(batch, row, record);
      sorter.add(record, keyLength);
    }
  }

  public List<ContentFile> finish() {
    sorter
        .sorted()
        .forEachBatch(
            columns,
            (batch, shard) -> {
              Cancellation.check();
              output(shard).write(batch);
            });
    finishOutput();
    return written;
  }

  private int shardOf(int slice) {
    return KeyHash.shardOf(slice, shape.shards());
  }

  private PartitionedWriter output(int shard) {
    if (output == null || shard != outputShard) {
      finishOutput();
      outputShard = shard;
      output =
          new PartitionedWriter(
              files, template(nameSuffix(shard)), plan.schema(), plan.spec(), workspace);
    }
    return output;
  }

  private String nameSuffix(int shard) {
    IntSummaryStatistics seen =
        slices.stream().filter(slice -> shardOf(slice) == shard).summaryStatistics();
    return keys == null
        ? ""
        : new SliceRange(keys.signature(), seen.getMin(), seen.getMax()).nameSuffix();
  }

  private RollingWriter.Template template(String nameSuffix) {
    return RollingWriter.Template.ofData(plan, nameSuffix, shape.lineage());
  }

  private void finishOutput() {
    try (PartitionedWriter open = output) {
      output = null;
      if (open != null) {
        written.addAll(open.finish());
      }
    }
  }

  @Override
  public void close() {
    try (sorter;
        PartitionedWriter open = output) {
      output = null;
    }
  }
}
