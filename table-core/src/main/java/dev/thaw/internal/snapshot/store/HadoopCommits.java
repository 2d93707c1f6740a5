package dev.thaw.internal.snapshot.store;

import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * Waits for the commits that Iceberg's Hadoop catalog is making in a metadata folder. That catalog
 * writes a temporary file, checks that the next version is free, and renames the file, which
 * overwrites a version that was created after the check. So a version is final once the temporary
 * files that existed at its creation are gone.
 */
final class HadoopCommits {
  private static final Pattern TEMPORARY =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}(\\.gz)?\\.metadata\\.json");

  /** An older temporary file is taken to be left by a writer that died. */
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private static final Duration POLL = Duration.ofMillis(5);

  private HadoopCommits() {}

  /** Waits until the temporary files among the folder's {@code names} are gone. */
  static void await(Storage storage, String folder, List<String> names) {
    long deadline = System.nanoTime() + LONGEST.toNanos();
    for (String name : names) {
      if (!name.startsWith("v") && name.endsWith(".json") && TEMPORARY.matcher(name).matches()) {
        while (isUnderWay(storage, Locations.child(folder, name))
            && System.nanoTime() - deadline < 0) {
          LockSupport.parkNanos(POLL.toNanos());
        }
      }
    }
  }

  private static boolean isUnderWay(Storage storage, String file) {
    FileStatus status = storage.status(file);
    return status != null && status.modified().plus(LONGEST).isAfter(Instant.now());
  }
}
