package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.RowBlock;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Records;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns removed and added rows into net changes: equal rows cancel, and a removed and an added row
 * with the same key become an update. The result is sorted by key and row, regardless of the input
 * order and the memory budget.
 */
final class NetChanges implements Cursor<ChangeBatch> {
  // A key has one added row, unless the table has duplicate keys. Beyond this many, added rows are
  // emitted without waiting for the key's deletes.
  private static final int MAX_HELD_ROWS = 1024;

  private final Cursor<ChangeBatch> input;
  private final StructType columns;
  private final Query query;
  private final ExternalSorter sorter;

  private @Nullable Records sorted;
  private boolean hasRecord;

  // The current key and row, and how many copies of it remain to be added (positive) or removed
  // (negative).
  private final ByteBuilder record = new ByteBuilder();
  private int keyLength;
  private long netCount;

  private final ByteBuilder heldKey = new ByteBuilder();
  private byte @Nullable [] heldRemoved;
  private final List<byte[]> heldAdded = new ArrayList<>();

  private final RowBlock emitted;
  private final List<ChangeKind> kinds = new ArrayList<>();

  /** The input has the query's columns, and then any key columns that those lack. */
  NetChanges(Cursor<ChangeBatch> input, StructType columns, Query query, Workspace workspace) {
    this.input = input;
    this.columns = columns;
    this.query = query;
    this.sorter = ExternalSorter.stable(workspace);
    this.emitted = new RowBlock(query.columns());
  }

  @Override
  public @Nullable ChangeBatch next() {
    if (sorted == null) {
      sorted = sortInput();
      hasRecord = sorted.next();
    }
    while (!emitted.isFull()) {
      if (netCount != 0) {
        hold(Arrays.copyOfRange(record.array(), keyLength, record.length()), netCount > 0);
        netCount -= Long.signum(netCount);
      } else if (hasRecord) {
        countEqualRows(sorted);
      } else {
        release();
        break;
      }
    }
    Batch rows = Batch.empty(query.columns());
    emitted.drainTo(rows);
    ChangeBatch batch = new ChangeBatch(rows, kinds.toArray(ChangeKind[]::new));
    kinds.clear();
    return batch.size() == 0 ? null : batch;
  }

  private Records sortInput() {
    KeyCodec keys = new KeyCodec(columns, query.keyIds());
    RowBlock rows = new RowBlock(query.columns());
    for (ChangeBatch batch = input.next(); batch != null; batch = input.next()) {
      rows.encode(batch.rows().firstColumns(query.columns().size()));
      addToSorter(keys.over(batch.rows()), rows, batch.kinds());
    }
    return sorter.sorted();
  }

  private void addToSorter(KeyCodec.Encoder keys, RowBlock rows, ChangeKind[] kindOfRow) {
    for (int row = 0; row < rows.size(); row++) {
      int keyEnd = keys.keyOf(row, record).length();
      rows.copyRow(row, record);
      int rowEnd = record.length();
      record.putInt(keyEnd);
      record.putByte(kindOfRow[row].adds() ? 1 : -1);
      sorter.add(record, rowEnd);
    }
  }

  private void countEqualRows(Records records) {
    record.set(records.array(), records.keyStart(), records.keyLength());
    keyLength = ByteReader.intAt(records.array(), records.valueStart());
    do {
      netCount += records.array()[records.valueStart() + Integer.BYTES];
      hasRecord = records.next();
    } while (hasRecord
        && record.contentEquals(records.array(), records.keyStart(), records.keyLength()));
  }

  /** Buffers a key's rows until all are known, so that its deletes come before its inserts. */
  private void hold(byte[] row, boolean added) {
    if (query.keyIds().isEmpty()) {
      emit(added ? ChangeKind.INSERT : ChangeKind.DELETE, row);
      return;
    }
    if (!heldKey.contentEquals(record.array(), 0, keyLength) || heldAdded.size() == MAX_HELD_ROWS) {
      release();
      heldKey.set(record.array(), 0, keyLength);
    }
    if (added) {
      heldAdded.add(row);
    } else {
      if (heldRemoved != null) {
        emit(ChangeKind.DELETE, heldRemoved);
      }
      heldRemoved = row;
    }
  }

  private void release() {
    if (heldRemoved != null && (heldAdded.isEmpty() || query.beforeImages())) {
      emit(heldAdded.isEmpty() ? ChangeKind.DELETE : ChangeKind.UPDATE_BEFORE, heldRemoved);
    }
    for (int i = 0; i < heldAdded.size(); i++) {
      emit(
          i == 0 && heldRemoved != null ? ChangeKind.UPDATE_AFTER : ChangeKind.INSERT,
          heldAdded.get(i));
    }
    heldRemoved = null;
    heldAdded.clear();
  }

  private void emit(ChangeKind kind, byte[] row) {
    emitted.add(row, 0, row.length);
    kinds.add(kind);
  }

  @Override
  public void close() {
    try (sorter) {
      input.close();
    }
  }
}
