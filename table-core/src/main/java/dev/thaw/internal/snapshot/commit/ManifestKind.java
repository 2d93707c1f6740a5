package dev.thaw.internal.snapshot.commit;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;

/** What all files of one manifest have in common. */
record ManifestKind(int specId, boolean holdsDeletes) {
  static ManifestKind of(Manifest manifest) {
    return new ManifestKind(manifest.specId(), manifest.holdsDeletes());
  }

  static ManifestKind of(ContentFile file) {
    return new ManifestKind(file.partition().specId(), !file.isData());
  }
}
