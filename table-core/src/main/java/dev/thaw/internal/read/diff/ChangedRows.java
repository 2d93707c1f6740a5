package dev.thaw.internal.read.diff;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows at changed positions, and keeps those that pass the condition and belong to the
 * reader's share.
 */
final class ChangedRows implements Cursor<ChangeBatch> {
  private final TableFiles files;
  private final ChangedPositions positions;
  private final FilePruner scope;
  private final Condition condition;
  private final StructType columns;
  private final int outputColumns;
  private final KeyCodec hashed;
  private final ChangeKind addedKind;
  private final ByteBuilder key = new ByteBuilder();
  private ChangedPositions.@Nullable Changed current;
  private @Nullable RowFileReader reader;
  private @Nullable Cursor<Batch> batches;

  /** Removed rows come out as {@code -D}, added ones as {@code addedKind}. */
  ChangedRows(
      TableFiles files,
      ChangedPositions positions,
      FilePruner scope,
      Condition condition,
      StructType output,
      List<Integer> hashIds,
      ChangeKind addedKind) {
    this.files = files;
    this.positions = positions;
    this.scope = scope;
    this.condition = condition;
    this.columns =
        Projections.plus(
            output,
            Stream.concat(condition.fieldIds().stream(), hashIds.stream()).toList(),
            files.layout());
    this.outputColumns = output.size();
    this.hashed = new KeyCodec(columns, hashIds);
    this.addedKind = addedKind;
  }

  @Override
  public @Nullable ChangeBatch next() {
    while (true) {
      Batch batch = batches == null ? null : batches.next();
      if (batch != null) {
        ChangedPositions.Changed source = requireNonNull(current);
        Batch kept = keep(batch, source.data().file());
        if (kept.size() > 0) {
          return ChangeBatch.allOf(source.added() ? addedKind : ChangeKind.DELETE, kept);
        }
      } else if (!openNext()) {
        return null;
      }
    }
  }

  private boolean openNext() {
    close();
    current = positions.next();
    if (current == null) {
      return false;
    }
    RoaringBitmap rows = current.data().rows();
    reader = files.open(current.data().file());
    scope.prune(reader, rows);
    batches = TableFiles.read(reader, current.data().entry(), columns, rows);
    return true;
  }

  private Batch keep(Batch batch, ContentFile file) {
    IntPredicate wanted = condition.over(columns, batch);
    SliceRange slices = scope.slices();
    if (slices != null && scope.needsHashing(file)) {
      KeyCodec.Encoder encoder = hashed.over(batch);
      wanted =
          wanted.and(
              row -> {
                key.truncate(0);
                encoder.encode(row, key);
                return slices.contains(KeyHash.slice(key));
              });
    }
    return batch.firstColumns(outputColumns).filter(wanted);
  }

  @Override
  public void close() {
    try (RowFileReader file = reader;
        Cursor<Batch> cursor = batches) {
      reader = null;
      batches = null;
    }
  }
}
