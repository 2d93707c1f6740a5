package dev.thaw.internal.snapshot.archive;

import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.io.Storage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that a {@link Recall} has found. It includes retained ones, since they may move to
 * the archive while they are read.
 */
final class RecalledSnapshots {
  private final Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>();
  private final Map<Long, Long> idsByTime = new HashMap<>();
  private final Map<Long, Archive.Moment> moments = new ConcurrentHashMap<>();

  void addArchived(long millis, Archive.Moment moment) {
    StoredSnapshot snapshot = moment.snapshot();
    snapshots.put(snapshot.id(), snapshot);
    idsByTime.put(millis, snapshot.id());
    moments.put(snapshot.id(), moment);
  }

  /** The current snapshot is left out, since it is far from expiring. */
  void addRetained(History history, @Nullable Long millis, @Nullable StoredSnapshot snapshot) {
    if (snapshot != null && !snapshot.equals(history.current())) {
      snapshots.put(snapshot.id(), snapshot);
      if (millis != null) {
        idsByTime.put(millis, snapshot.id());
      }
    }
  }

  boolean isEmpty() {
    return snapshots.isEmpty();
  }

  /** The packs that may hold their files, in a later version of the table. */
  List<Pack> packsIn(Storage storage, TableMetadata metadata) {
    Archive archive = new Archive(storage, metadata);
    return snapshots.keySet().stream()
        .filter(id -> metadata.history().find(id) == null)
        .flatMap(id -> Stream.ofNullable(moments.computeIfAbsent(id, archive::of)))
        .flatMap(moment -> archive.packsFor(moment).stream())
        .distinct()
        .toList();
  }

  TableMetadata addTo(TableMetadata metadata) {
    if (isEmpty()) {
      return metadata;
    }
    History history = metadata.history();
    Map<Long, StoredSnapshot> all = new LinkedHashMap<>(history.snapshots());
    snapshots.forEach(all::putIfAbsent);
    return metadata.withHistory(
        new History(all, history.refs(), history.log(), idsByTime, history.earlier()));
  }

  MetadataStore.Version addTo(MetadataStore.Version version) {
    return new MetadataStore.Version(addTo(version.metadata()), version.file(), version.stamp());
  }
}
