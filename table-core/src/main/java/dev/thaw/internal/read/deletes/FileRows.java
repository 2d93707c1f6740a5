package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.schema.StructType;
import java.util.List;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** A set of positions in a data file. Applying deletes removes positions from it. */
public record FileRows(ManifestEntry entry, RoaringBitmap rows) {
  public static FileRows all(ManifestEntry entry) {
    return new FileRows(entry, TableFiles.allRows(entry.file()));
  }

  public static FileRows allExcept(ManifestEntry entry, RoaringBitmap rows) {
    return new FileRows(entry, RoaringBitmap.andNot(TableFiles.allRows(entry.file()), rows));
  }

  public ContentFile file() {
    return entry.file();
  }

  /** What a reader does to a file's rows before it reads them. It may run on any thread. */
  public interface Pruning {
    void apply(ContentFile file, RowFileReader reader, RoaringBitmap rows);
  }

  /** A view of the files for reading these rows in this order. See {@link TableFiles#expecting}. */
  public static TableFiles expecting(
      TableFiles files, List<FileRows> reads, StructType columns, Pruning pruning) {
    return files.expecting(
        reads.stream().map(FileRows::file).toList(),
        columns,
        i -> {
          ManifestEntry entry = reads.get(i).entry();
          RoaringBitmap rows = reads.get(i).rows().clone();
          return reader -> {
            pruning.apply(entry.file(), reader, rows);
            TableFiles.read(reader, entry, columns, rows).close();
          };
        });
  }

  /** Receives a row of a batch, with its position in the file. */
  public interface Visitor {
    void visit(Batch batch, int row, int position);
  }

  /** Reads the rows one by one. If there are none, the file is not opened. */
  public void forEach(TableFiles files, StructType columns, Visitor visitor) {
    if (rows.isEmpty()) {
      return;
    }
    IntIterator positions = rows.getIntIterator();
    try (Cursor<Batch> batches = files.scan(entry, columns, rows)) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        for (int row = 0; row < batch.size(); row++) {
          visitor.visit(batch, row, positions.next());
        }
      }
    }
  }
}
