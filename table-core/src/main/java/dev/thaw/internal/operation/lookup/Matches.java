package dev.thaw.internal.operation.lookup;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.RowBlock;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.read.index.IndexedRow;
import dev.thaw.internal.read.index.KeyIndex;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** The rows of one probe. It holds the first batch, and only the positions of the rest. */
final class Matches implements KeyIndex.Visitor {
  private final StructType columns;
  private final Type[] types;
  private final Batch none;
  private final IdentityHashMap<ManifestEntry, RoaringBitmap> beyond = new IdentityHashMap<>();
  private RowBlock block;
  private Batch first;
  private int count;

  Matches(StructType columns) {
    this.columns = columns;
    this.types = columns.fields().stream().map(field -> field.type()).toArray(Type[]::new);
    this.block = new RowBlock(columns);
    this.none = Batch.empty(columns);
    this.first = none;
  }

  void clear() {
    if (block.size() > 0) {
      block = new RowBlock(columns);
    }
    if (!beyond.isEmpty()) {
      beyond.clear();
    }
    first = none;
    count = 0;
  }

  @Override
  public void found(int key, ManifestEntry file, IndexedRow row) {
    count++;
    if (block.isFull()) {
      beyond.computeIfAbsent(file, unused -> new RoaringBitmap()).add(row.position());
    } else {
      row.addTo(block);
    }
  }

  /** Takes a key's only row, in the bytes of {@link #copyFirstRow}. */
  void add(byte[] row, int start, int length) {
    count++;
    block.add(row, start, length);
  }

  /** Call it before {@link #finish}. */
  void copyFirstRow(ByteBuilder out) {
    block.copyRow(0, out);
  }

  /** Decodes the first rows into a new batch, since the caller may keep views of it. */
  void finish() {
    if (count > 0) {
      Vector[] vectors = new Vector[types.length];
      for (int i = 0; i < types.length; i++) {
        vectors[i] = Vector.of(types[i], block.size());
      }
      first = new Batch(vectors, 0);
      block.drainTo(first);
    }
  }

  int count() {
    return count;
  }

  Batch first() {
    return first;
  }

  Cursor<Batch> all(KeyIndex index) {
    Iterator<Batch> held = List.of(first).iterator();
    Iterator<Map.Entry<ManifestEntry, RoaringBitmap>> files = beyond.entrySet().iterator();
    return Cursor.of(() -> held.hasNext() ? held.next() : null, () -> {})
        .then(
            Cursor.concat(
                () -> {
                  if (!files.hasNext()) {
                    return null;
                  }
                  Map.Entry<ManifestEntry, RoaringBitmap> file = files.next();
                  return index.rowsAt(file.getKey(), file.getValue());
                }));
  }
}
