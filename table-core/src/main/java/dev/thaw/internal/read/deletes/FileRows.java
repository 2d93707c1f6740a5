package dev.thaw.internal.read.deletes;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import org.roaringbitmap.RoaringBitmap;

/** Some positions of a data file. Applying deletes removes from them. */
public record FileRows(ManifestEntry entry, RoaringBitmap rows) {
  public ContentFile file() {
    return entry.file();
  }
}
