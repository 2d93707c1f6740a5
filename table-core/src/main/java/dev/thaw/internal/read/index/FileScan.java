package dev.thaw.internal.read.index;

import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.RowBlock;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads an index's rows from the data files themselves. */
record FileScan(TableFiles files, IndexShape shape) {

  /** The same rows with their keys alone, which is less to read. */
  FileScan keysOnly() {
    return new FileScan(
        files, shape.positionsBy(shape.keyIds(), files.layout()).rounded(shape.rounding()));
  }

  /** Visits, in order, those of the positions whose rows the shape includes. */
  void read(ContentFile file, RoaringBitmap rows, Consumer<IndexedRow> visitor) {
    KeyCodec keys = shape.keys();
    RowBlock block = new RowBlock(shape.columns());
    ByteBuilder bytes = new ByteBuilder();
    IndexedRow visited = new IndexedRow();
    IntIterator positions = rows.clone().getIntIterator();
    try (Cursor<Batch> batches = files.scan(file, reader -> reader.read(shape.read(), rows))) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        Cancellation.check();
        IntPredicate wanted = wanted(file, batch);
        KeyCodec.Encoder encoder = keys.over(shape.rounding().applyTo(shape.read(), batch));
        block.encode(batch.firstColumns(shape.storedColumns()));
        for (int row = 0; row < batch.size(); row++) {
          visited.position = positions.next();
          if (wanted.test(row)) {
            visited.rowStart = encoder.keyOf(row, bytes).length();
            block.copyRow(row, bytes);
            visited.bytes = bytes.array();
            visited.end = bytes.length();
            visitor.accept(visited);
          }
        }
      }
    }
  }

  /** The stored columns of those rows. */
  Cursor<Batch> batches(ContentFile file, RoaringBitmap rows) {
    return files
        .scan(file, reader -> reader.read(shape.read(), rows))
        .map(
            batch -> {
              Batch kept = batch.firstColumns(shape.storedColumns()).filter(wanted(file, batch));
              return kept.size() == 0 ? null : kept;
            });
  }

  private IntPredicate wanted(ContentFile file, Batch batch) {
    IntPredicate passes = shape.condition().over(shape.read(), batch);
    if (!shape.needsHashing(file)) {
      return passes;
    }
    KeyCodec.Encoder encoder = new KeyCodec(shape.read(), shape.shareIds()).over(batch);
    ByteBuilder key = new ByteBuilder();
    return passes.and(row -> shape.share().contains(KeyHash.slice(encoder.keyOf(row, key))));
  }
}
