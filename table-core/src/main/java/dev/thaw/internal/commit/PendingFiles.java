package dev.thaw.internal.commit;

import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.io.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Files that wait for their commit. Until then, they look like orphans to every engine. */
public final class PendingFiles {
  private PendingFiles() {}

  /** The location of one that is gone, or null. */
  public static @Nullable String findMissing(Storage storage, List<ContentFile> files) {
    return files.stream()
        .map(ContentFile::location)
        .distinct()
        .filter(location -> storage.status(location) == null)
        .findFirst()
        .orElse(null);
  }
}
