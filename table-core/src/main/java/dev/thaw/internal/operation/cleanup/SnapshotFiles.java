package dev.thaw.internal.operation.cleanup;

import static dev.thaw.internal.operation.cleanup.ReferencedFiles.orNone;

import dev.thaw.error.ThawException;
import dev.thaw.internal.operation.cleanup.Expirer.FileKind;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Lists the files of some snapshots. */
final class SnapshotFiles {
  private SnapshotFiles() {}

  /** Leaves out the manifests whose locations {@code skip} passes, and the files in them. */
  static Map<String, FileKind> of(
      ManifestCache manifests,
      Collection<StoredSnapshot> snapshots,
      Layout layout,
      Predicate<String> skip,
      Consumer<ThawException> onUnreadable) {
    Map<String, FileKind> files = new LinkedHashMap<>();
    Predicate<Manifest> isNew =
        each -> !skip.test(each.location()) && !files.containsKey(each.location());
    for (StoredSnapshot snapshot : manifests.fetchingLists(snapshots, isNew)) {
      List<Manifest> unseen =
          orNone(() -> manifests.readAllManifests(snapshot), onUnreadable).stream()
              .filter(isNew)
              .toList();
      for (Iterator<Manifest> next = manifests.fetching(unseen).iterator(); next.hasNext(); ) {
        Manifest manifest = next.next();
        orNone(() -> manifests.readLiveEntries(manifest, layout), onUnreadable)
            .forEach(entry -> files.put(entry.file().location(), FileKind.of(entry.file())));
        files.put(manifest.location(), FileKind.MANIFEST);
      }
      orNone(() -> DeletedKeyFiles.locationsIn(snapshot).toList(), onUnreadable)
          .forEach(location -> files.put(location, FileKind.EQUALITY_DELETES));
      if (snapshot.manifestList() != null) {
        files.put(snapshot.manifestList(), FileKind.MANIFEST_LIST);
      }
    }
    return files;
  }
}
