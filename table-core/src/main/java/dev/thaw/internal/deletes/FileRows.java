package dev.thaw.internal.deletes;

import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.ManifestEntry;
import org.roaringbitmap.RoaringBitmap;

/** Some positions of a data file. Applying deletes removes from them. */
public record FileRows(ManifestEntry entry, RoaringBitmap rows) {
  public ContentFile file() {
    return entry.file();
  }
}
