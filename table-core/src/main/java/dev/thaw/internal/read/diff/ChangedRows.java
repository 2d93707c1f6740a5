package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Reads the rows at changed positions, and filters them by condition and reader partition. */
final class ChangedRows {
  private final DiffContext context;
  private final StructType columns;
  private final int outputColumns;
  private final KeyCodec hashed;
  private final ChangeKind addedKind;
  private final ByteBuilder key = new ByteBuilder();

  /** Removed rows come out as {@code -D}, added ones as {@code addedKind}. */
  ChangedRows(DiffContext context, StructType output, ChangeKind addedKind) {
    List<Integer> hashIds =
        context.partition() instanceof ReaderPartition.ByHash hash && hash.count() > 1
            ? hash.fieldIds()
            : List.of();
    List<Integer> tested =
        Stream.concat(context.query().condition().fieldIds().stream(), hashIds.stream()).toList();
    this.context = context;
    this.columns = Projections.plus(output, tested, context.files().layout());
    this.outputColumns = output.size();
    this.hashed = new KeyCodec(columns, hashIds);
    this.addedKind = addedKind;
  }

  Cursor<ChangeBatch> at(ChangedPositions positions) {
    return Cursor.concat(
        () -> {
          List<ChangedPositions.Changed> chunk = positions.next();
          return chunk == null ? null : read(chunk);
        });
  }

  private Cursor<ChangeBatch> read(List<ChangedPositions.Changed> chunk) {
    List<FileRows> rows = chunk.stream().map(ChangedPositions.Changed::data).toList();
    TableFiles files = FileRows.expecting(context.files(), rows, columns, context.pruner()::prune);
    Iterator<ChangedPositions.Changed> unread = chunk.iterator();
    return Cursor.concat(() -> unread.hasNext() ? read(files, unread.next()) : null);
  }

  private Cursor<ChangeBatch> read(TableFiles files, ChangedPositions.Changed changed) {
    FileRows data = changed.data();
    ChangeKind kind = changed.added() ? addedKind : ChangeKind.DELETE;
    Cursor<Batch> batches =
        files.scan(
            data.file(),
            reader -> {
              context.pruner().prune(data.file(), reader, data.rows());
              return TableFiles.read(reader, data.entry(), columns, data.rows());
            });
    return batches.map(
        batch -> {
          Batch kept = keep(batch, data.file());
          return kept.size() == 0 ? null : ChangeBatch.allOf(kind, kept);
        });
  }

  private Batch keep(Batch batch, ContentFile file) {
    IntPredicate wanted = context.query().condition().over(columns, batch);
    SliceRange slices = context.pruner().slices();
    if (slices != null && context.pruner().needsHashing(file)) {
      KeyCodec.Encoder encoder = hashed.over(batch);
      wanted = wanted.and(row -> slices.contains(KeyHash.slice(encoder.keyOf(row, key))));
    }
    return batch.firstColumns(outputColumns).filter(wanted);
  }
}
