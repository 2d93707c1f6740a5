package dev.thaw.internal.deletes;

import dev.thaw.internal.binary.ByteBuilder;
import dev.thaw.internal.binary.KeyBatch;
import dev.thaw.internal.binary.KeyCodec;
import dev.thaw.internal.binary.KeyColumns;
import dev.thaw.internal.binary.KeyHash;
import dev.thaw.internal.binary.SliceRange;
import dev.thaw.internal.file.TableFiles;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.ManifestEntry;
import dev.thaw.internal.value.ValueRange;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.vector.Cursor;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the keys that one pass of an {@link EqualityJoin} deals with: those whose hash has {@code
 * bits} under {@code mask}, and that fall in the {@code slices} if there are any.
 */
record JoinPass(
    TableFiles files, EqualityGroup group, @Nullable SliceRange slices, int mask, int bits) {
  // Keys whose hashes agree this far would never be parted.
  private static final int MAX_MASK = (1 << 24) - 1;

  /**
   * Rows, and the deletes that may reach them if those are few enough to test against page
   * statistics.
   */
  record Probe(FileRows data, @Nullable List<EqualityGroup.Extent> fewDeletes) {
    static Probe whole(ManifestEntry entry) {
      return new Probe(new FileRows(entry, TableFiles.allRows(entry.file())), null);
    }
  }

  boolean canBeHalved() {
    return mask < MAX_MASK;
  }

  List<JoinPass> halves() {
    return List.of(
        new JoinPass(files, group, slices, 2 * mask + 1, bits),
        new JoinPass(files, group, slices, 2 * mask + 1, bits + mask + 1));
  }

  /** Picks, from some rows of a batch, those whose keys are worth encoding. */
  interface Sieve {
    Sieve ALL = (keys, rows) -> rows;

    int[] pick(KeyColumns keys, int[] rows);
  }

  /** The rows whose hash belongs to this pass. Slices are tested later, on the encoded key. */
  int[] ownRows(KeyColumns keys) {
    return keys.rowsWithHashBits(mask, bits);
  }

  /**
   * Gives the keys that the sieve picks for as long as the visitor returns true, and says whether
   * it always did.
   */
  boolean visit(Probe probe, Sieve sieve, Predicate<KeyBatch> visitor) {
    SliceRange tested =
        slices == null || slices.coversFile(probe.data().file().location()) ? null : slices;
    KeyBatch keys = new KeyBatch();
    try (RowFileReader reader = files.open(probe.data().file())) {
      RoaringBitmap rows = rowsToRead(probe, reader);
      BatchIterator positions = rows.getBatchIterator();
      try (Cursor<Batch> batches = reader.read(group.columns(), rows)) {
        for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
          KeyColumns columns = group.codec().columnsOf(batch);
          int[] picked = sieve.pick(columns, ownRows(columns));
          fill(
              keys,
              group.codec().over(batch),
              picked,
              nextPositions(positions, batch.size()),
              tested);
          if (!visitor.test(keys)) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private static int[] nextPositions(BatchIterator positions, int count) {
    int[] next = new int[count];
    int filled = 0;
    while (filled < count) {
      int[] part = filled == 0 ? next : new int[count - filled];
      int length = positions.nextBatch(part);
      if (length == 0 && !positions.hasNext()) {
        throw new IllegalStateException("A file gave more rows than were asked for");
      }
      System.arraycopy(part, 0, next, filled, length);
      filled += length;
    }
    return next;
  }

  private void fill(
      KeyBatch keys,
      KeyCodec.Encoder encoder,
      int[] rows,
      int[] positions,
      @Nullable SliceRange tested) {
    ByteBuilder key = new ByteBuilder();
    keys.clear();
    for (int row : rows) {
      key.truncate(0);
      encoder.encode(row, key);
      if (tested == null || tested.contains(KeyHash.slice(key))) {
        keys.add(key, positions[row]);
      }
    }
  }

  private RoaringBitmap rowsToRead(Probe probe, RowFileReader reader) {
    ContentFile file = probe.data().file();
    if (file.content() == ContentFile.Content.EQUALITY_DELETES) {
      return group.allDeletes(file, reader);
    }
    RoaringBitmap rows = probe.data().rows().clone();
    List<EqualityGroup.Extent> fewDeletes = probe.fewDeletes();
    if (fewDeletes != null) {
      reader.prune(
          rows,
          ranges -> {
            List<ValueRange> keyRanges = group.fields().stream().map(ranges).toList();
            return fewDeletes.stream().anyMatch(delete -> delete.overlaps(keyRanges));
          });
    }
    return rows;
  }
}
