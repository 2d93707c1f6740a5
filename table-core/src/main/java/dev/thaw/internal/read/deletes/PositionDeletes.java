package dev.thaw.internal.read.deletes;

import static java.util.Objects.requireNonNull;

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
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/** Applies position deletes to many data files, reading each delete file once. */
public final class PositionDeletes {
  private record Pending(
      ContentFile deletes, Map<String, List<Consumer<RoaringBitmap>>> byDataFile) {}

  private final TableFiles files;
  private final Map<String, Pending> pending = new LinkedHashMap<>();

  public PositionDeletes(TableFiles files) {
    this.files = files;
  }

  /** Schedules these delete files to be applied to these rows. */
  public void add(FileRows data, List<ContentFile> deletes) {
    if (!data.rows().isEmpty()) {
      deletes.forEach(file -> read(data.file(), file, data.rows()::andNot));
    }
  }

  /** Schedules the positions that a delete file has for a data file to be passed on. */
  void read(ContentFile data, ContentFile deletes, Consumer<RoaringBitmap> action) {
    pending
        .computeIfAbsent(deletes.identity(), key -> new Pending(deletes, new HashMap<>()))
        .byDataFile()
        .computeIfAbsent(data.location(), key -> new ArrayList<>())
        .add(action);
  }

  /** Removes the deleted positions from all rows added so far. */
  public void apply() {
    TableFiles ahead =
        files.expecting(
            pending.values().stream().map(Pending::deletes).toList(),
            MetadataColumns.POSITION_DELETE);
    for (Pending next : pending.values()) {
      RoaringBitmap vector =
          next.deletes().isDeletionVector() ? readVector(ahead, next.deletes()) : null;
      Map<String, RoaringBitmap> deleted = new HashMap<>();
      next.byDataFile()
          .keySet()
          .forEach(data -> deleted.put(data, vector == null ? new RoaringBitmap() : vector));
      if (vector == null) {
        ahead
            .scan(next.deletes(), MetadataColumns.POSITION_DELETE)
            .drain(batch -> collect(batch, deleted));
      }
      next.byDataFile()
          .forEach(
              (data, actions) ->
                  actions.forEach(action -> action.accept(requireNonNull(deleted.get(data)))));
    }
    pending.clear();
  }

  private static RoaringBitmap readVector(TableFiles files, ContentFile vector) {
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

  private static void collect(Batch batch, Map<String, RoaringBitmap> byDataFile) {
    BytesVector paths = (BytesVector) batch.column(0);
    LongVector positions = (LongVector) batch.column(1);
    RoaringBitmap deleted = null;
    for (int row = 0; row < batch.size(); row++) {
      if (row == 0
          || !Arrays.equals(
              paths.data(),
              paths.start(row - 1),
              paths.end(row - 1),
              paths.data(),
              paths.start(row),
              paths.end(row))) {
        deleted = byDataFile.get(Bytes.wrap(paths.copy(row)).text());
      }
      long position = positions.get(row);
      // No file has a row at a position that does not fit an int.
      if (deleted != null && position == (int) position) {
        deleted.add((int) position);
      }
    }
  }
}
