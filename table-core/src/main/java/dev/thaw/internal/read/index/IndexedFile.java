package dev.thaw.internal.read.index;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data file of the snapshot that an index is at, and its deleted rows. */
final class IndexedFile {
  ManifestEntry entry;

  /** Null until a look-up needs the file. A change replaces the bitmap, and never modifies it. */
  @Nullable RoaringBitmap deleted;

  /** The position deletes that {@link #deleted} includes, by identity. */
  Set<String> positionDeletes = Set.of();

  /** Those of {@link #deleted} that equality deletes have matched. */
  RoaringBitmap deletedByKey = new RoaringBitmap();

  IndexedFile(ManifestEntry entry) {
    this.entry = entry;
  }

  ContentFile file() {
    return entry.file();
  }

  boolean isFileOf(ManifestEntry other) {
    return other.equals(entry) || versionOf(entry).equals(versionOf(other));
  }

  /** Tells apart two files with one location. Thaw never uses a name twice, but others may. */
  static String versionOf(ManifestEntry entry) {
    ContentFile file = entry.file();
    String size = file.sizeInBytes() + " " + file.recordCount();
    return FileNames.isOurs(Locations.name(file.location()))
        ? size
        : size + " " + entry.snapshotId() + " " + file.partition();
  }

  RoaringBitmap liveRows() {
    return RoaringBitmap.andNot(TableFiles.allRows(file()), requireNonNull(deleted));
  }
}
