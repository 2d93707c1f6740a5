package dev.thaw.internal.operation.compact.auto;

import dev.thaw.internal.operation.compact.ConversionPlan;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a subtask converts its equality deletes. A conversion reads the keys of every file
 * that they may apply to, which for random keys is the whole table. So it waits until they are in
 * proportion to that, and its cost per change does not grow with the table.
 */
record DeleteBacklog(BranchFiles head, SubtaskScope scope, int filesPerTier) {
  /** Opening a file costs about as much as reading this many keys. */
  private static final long KEYS_PER_FILE = 5_000;

  /** Longer keys, such as UUIDs, cost as much as several. */
  private static final long BYTES_PER_KEY = 4;

  /** A conversion may read this many keys for each that it converts. */
  private static final long KEYS_READ_PER_DELETE = 50;

  /** Deletes are converted at any cost once this many times files-per-tier commits have them. */
  private static final int MAX_TIERS_OF_DELETES = 16;

  /** The conversion, if so many commits have deletes and it is worth its cost. */
  @Nullable ConversionPlan ifCheap(int commits) {
    List<ManifestEntry> deletes = deletes();
    if (commitsOf(deletes) < commits) {
      return null;
    }
    ConversionPlan plan = ConversionPlan.of(head, this::isOwn);
    long toRead = plan.affected().stream().mapToLong(this::costOfReading).sum();
    long converted =
        deletes.stream().mapToLong(entry -> KEYS_PER_FILE + entry.file().recordCount()).sum();
    return toRead <= KEYS_READ_PER_DELETE * converted ? plan : null;
  }

  /** The conversion, also if the deletes are only too many or too old. */
  @Nullable ConversionPlan ifDue(long settledSequence) {
    List<ManifestEntry> deletes = deletes();
    boolean overdue =
        commitsOf(deletes) >= (long) MAX_TIERS_OF_DELETES * filesPerTier
            || deletes.stream().anyMatch(entry -> entry.dataSequence() <= settledSequence);
    return overdue ? ConversionPlan.of(head, this::isOwn) : ifCheap(filesPerTier);
  }

  private List<ManifestEntry> deletes() {
    return head.files().deletes().stream().filter(this::isOwn).toList();
  }

  private boolean isOwn(ManifestEntry entry) {
    return entry.file().content() == ContentFile.Content.EQUALITY_DELETES
        && scope.ownsShard(scope.shardOf(head, entry));
  }

  private static long commitsOf(List<ManifestEntry> deletes) {
    return deletes.stream().mapToLong(ManifestEntry::dataSequence).distinct().count();
  }

  private long costOfReading(ManifestEntry data) {
    Map<Integer, Long> sizes = data.file().metrics().columnSizes();
    long keyBytes =
        head.metadata().schema().keyIds().stream()
            .mapToLong(id -> sizes.getOrDefault(id, 0L))
            .sum();
    return KEYS_PER_FILE + Math.max(data.file().recordCount(), keyBytes / BYTES_PER_KEY);
  }
}
