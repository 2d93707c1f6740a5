package dev.thaw.internal.write.files;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.RowBlock;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Records;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/** The latest change of each key since the last flush. It spills to disk beyond its budget. */
final class UpsertBuffer implements AutoCloseable {
  private final WritePlan plan;
  private final KeyCodec keys;
  private final List<Leaf> keyLeaves;
  private final StructType keyColumns;
  private final ExternalSorter sorter;
  private final ByteBuilder record = new ByteBuilder();
  private final RowBlock rows;
  private int firstSlice = KeyHash.SLICES;
  private int lastSlice = -1;

  UpsertBuffer(WritePlan plan, Workspace workspace) {
    Schema schema = plan.schema();
    this.plan = plan;
    this.keys = new KeyCodec(schema.struct(), schema.keyIds());
    this.keyLeaves = schema.keyIds().stream().map(id -> Leaf.of(schema.struct(), id)).toList();
    this.keyColumns = Projections.only(schema.struct(), schema.keyIds());
    this.sorter = ExternalSorter.keepingLast(workspace);
    this.rows = new RowBlock(schema.struct());
  }

  StructType keyColumns() {
    return keyColumns;
  }

  /** The slices of the keys buffered so far. */
  SliceRange slices() {
    return new SliceRange(keys.signature(), firstSlice, lastSlice);
  }

  void add(Batch batch, BitSet deletes) {
    for (Leaf leaf : keyLeaves) {
      if (leaf.in(batch).hasNulls()) {
        throw new InvalidInputException(
            "Primary key column '"
                + plan.schema().nameOf(leaf.field().id())
                + "' is null in a row. Filter such rows out, or give them a key.");
      }
    }
    rows.encode(batch);
    KeyCodec.Encoder encoder = keys.over(batch);
    for (int row = 0; row < batch.size(); row++) {
      int keyLength = encoder.keyOf(row, record).length();
      int slice = KeyHash.slice(record);
      firstSlice = Math.min(firstSlice, slice);
      lastSlice = Math.max(lastSlice, slice);
      record.putByte(deletes.get(row) ? 1 : 0);
      rows.copyRow(row, record);
      sorter.add(record, keyLength);
    }
  }

  /** Writes every key, and the row of each key that is not deleted, in key order. */
  void drain(Consumer<Batch> keyWriter, Consumer<Batch> rowWriter) {
    Records records = sorter.sorted();
    RowBlock block = new RowBlock(plan.schema().struct());
    Batch batch = Batch.empty(plan.schema().struct());
    boolean[] deleted = new boolean[Batch.MAX_ROWS];
    for (boolean more = true; more; batch.clear()) {
      more = fill(block, deleted, records);
      block.drainTo(batch);
      if (batch.size() > 0) {
        keyWriter.accept(keysOf(batch));
        rowWriter.accept(batch.filter(row -> !deleted[row]));
      }
    }
  }

  /** Returns false once the records have ended. */
  private static boolean fill(RowBlock block, boolean[] deleted, Records records) {
    while (!block.isFull() && records.next()) {
      int rowStart = records.valueStart() + 1;
      deleted[block.size()] = records.array()[records.valueStart()] != 0;
      block.add(records.array(), rowStart, records.keyStart() + records.length() - rowStart);
    }
    return block.isFull();
  }

  private Batch keysOf(Batch batch) {
    return new Batch(
        keyColumns.fields().stream().map(field -> keyVector(field, batch)).toArray(Vector[]::new),
        batch.size());
  }

  private Vector keyVector(Field field, Batch batch) {
    if (field.type() instanceof StructType struct) {
      return StructVector.over(
          struct.fields().stream().map(child -> keyVector(child, batch)).toArray(Vector[]::new),
          batch.size());
    }
    return Leaf.of(plan.schema().struct(), field.id()).in(batch);
  }

  /** Drops what is buffered. The buffer can then be used again. */
  @Override
  public void close() {
    firstSlice = KeyHash.SLICES;
    lastSlice = -1;
    sorter.close();
  }
}
