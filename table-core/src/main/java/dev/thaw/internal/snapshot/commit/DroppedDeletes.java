package dev.thaw.internal.snapshot.commit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts back the global equality deletes that another engine dropped from {@code main} as dangling
 * while they still applied. That happens where their {@linkplain MarkerFiles marker} is missing.
 */
public final class DroppedDeletes implements MetadataChange {
  private static final Logger LOG = LoggerFactory.getLogger(DroppedDeletes.class);

  private final TableHandle table;
  private final SnapshotProducer producer;

  DroppedDeletes(TableHandle table) {
    this.table = table;
    this.producer = new SnapshotProducer(table, CommitTarget.MAIN);
  }

  /**
   * The snapshot to scan for the rows of this one. Another engine's snapshot that only drops
   * deletes as dangling, and a rewrite of manifests after it, are meant to have the rows of the one
   * before.
   */
  public static StoredSnapshot withDeletesInPlace(History history, StoredSnapshot snapshot) {
    StoredSnapshot intact = snapshot;
    StoredSnapshot next = snapshot;
    for (int steps = history.snapshots().size(); steps > 0 && keepsDataFiles(next); steps--) {
      StoredSnapshot parent = history.parentOf(next);
      if (parent == null) {
        break;
      } else if (onlyDropsDeletes(next)) {
        intact = parent;
      }
      next = parent;
    }
    return intact;
  }

  /**
   * Whether the deletes must come back before this change. A new snapshot would hide the loss from
   * later checks, and expiry would delete the files. A rollback needs no repair.
   */
  static boolean mustPrecede(TableHandle table, TableMetadata base, TableMetadata next) {
    StoredSnapshot head = next.history().current();
    boolean extendsMain = head != null && base.history().find(head.id()) == null;
    boolean expires = next.history().snapshots().size() < base.history().snapshots().size();
    return (extendsMain || expires) && !find(table, base).isEmpty();
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    Map<ContentFile, Long> dropped = find(table, base);
    if (dropped.isEmpty()) {
      return base;
    }
    LOG.warn(
        "Table {}: another engine dropped {} equality delete files that still apply. Restoring"
            + " them",
        table.name(),
        dropped.size());
    Map<String, Long> sequences = new HashMap<>();
    dropped.forEach((file, sequence) -> sequences.put(file.identity(), sequence));
    // Change readers skipped the other engine's 'replace' snapshot, so they must skip this one too.
    return producer.apply(
        base,
        new FileChanges("replace", List.copyOf(dropped.keySet()), List.of(), Map.of(), sequences));
  }

  /** The files, with their sequence numbers, dropped since Thaw's last snapshot. */
  private static Map<ContentFile, Long> find(TableHandle table, TableMetadata base) {
    History history = base.history();
    StoredSnapshot head = history.current();
    Map<ContentFile, Long> dropped = new HashMap<>();
    if (head == null || SnapshotSummary.isByThaw(head)) {
      return dropped;
    }
    boolean rowsCopiedSince = false;
    for (StoredSnapshot snapshot : history.ancestry(head)) {
      StoredSnapshot parent = history.parentOf(snapshot);
      if (parent == null || SnapshotSummary.isByThaw(snapshot)) {
        break;
      } else if (onlyDropsDeletes(snapshot)) {
        LiveFiles after = new LiveFiles(table, base, snapshot, 0);
        List<EqualityGroup> groups =
            globalDeletesMissingFrom(after, new LiveFiles(table, base, parent, 0), base);
        LiveFiles now = new LiveFiles(table, base, head, 0);
        for (ManifestEntry data : after.data()) {
          for (EqualityGroup group : groups) {
            for (ManifestEntry deletes : group.deletesOf(data)) {
              if (rowsCopiedSince && now.find(data.file().location()) == null) {
                throw beyondRepair(snapshot, parent);
              }
              dropped.put(deletes.file(), deletes.dataSequence());
            }
          }
        }
      }
      rowsCopiedSince |= changes(snapshot, "added-data-files", "deleted-data-files");
    }
    return dropped;
  }

  private static boolean onlyDropsDeletes(StoredSnapshot snapshot) {
    return keepsDataFiles(snapshot) && changes(snapshot, "removed-equality-delete-files");
  }

  private static boolean keepsDataFiles(StoredSnapshot snapshot) {
    return snapshot.operation().equals("replace")
        && !SnapshotSummary.isByThaw(snapshot)
        && !changes(snapshot, "added-delete-files")
        && !changes(snapshot, "deleted-data-files");
  }

  private static boolean changes(StoredSnapshot snapshot, String... counts) {
    return Stream.of(counts)
        .map(snapshot::summary)
        .allMatch(count -> count != null && !count.equals("0"));
  }

  private static List<EqualityGroup> globalDeletesMissingFrom(
      LiveFiles after, LiveFiles before, TableMetadata base) {
    Set<String> kept =
        after.deletes().stream().map(entry -> entry.file().identity()).collect(Collectors.toSet());
    return EqualityGroup.of(
        before.deletes().stream()
            .filter(entry -> !kept.contains(entry.file().identity()))
            .filter(
                entry -> base.layout().spec(entry.file().partition().specId()).isUnpartitioned())
            .toList(),
        base.layout());
  }

  private static CommitConflictException beyondRepair(
      StoredSnapshot snapshot, StoredSnapshot parent) {
    return new CommitConflictException(
        "Another engine's snapshot "
            + snapshot.id()
            + " dropped equality deletes that still applied, as 'remove-dangling-deletes' of"
            + " Iceberg 1.11 does, and a later one copied the deleted rows into new files. Roll the"
            + " table back to snapshot "
            + parent.id()
            + " with rollback_to_snapshot.");
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    // Each attempt looks at the files themselves, so none can repeat an earlier one.
    producer.ruleOutEarlierAttempts();
  }
}
