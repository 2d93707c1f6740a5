package dev.thaw.internal.snapshot.commit;

import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.Request;
import dev.thaw.io.Storage;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Files that wait for their commit. Until then, they look like orphans to every engine. */
public final class PendingFiles {
  private static final Duration TOO_YOUNG_FOR_AN_ORPHAN = Duration.ofMinutes(5);

  private PendingFiles() {}

  /**
   * Whether to check that files written since a time still exist. On an object store that costs a
   * request per file, so it is skipped for files too young to be removed as orphans.
   */
  public static boolean areWorthChecking(TableHandle table, long begunAfterMillis) {
    return table.nowMillis() - begunAfterMillis > TOO_YOUNG_FOR_AN_ORPHAN.toMillis()
        || Locations.isLocal(table.metadata().location());
  }

  /** The location of a file that no longer exists, or null. */
  public static @Nullable String findMissing(Storage storage, List<ContentFile> files) {
    List<String> locations = files.stream().map(ContentFile::location).distinct().toList();
    int missing =
        Request.forEach(storage, locations, location -> storage.status(location) == null)
            .indexOf(true);
    return missing < 0 ? null : locations.get(missing);
  }
}
