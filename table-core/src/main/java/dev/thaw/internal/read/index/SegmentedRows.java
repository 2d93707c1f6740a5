package dev.thaw.internal.read.index;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.RowBlock;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads rows of data files by position: from a file's segment if it has one, else from the file.
 */
final class SegmentedRows {
  // Evicting a segment that is in use would only make it be written again.
  private static final Duration EVICTABLE_AFTER = Duration.ofMinutes(10);

  private final IndexShape shape;
  private final LocalDisk disk;
  private final Set<LocatedFile> withSegment = new HashSet<>();
  private final String table;
  private FileScan scan;

  /** {@code table} describes all in the table's metadata that affects how a file is read. */
  SegmentedRows(IndexShape shape, LocalDisk disk, TableFiles files, String table) {
    this.shape = shape;
    this.disk = disk;
    this.table = table;
    this.scan = new FileScan(files, shape);
  }

  /** Newer files may have partition specs that the earlier metadata lacked. */
  void readThrough(TableFiles files) {
    scan = new FileScan(files, shape);
  }

  /** Uses the file's segment if one is on disk, and writes it otherwise if {@code mayWrite}. */
  void prepare(LocatedFile file, boolean mayWrite) {
    if (file.segment != null || !file.mayTryIndexing()) {
      return;
    }
    ContentFile data = file.indexed.file();
    String name = nameOf(file.indexed.entry);
    file.segment = disk.find(data, name);
    if (file.segment == null && mayWrite) {
      Consumer<Consumer<IndexedRow>> all =
          visitor -> scan.read(data, TableFiles.allRows(data), visitor);
      file.segment = disk.write(data, name, all);
      if (file.segment == null && evictIdle()) {
        file.segment = disk.write(data, name, all);
      }
      if (file.segment == null) {
        file.foundNoRoom();
      }
    }
    if (file.segment != null) {
      file.lastUsedNanos = System.nanoTime();
      withSegment.add(file);
    }
  }

  private String nameOf(ManifestEntry entry) {
    ContentFile file = entry.file();
    return DigestUtils.sha256Hex(
        String.join(
            "\n",
            Integer.toString(Segment.FORMAT),
            table,
            file.location(),
            IndexedFile.versionOf(entry),
            shape.describeFor(file)));
  }

  /** Evicts the less recently used half of the idle segments. Returns whether there were any. */
  private boolean evictIdle() {
    long now = System.nanoTime();
    List<LocatedFile> idle =
        withSegment.stream()
            .filter(file -> now - file.lastUsedNanos > EVICTABLE_AFTER.toNanos())
            .sorted(Comparator.comparingLong(file -> file.lastUsedNanos - now))
            .toList();
    idle.subList(0, (idle.size() + 1) / 2).forEach(file -> release(file, false));
    return !idle.isEmpty();
  }

  /** Visits the rows at ascending positions, which a negative one ends. */
  void read(LocatedFile file, IntSupplier positions, Consumer<IndexedRow> visitor) {
    read(file, positions, visitor, false);
  }

  /** Visits the rows at these positions. Their columns may be missing. */
  void readKeys(LocatedFile file, RoaringBitmap rows, Consumer<IndexedRow> visitor) {
    read(file, ascending(rows), visitor, true);
  }

  private static IntSupplier ascending(RoaringBitmap rows) {
    IntIterator positions = rows.getIntIterator();
    return () -> positions.hasNext() ? positions.next() : -1;
  }

  private void read(
      LocatedFile file, IntSupplier positions, Consumer<IndexedRow> visitor, boolean keysOnly) {
    file.lastUsedNanos = System.nanoTime();
    int position = positions.getAsInt();
    Segment segment = file.segment;
    try {
      for (; segment != null && position >= 0; position = positions.getAsInt()) {
        IndexedRow row = disk.seek(segment, position);
        if (row != null) {
          visitor.accept(row);
        }
      }
    } catch (IOException e) {
      discard(file, e);
    }
    if (position >= 0) {
      RoaringBitmap rest = new RoaringBitmap();
      for (; position >= 0; position = positions.getAsInt()) {
        rest.add(position);
      }
      (keysOnly ? scan.keysOnly() : scan).read(file.indexed.file(), rest, visitor);
    }
  }

  /** The stored columns of the rows at these positions, in order. */
  Cursor<Batch> batches(LocatedFile file, RoaringBitmap rows) {
    file.lastUsedNanos = System.nanoTime();
    PeekableIntIterator positions = rows.getIntIterator();
    RowBlock block = new RowBlock(shape.columns());
    Cursor<Batch> fromSegment = Cursor.of(() -> nextBatch(file, positions, block), () -> {});
    return fromSegment.then(
        Cursor.concat(
            () -> {
              RoaringBitmap rest = new RoaringBitmap();
              while (positions.hasNext()) {
                rest.add(positions.next());
              }
              return rest.isEmpty() ? null : scan.batches(file.indexed.file(), rest);
            }));
  }

  private @Nullable Batch nextBatch(
      LocatedFile file, PeekableIntIterator positions, RowBlock block) {
    Segment segment = file.segment;
    try {
      for (; segment != null && positions.hasNext() && !block.isFull(); positions.next()) {
        IndexedRow row = disk.seek(segment, positions.peekNext());
        if (row != null) {
          row.addTo(block);
        }
      }
    } catch (IOException e) {
      discard(file, e);
    }
    Batch batch = Batch.empty(shape.columns());
    block.drainTo(batch);
    return batch.size() == 0 ? null : batch;
  }

  private void discard(LocatedFile file, IOException damage) {
    disk.warn(damage);
    // Even if another index uses it, or it would be found again.
    requireNonNull(file.segment).path().toFile().delete();
    release(file, false);
  }

  void release(LocatedFile file, boolean useful) {
    if (file.segment != null) {
      disk.release(file.segment, useful);
      withSegment.remove(file);
      file.segment = null;
    }
  }

  void releaseAll(boolean useful) {
    List.copyOf(withSegment).forEach(file -> release(file, useful));
  }
}
