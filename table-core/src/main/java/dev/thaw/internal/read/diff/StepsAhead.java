package dev.thaw.internal.read.diff;

import dev.thaw.error.ThawException;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.internal.storage.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Fetches the manifest lists, manifests and new files of the snapshots that one reader is about to
 * step through. Each is named by the one before, so a step on its own takes several round trips.
 */
public final class StepsAhead implements AutoCloseable {
  /** How many snapshots are fetched at a time. */
  public static final int SNAPSHOTS = 16;

  // A larger commit takes so long to read that a round trip does not matter.
  private static final long MAX_MANIFEST_BYTES = 256 << 10;

  private final TableHandle table;
  private final Query query;
  private Map<Long, Request<?>> started = Map.of();

  public StepsAhead(TableHandle table, Query query) {
    this.table = table;
    this.query = query;
  }

  /** Starts on the snapshots that are new to it, and waits for the first one's manifests. */
  public void fetch(List<StoredSnapshot> next, TableMetadata metadata, ReaderPartition partition) {
    FilePruner pruner =
        FilePruner.of(metadata.layout(), query.condition(), partition, query.columns());
    ReadAhead files = TableFiles.readsAt(metadata, table.reads());
    Map<Long, Request<?>> earlier = new HashMap<>(started);
    started = new HashMap<>();
    for (StoredSnapshot snapshot : next) {
      String list = snapshot.manifestList();
      Request<?> known = earlier.remove(snapshot.id());
      if (known != null) {
        started.put(snapshot.id(), known);
      } else if (list != null && table.reads().isRemote(list)) {
        started.computeIfAbsent(
            snapshot.id(),
            id -> Request.start(table.storage(), list, () -> tryFetching(snapshot, pruner, files)));
      }
    }
    earlier.values().forEach(Request::cancel);
    Request<?> first = next.isEmpty() ? null : started.get(next.get(0).id());
    if (first != null) {
      first.await();
    }
  }

  /** A failure is left to the step, which may not need the file, and knows how to explain it. */
  private boolean tryFetching(StoredSnapshot snapshot, FilePruner pruner, ReadAhead files) {
    try {
      List<Manifest> added = addedBy(snapshot, pruner);
      ReadAhead reads = table.reads();
      reads.fetchSome(
          added.stream()
              .map(manifest -> reads.whole(manifest.location(), manifest.length()))
              .toList(),
          SNAPSHOTS);
      if (!Differ.keepsRows(snapshot)
          && added.stream().mapToLong(Manifest::length).sum() <= MAX_MANIFEST_BYTES) {
        files.fetchSome(newFilesIn(added, pruner), SNAPSHOTS);
      }
      return true;
    } catch (ThawException e) {
      return false;
    }
  }

  private List<Manifest> addedBy(StoredSnapshot snapshot, FilePruner pruner) {
    return table.manifests().readAllManifests(snapshot).stream()
        .filter(manifest -> manifest.addedSnapshotId() == snapshot.id())
        .filter(manifest -> manifest.mayHaveLiveFiles() && pruner.includes(manifest))
        .toList();
  }

  private List<ReadAhead.Wanted> newFilesIn(List<Manifest> manifests, FilePruner pruner) {
    List<ReadAhead.Wanted> files = new ArrayList<>();
    for (Manifest manifest : manifests) {
      for (ManifestEntry entry : table.manifests().readLiveEntries(manifest, pruner.layout())) {
        ContentFile file = entry.file();
        if (entry.status() == ManifestEntry.Status.ADDED
            && pruner.includes(file)
            && (!file.isData() || !pruner.rowsOf(file).isEmpty())) {
          files.add(new ReadAhead.Wanted(file.location(), file.sizeInBytes()));
        }
      }
    }
    return files;
  }

  @Override
  public void close() {
    started.values().forEach(Request::cancel);
    started = Map.of();
  }
}
