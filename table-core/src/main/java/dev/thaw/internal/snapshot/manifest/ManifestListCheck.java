package dev.thaw.internal.snapshot.manifest;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.storage.ReadAhead;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a manifest list that is cut between two Avro blocks, and so is still valid Avro.
 *
 * <p>Thaw's snapshots say how many manifests they list. For other writers, the list is compared
 * with the totals in the summary. A writer adds to its parent's totals, though, so one miscount
 * stays in all later snapshots. A list with fewer files than the totals is therefore taken as whole
 * if it differs from its parent's list by just what the commit added and removed.
 */
record ManifestListCheck(ReadAhead reads, History history) {
  /** Data files or delete files, with their keys in a summary. */
  private record Kind(String word, String removedKey, List<String> rowKeys) {
    static final Kind DATA = new Kind("data", "deleted-data-files", List.of("total-records"));
    static final Kind DELETES =
        new Kind(
            "delete",
            "removed-delete-files",
            List.of("total-position-deletes", "total-equality-deletes"));
  }

  /** The live files and rows of one kind in a list, and the files that its own commit changed. */
  private record Listed(long files, long rows, long added, long removed) {}

  void checkComplete(StoredSnapshot snapshot, List<Manifest> manifests) {
    Long expected = count(snapshot, List.of("manifests-listed"));
    if (expected != null) {
      if (expected != manifests.size()) {
        throw cut(snapshot, manifests.size() + " manifests, but its snapshot has " + expected);
      }
    } else if (!Objects.equals(
        count(snapshot, List.of("manifests-created", "manifests-kept")), (long) manifests.size())) {
      checkFiles(snapshot, manifests, Kind.DATA);
      checkFiles(snapshot, manifests, Kind.DELETES);
    }
  }

  private void checkFiles(StoredSnapshot snapshot, List<Manifest> manifests, Kind kind) {
    Listed listed = listed(snapshot, manifests, kind);
    Long total = count(snapshot, List.of("total-" + kind.word + "-files"));
    if (total != null && total == listed.files()) {
      return;
    }
    Long totalRows = count(snapshot, kind.rowKeys);
    long expected;
    if (total != null && total > listed.files()) {
      // A list that is cut would also have fewer rows.
      if (Objects.equals(totalRows, listed.rows()) || agreesWithNeighbour(snapshot, listed, kind)) {
        return;
      }
      expected = total;
    } else {
      expected = leastWithoutTotals(snapshot, listed, kind);
    }
    if (listed.files() < expected) {
      throw cut(
          snapshot, listed.files() + " " + kind.word + " files, but its snapshot has " + expected);
    }
  }

  /** Compares with the parent or, where that has expired, with a child. */
  private boolean agreesWithNeighbour(StoredSnapshot snapshot, Listed listed, Kind kind) {
    Listed parent = read(history.parentOf(snapshot), kind);
    if (parent != null) {
      return listed.files() == parent.files() + growth(snapshot, listed, kind);
    } else if (snapshot.parentId() == null && snapshot.sequenceNumber() <= 1) {
      return listed.files() > 0 && Objects.equals(added(snapshot, kind), listed.files());
    }
    for (StoredSnapshot child : history.snapshots().values()) {
      Listed later = child.isChildOf(snapshot) ? read(child, kind) : null;
      if (later != null && later.files() == listed.files() + growth(child, later, kind)) {
        return true;
      }
    }
    return false;
  }

  /** An append keeps all its parent's data files. Other commits may not count what they remove. */
  private long leastWithoutTotals(StoredSnapshot snapshot, Listed listed, Kind kind) {
    if (kind.equals(Kind.DATA) && snapshot.operation().equals("append")) {
      Listed parent = read(history.parentOf(snapshot), kind);
      if (parent != null && listed.files() > 0) {
        return parent.files() + listed.added() - listed.removed();
      }
    }
    return Math.min(1, Objects.requireNonNullElse(added(snapshot, kind), 0L));
  }

  private static long growth(StoredSnapshot snapshot, Listed listed, Kind kind) {
    long removed = Objects.requireNonNullElse(count(snapshot, List.of(kind.removedKey)), 0L);
    return Objects.requireNonNullElse(added(snapshot, kind), listed.added())
        - Math.max(removed, listed.removed());
  }

  private static @Nullable Long added(StoredSnapshot snapshot, Kind kind) {
    return count(snapshot, List.of("added-" + kind.word + "-files"));
  }

  /** Null if the snapshot has expired or is damaged itself. */
  private @Nullable Listed read(@Nullable StoredSnapshot snapshot, Kind kind) {
    try {
      return snapshot == null ? null : listed(snapshot, ManifestLists.read(reads, snapshot), kind);
    } catch (MissingFileException | CorruptFileException e) {
      return null;
    }
  }

  private Listed listed(StoredSnapshot snapshot, List<Manifest> manifests, Kind kind) {
    long files = 0;
    long rows = 0;
    long added = 0;
    long removed = 0;
    for (Manifest manifest : manifests) {
      if (manifest.holdsDeletes() == kind.equals(Kind.DELETES)) {
        Manifest.Counts counts =
            Objects.requireNonNullElseGet(manifest.counts(), () -> countEntries(manifest));
        files += counts.liveFiles();
        rows += counts.liveRows();
        // Without a list, nothing says which commit added a manifest.
        if (manifest.addedSnapshotId() == snapshot.id() && snapshot.manifestList() != null) {
          added += counts.addedFiles();
          removed += counts.deletedFiles();
        }
      }
    }
    return new Listed(files, rows, added, removed);
  }

  /** For lists of format version 1, which may have no counts. */
  private Manifest.Counts countEntries(Manifest manifest) {
    int[] files = new int[ManifestEntry.Status.BY_ID.size()];
    long[] rows = new long[files.length];
    AvroFiles.parse(
        manifest.location(),
        ManifestReader.bytesOf(reads, manifest),
        entry -> {
          int status = (int) entry.number(FieldIds.STATUS);
          rows[status] += entry.record(FieldIds.DATA_FILE).number(FieldIds.RECORD_COUNT);
          return ++files[status];
        });
    // The ids of the statuses are 0 for existing, 1 for added and 2 for deleted.
    return new Manifest.Counts(files[1], files[0], files[2], rows[1], rows[0], rows[2]);
  }

  /** The sum of these entries of the summary, or null if one is absent or no count. */
  private static @Nullable Long count(StoredSnapshot snapshot, List<String> keys) {
    long sum = 0;
    for (String key : keys) {
      Long count = snapshot.count(key);
      if (count == null) {
        return null;
      }
      sum += count;
    }
    return sum;
  }

  private static CorruptFileException cut(StoredSnapshot snapshot, String counts) {
    String list = snapshot.manifestList();
    return list != null
        ? new CorruptFileException(list, "it is cut short: it lists " + counts)
        : new CorruptFileException(
            String.join(" or ", snapshot.embeddedManifests()),
            "it is cut short: the manifests list " + counts);
  }
}
