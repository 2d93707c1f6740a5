package dev.thaw.internal.edit;

import dev.thaw.internal.metadata.History;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.store.TableHandle;
import java.util.Set;

/** Finds the files of a commit whose own snapshot has expired. */
final class ExpiredCommits {
  private ExpiredCommits() {}

  /**
   * Whether a kept snapshot has one of the files. If so, the first kept one after the expired
   * commit has it too, so only those without a parent are read.
   */
  static boolean leftAnyOf(Set<String> locations, TableHandle table, TableMetadata metadata) {
    History history = metadata.history();
    return history.snapshots().values().stream()
        .filter(snapshot -> history.parentOf(snapshot) == null)
        .flatMap(snapshot -> table.manifests().manifestsOf(snapshot).stream())
        .distinct()
        .flatMap(manifest -> table.manifests().liveEntries(manifest, metadata.layout()).stream())
        .anyMatch(entry -> locations.contains(entry.file().location()));
  }
}
