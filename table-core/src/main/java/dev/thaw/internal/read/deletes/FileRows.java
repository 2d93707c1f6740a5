package dev.thaw.internal.read.deletes;

import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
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
}
