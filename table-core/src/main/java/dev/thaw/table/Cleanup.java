package dev.thaw.table;

import dev.thaw.internal.operation.cleanup.Expirer;
import dev.thaw.internal.operation.cleanup.FileKind;
import dev.thaw.internal.snapshot.commit.ManifestRewrite;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.Map;

/**
 * Removes the history and files that a table no longer needs. It remembers which files the retained
 * snapshots reach, so keep the instance where expiry runs again and again.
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
   * Does what the table's properties ask for: tags full hours, expires snapshots and removes old
   * metadata files. Where they ask for nothing, it changes nothing. Thaw's sink calls this as it
   * runs. It is cheap when little is due: that waits for a later call, up to five minutes.
   */
  public Expired applyRetention() {
    return table.explained(
        () -> {
          Expirer.Result result = expirer.expireAutomatically();
          table.sweepOldMetadataFiles();
          return Expired.of(result);
        });
  }

  /** Begins a search for files that the table does not name. */
  public OrphanSearch newOrphanSearch() {
    return new OrphanSearch(table);
  }

  /**
   * Replaces the current snapshot's manifests by few, sorted by partition, so that scans are
   * planned sooner. It commits nothing if there is nothing to gain.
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
