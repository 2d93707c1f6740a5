package dev.thaw.internal.read.deletes;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import org.roaringbitmap.RoaringBitmap;

/** A set of positions in a data file. Applying deletes removes positions from it. */
public record FileRows(ManifestEntry entry, RoaringBitmap rows) {
  public ContentFile file() {
    return entry.file();
  }
}
