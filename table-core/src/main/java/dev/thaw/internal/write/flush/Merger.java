package dev.thaw.internal.write.flush;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.RowBlock;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.read.index.KeyList;
import dev.thaw.internal.write.merge.MergeFunction;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.schema.Schema;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Merges changes, which come in key order, with the rows that the table has for their keys. */
final class Merger {
  private static final int NONE = -1;

  private final Schema schema;
  private final MergeFunction function;
  private final @Nullable IndexedTable stored;
  private final @Nullable RememberedDeletes remembered;
  private final Output output;
  private final long memoryBytes;
  private final KeyCodec codec;
  private final Map<String, RoaringBitmap> replaced = new HashMap<>();

  // The changes that wait for one look-up, and the first change of each key among them.
  private final List<ChangeBatch> waiting = new ArrayList<>();
  private final List<BitSet> waitingStarts = new ArrayList<>();
  private final KeyList keys;
  private long waitingBytes;
  // Grows while the rows that are found fit in memory. They may be far wider than the changes.
  private long keysPerLookup = Batch.MAX_ROWS;
  private ByteBuilder lastKey = new ByteBuilder();
  private ByteBuilder nextKey = new ByteBuilder();

  // Whether a key is being merged, and where its stored row is.
  private boolean started;
  private @Nullable String storedFile;
  private int storedPosition;

  private final Batch merged;
  private final BitSet deleted = new BitSet();

  /** Receives each changed key's row, or its deletion. */
  interface Output {
    void write(Batch rows, IntPredicate deleted);
  }

  /** Without {@code stored}, the changes are merged only with each other. */
  Merger(
      Schema schema,
      MergeRules rules,
      @Nullable IndexedTable stored,
      Output output,
      long memoryBytes) {
    this.schema = schema;
    this.function = rules.newFunction();
    this.stored = stored;
    this.remembered = rules.rememberedIds().isEmpty() ? null : RememberedDeletes.of(schema, rules);
    this.output = output;
    this.memoryBytes = memoryBytes;
    this.codec = new KeyCodec(schema.struct(), schema.keyIds());
    this.keys = new KeyList(schema.struct(), schema.keyIds());
    this.merged = Batch.empty(schema.struct());
  }

  /** The batch must not change afterwards. */
  void add(ChangeBatch changes) {
    KeyCodec.Encoder encoder = codec.over(changes.rows());
    BitSet starts = new BitSet(changes.size());
    for (int row = 0; row < changes.size(); row++) {
      ByteBuilder key = encoder.keyOf(row, nextKey);
      if (!key.contentEquals(lastKey.array(), 0, lastKey.length())) {
        starts.set(row);
        nextKey = lastKey;
        lastKey = key;
      }
    }
    waiting.add(changes);
    waitingStarts.add(starts);
    waitingBytes += changes.rows().usedBytes();
    keys.add(changes.rows(), starts::get);
    if (keys.size() >= keysPerLookup || waitingBytes >= memoryBytes / 4) {
      mergeWaiting();
    }
  }

  /** Returns the stored rows that are replaced or deleted, by data file. */
  Map<String, RoaringBitmap> finish() {
    mergeWaiting();
    finishKey();
    writeMerged();
    return replaced;
  }

  private void mergeWaiting() {
    StoredRows found = new StoredRows(keys.size());
    int key = 0;
    for (int i = 0; i < waiting.size(); i++) {
      ChangeBatch changes = waiting.get(i);
      BitSet starts = waitingStarts.get(i);
      for (int row = 0; row < changes.size(); row++) {
        if (starts.get(row)) {
          finishKey();
          found.start(key++, changes.rows(), row);
        }
        function.add(changes.kinds()[row], changes.rows(), row);
      }
    }
    long bytesPerKey = 1 + found.rows.usedBytes() / Math.max(1, found.rows.size());
    keysPerLookup =
        Math.min(4L * Math.max(keys.size(), Batch.MAX_ROWS), memoryBytes / 8 / bytesPerKey);
    waiting.clear();
    waitingStarts.clear();
    waitingBytes = 0;
    keys.clear();
  }

  private void finishKey() {
    MergeFunction.Result result =
        started ? function.finish(merged) : MergeFunction.Result.UNCHANGED;
    started = false;
    if (result == MergeFunction.Result.UNCHANGED) {
      return;
    }
    deleted.set(merged.size() - 1, result == MergeFunction.Result.DELETED);
    if (storedFile != null) {
      replaced.computeIfAbsent(storedFile, file -> new RoaringBitmap()).add(storedPosition);
    }
    if (merged.isFull()) {
      writeMerged();
    }
  }

  private void writeMerged() {
    output.write(merged, deleted::get);
    merged.clear();
  }

  /** The stored rows and remembered deletes of the waiting keys. */
  private final class StoredRows {
    private final Batch rows = Batch.empty(schema.struct());
    private final int[] rowOfKey;
    private final String[] files;
    private final int[] positions;
    private final BitSet repeated = new BitSet();
    private Batch deletes = rows;
    // A linked list of deletes for each key, as rows of that batch.
    private final int[] lastDeleteOfKey;
    private final IntArrayList previousDelete = new IntArrayList();

    StoredRows(int count) {
      rowOfKey = new int[count];
      files = new String[count];
      positions = new int[count];
      lastDeleteOfKey = new int[count];
      Arrays.fill(rowOfKey, NONE);
      Arrays.fill(lastDeleteOfKey, NONE);
      if (stored != null && count > 0) {
        findRows(stored);
        if (remembered != null && rows.size() < count) {
          findDeletes(stored, remembered);
        }
      }
    }

    private void findRows(IndexedTable table) {
      RowBlock block = new RowBlock(schema.struct());
      table
          .rows()
          .find(
              keys,
              (key, file, row) -> {
                if (rowOfKey[key] != NONE) {
                  repeated.set(key);
                  return;
                }
                rowOfKey[key] = block.size();
                files[key] = file.file().location();
                positions[key] = row.position();
                row.addTo(block);
              });
      block.drainTo(rows);
    }

    private void findDeletes(IndexedTable table, RememberedDeletes format) {
      RowBlock block = new RowBlock(format.columns());
      table.findDeleted(
          keys,
          (key, file, row) -> {
            previousDelete.add(lastDeleteOfKey[key]);
            lastDeleteOfKey[key] = block.size();
            row.addTo(block);
          });
      Batch narrow = Batch.empty(format.columns());
      block.drainTo(narrow);
      deletes = format.widen(narrow);
    }

    void start(int key, Batch changes, int change) {
      if (repeated.get(key)) {
        throw new InvalidInputException(
            "The key "
                + RowText.of(schema, schema.struct(), changes, change)
                + " has several rows, written by another engine, so a change cannot be merged."
                + " Remove the extra rows with DELETE, and restore the job.");
      }
      started = true;
      function.start();
      storedFile = files[key];
      storedPosition = positions[key];
      if (rowOfKey[key] != NONE) {
        function.stored(rows, rowOfKey[key]);
        return;
      }
      for (int row = lastDeleteOfKey[key]; row != NONE; row = previousDelete.getInt(row)) {
        function.deleted(deletes, row);
      }
    }
  }
}
