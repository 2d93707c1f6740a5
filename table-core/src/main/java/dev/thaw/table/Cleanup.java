package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.operation.cleanup.Expirer;
import dev.thaw.internal.operation.cleanup.Expirer.FileKind;
import dev.thaw.internal.snapshot.commit.ManifestRewrite;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.Map;

/**
 * Removes the history and files that a table no longer needs. It caches which files the retained
 * snapshots use, so reuse one instance if you expire snapshots often.
 */
public final class Cleanup {
  /** How many snapshots expired, and how many files were deleted. */
  public record Expired(
      int snapshots,
      long dataFiles,
      long positionDeleteFiles,
      long equalityDeleteFiles,
      long manifests,
      long manifestLists,
      long statisticsFiles) {

    static Expired of(Expirer.Result result) {
      Map<FileKind, Long> files = result.files();
      return new Expired(
          result.snapshots(),
          files.getOrDefault(FileKind.DATA, 0L),
          files.getOrDefault(FileKind.POSITION_DELETES, 0L),
          files.getOrDefault(FileKind.EQUALITY_DELETES, 0L),
          files.getOrDefault(FileKind.MANIFEST, 0L),
          files.getOrDefault(FileKind.MANIFEST_LIST, 0L),
          files.getOrDefault(FileKind.STATISTICS, 0L));
    }
  }

  /** How many manifests were replaced, and by how many. */
  public record RewrittenManifests(int rewritten, int added) {}

  private final TableHandle table;
  private final Expirer expirer;

  Cleanup(TableHandle table) {
    this.table = table;
    this.expirer = new Expirer(table);
  }

  /** Begins an expiry of snapshots. */
  public SnapshotExpiry newExpiry() {
    return new SnapshotExpiry(table, expirer);
  }

  /**
   * Applies the table's retention properties: tags the snapshot of each full hour, expires
   * snapshots and removes old metadata files, each only if it is enabled. It also releases the tags
   * of abandoned consumers, and restores equality deletes that another engine dropped. Thaw's sink
   * calls this as it runs. Frequent calls are cheap, because a small amount of work is put off for
   * up to five minutes.
   */
  public Expired applyRetention() {
    return table.explained(
        () -> {
          Expirer.Result result = expirer.expireAutomatically();
          table.sweepOldMetadataFiles();
          return Expired.of(result);
        });
  }

  /** Begins to remove the rows that match, and their earlier versions, from every file. */
  public Erasure newErasure(Filter filter) {
    return new Erasure(table, filter);
  }

  /** Begins a search for files that the table's metadata does not refer to. */
  public OrphanSearch newOrphanSearch() {
    return new OrphanSearch(table);
  }

  /**
   * Replaces the current snapshot's manifests with fewer, sorted by partition, so that scans are
   * planned faster. It commits nothing if there is nothing to gain.
   */
  public RewrittenManifests rewriteManifests() {
    return rewritten(ManifestRewrite.commit(table, null));
  }

  /** As {@link #rewriteManifests()}, for the manifests of one partition spec. */
  public RewrittenManifests rewriteManifests(int specId) {
    return rewritten(ManifestRewrite.commit(table, specId));
  }

  private static RewrittenManifests rewritten(ManifestRewrite.Result result) {
    return new RewrittenManifests(result.rewritten(), result.added());
  }
}
