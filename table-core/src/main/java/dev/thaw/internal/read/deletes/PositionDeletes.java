package dev.thaw.internal.read.deletes;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.format.puffin.DeletionVectors;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.io.InputFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Applies position deletes to many data files, reading each delete file once. */
public final class PositionDeletes {
  private record Pending(ContentFile deletes, Map<String, List<RoaringBitmap>> rowsByDataFile) {}

  private final TableFiles files;
  private final Map<String, Pending> pending = new LinkedHashMap<>();

  public PositionDeletes(TableFiles files) {
    this.files = files;
  }

  /** Schedules these delete files to be applied to these rows. */
  public void add(FileRows data, List<ContentFile> deletes) {
    if (!data.rows().isEmpty()) {
      for (ContentFile file : deletes) {
        pending
            .computeIfAbsent(file.identity(), key -> new Pending(file, new HashMap<>()))
            .rowsByDataFile()
            .computeIfAbsent(data.file().location(), key -> new ArrayList<>())
            .add(data.rows());
      }
    }
  }

  /** Removes the deleted positions from all rows added so far. */
  public void apply() {
    for (Pending next : pending.values()) {
      if (next.deletes().isDeletionVector()) {
        RoaringBitmap deleted = readVector(next.deletes());
        next.rowsByDataFile()
            .values()
            .forEach(targets -> targets.forEach(rows -> rows.andNot(deleted)));
      } else {
        files
            .scan(next.deletes(), MetadataColumns.POSITION_DELETE)
            .drain(batch -> apply(batch, next));
      }
    }
    pending.clear();
  }

  private RoaringBitmap readVector(ContentFile vector) {
    ContentFile.Target target = vector.target();
    if (target == null || target.offset() == null || target.size() == null) {
      throw new CorruptFileException(
          vector.location(), "its manifest entry does not say where the deletion vector is");
    }
    try (InputFile file = files.openBytes(vector)) {
      RoaringBitmap deleted = DeletionVectors.read(file, target.offset(), target.size());
      if (deleted.getLongCardinality() > vector.recordCount()) {
        throw CorruptFileException.wrongRowCount(
            vector.location(), deleted.getLongCardinality(), vector.recordCount());
      }
      return deleted;
    }
  }

  private static void apply(Batch batch, Pending next) {
    BytesVector paths = (BytesVector) batch.column(0);
    LongVector positions = (LongVector) batch.column(1);
    List<RoaringBitmap> targets = List.of();
    for (int row = 0; row < batch.size(); row++) {
      if (row == 0
          || !Arrays.equals(
              paths.data(),
              paths.start(row - 1),
              paths.end(row - 1),
              paths.data(),
              paths.start(row),
              paths.end(row))) {
        targets = next.rowsByDataFile().getOrDefault(Bytes.wrap(paths.copy(row)).text(), List.of());
      }
      long position = positions.get(row);
      // No file has a row at a position that does not fit an int.
      if (position == (int) position) {
        targets.forEach(rows -> rows.remove((int) position));
      }
    }
  }
}
