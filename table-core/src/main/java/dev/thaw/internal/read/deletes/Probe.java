package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows whose keys a join reads. If few deletes may apply to them, those are listed, so that
 * pages can be skipped by their statistics.
 */
record Probe(FileRows data, @Nullable List<EqualityGroup.FileBounds> fewDeletes) {
  static Probe whole(ManifestEntry entry) {
    return new Probe(FileRows.all(entry), null);
  }

  ManifestEntry entry() {
    return data.entry();
  }

  /** A view of the files for reading the keys of these probes, in this order. */
  static TableFiles expecting(TableFiles files, EqualityGroup group, List<Probe> probes) {
    return files.expecting(
        probes.stream().map(probe -> probe.data.file()).toList(),
        group.columns(),
        i -> {
          Probe probe = probes.get(i);
          Probe copy =
              new Probe(new FileRows(probe.entry(), probe.data.rows().clone()), probe.fewDeletes);
          return reader -> reader.read(group.columns(), copy.rowsToRead(group, reader)).close();
        });
  }

  interface KeyVisitor {
    /** Receives key columns and each row's position in the file. Returns false to stop. */
    boolean visit(Batch keys, int[] positions);
  }

  /** Returns false if the visitor stopped early. */
  boolean readKeys(TableFiles files, EqualityGroup group, KeyVisitor visitor) {
    try (RowFileReader reader = files.open(data.file())) {
      RoaringBitmap rows = rowsToRead(group, reader);
      BatchIterator positions = rows.getBatchIterator();
      try (Cursor<Batch> batches = reader.read(group.columns(), rows)) {
        for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
          if (!visitor.visit(batch, nextPositions(positions, batch.size()))) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private RoaringBitmap rowsToRead(EqualityGroup group, RowFileReader reader) {
    if (data.file().content() == ContentFile.Content.EQUALITY_DELETES) {
      return group.allDeletes(data.file(), reader);
    }
    RoaringBitmap rows = data.rows().clone();
    List<EqualityGroup.FileBounds> deletes = fewDeletes;
    if (deletes != null) {
      reader.prune(
          rows,
          ranges -> {
            List<ValueRange> keyRanges = group.fields().stream().map(ranges).toList();
            return deletes.stream().anyMatch(delete -> delete.overlaps(keyRanges));
          });
    }
    return rows;
  }

  private static int[] nextPositions(BatchIterator positions, int count) {
    int[] next = new int[count];
    int filled = 0;
    while (filled < count) {
      int[] part = filled == 0 ? next : new int[count - filled];
      int length = positions.nextBatch(part);
      if (length == 0 && !positions.hasNext()) {
        throw new IllegalStateException("A reader returned more rows than were requested");
      }
      System.arraycopy(part, 0, next, filled, length);
      filled += length;
    }
    return next;
  }
}
