package dev.thaw.internal.write.flush;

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
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** The changes since the last flush, by key. It spills to disk beyond its budget. */
final class UpsertBuffer implements AutoCloseable {
  private static final ChangeKind[] KINDS = ChangeKind.values();

  private final WritePlan plan;
  private final KeyCodec keys;
  private final List<Leaf> keyLeaves;
  private final ExternalSorter sorter;
  private final ByteBuilder record = new ByteBuilder();
  private final RowBlock rows;
  private int firstSlice = KeyHash.SLICES;
  private int lastSlice = -1;

  /** It keeps only each key's last change, unless {@code keepsAll}. */
  UpsertBuffer(WritePlan plan, Workspace workspace, boolean keepsAll) {
    Schema schema = plan.schema();
    this.plan = plan;
    this.keys = new KeyCodec(schema.struct(), schema.keyIds());
    this.keyLeaves = schema.keyIds().stream().map(id -> Leaf.of(schema.struct(), id)).toList();
    this.sorter =
        keepsAll ? ExternalSorter.stable(workspace) : ExternalSorter.keepingLast(workspace);
    this.rows = new RowBlock(schema.struct());
  }

  boolean isEmpty() {
    return lastSlice < 0;
  }

  /** The slices of the keys buffered so far. */
  SliceRange slices() {
    return new SliceRange(keys.signature(), firstSlice, lastSlice);
  }

  @SuppressWarnings("EnumOrdinal") // The records do not outlive the buffer.
  void add(Batch batch, ChangeKind[] kinds) {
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
      record.putByte(kinds[row].ordinal());
      rows.copyRow(row, record);
      sorter.add(record, keyLength);
    }
  }

  /** The changes in key order, and each key's in order of arrival. */
  Cursor<ChangeBatch> sorted() {
    Records records = sorter.sorted();
    RowBlock block = new RowBlock(plan.schema().struct());
    ChangeKind[] kinds = new ChangeKind[Batch.MAX_ROWS];
    AtomicBoolean ended = new AtomicBoolean();
    return Cursor.of(
        () -> {
          ended.set(ended.get() || !fill(block, kinds, records));
          Batch batch = new Batch(Vector.allOf(plan.schema().columns(), block.size()), 0);
          block.drainTo(batch);
          return batch.size() == 0
              ? null
              : new ChangeBatch(batch, Arrays.copyOf(kinds, batch.size()));
        },
        () -> {});
  }

  /** Returns false once the records have ended. */
  private static boolean fill(RowBlock block, ChangeKind[] kinds, Records records) {
    while (!block.isFull() && records.next()) {
      int rowStart = records.valueStart() + 1;
      kinds[block.size()] = KINDS[records.array()[records.valueStart()]];
      block.add(records.array(), rowStart, records.keyStart() + records.length() - rowStart);
    }
    return block.isFull();
  }

  /** Drops what is buffered. The buffer can then be used again. */
  @Override
  public void close() {
    firstSlice = KeyHash.SLICES;
    lastSlice = -1;
    sorter.close();
  }
}
