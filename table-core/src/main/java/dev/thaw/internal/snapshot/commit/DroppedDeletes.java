package dev.thaw.internal.snapshot.commit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Field;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Restores the global equality deletes that another engine dropped from a branch as dangling while
 * they still applied. That happens after a rewrite has removed their {@linkplain MarkerFiles
 * marker}.
 */
public final class DroppedDeletes implements MetadataChange {
  private static final Logger LOG = LoggerFactory.getLogger(DroppedDeletes.class);

  private final TableHandle table;
  private final String branch;
  private final SnapshotProducer producer;

  DroppedDeletes(TableHandle table, String branch) {
    this.table = table;
    this.branch = branch;
    this.producer = new SnapshotProducer(table, CommitTarget.branch(branch));
  }

  /** Repairs the main branch, if it needs that. */
  public static void restore(TableHandle table) {
    if (!find(table, table.metadata(), table.metadata().history().current()).isEmpty()) {
      CommitLoop.commit(table, new DroppedDeletes(table, History.MAIN));
    }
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
   * As {@link #withDeletesInPlace}, but fails if the scan would still show rows that Thaw has
   * deleted, because another engine has changed rows since it dropped the deletes.
   */
  public static StoredSnapshot toScan(
      TableHandle table, TableMetadata metadata, StoredSnapshot snapshot) {
    StoredSnapshot intact = withDeletesInPlace(metadata.history(), snapshot);
    if (find(table, metadata, intact).keySet().stream().anyMatch(DroppedDeletes::isByThaw)) {
      throw new InvalidInputException(
              "Snapshot "
                  + snapshot.id()
                  + " would show deleted rows, because another engine dropped equality deletes that"
                  + " still applied, as 'remove-dangling-deletes' of Iceberg 1.11 does. Insert into"
                  + " the table or run expire_snapshots, which restores the deletes, and then read"
                  + " its newest snapshot.")
          .inTable(table.name());
    }
    return intact;
  }

  /**
   * A branch whose deletes must be restored before this change, or null. A snapshot on top of it,
   * even a staged one, would hide the loss from later checks, and expiry would delete the files.
   */
  static @Nullable String branchToRepair(
      TableHandle table, TableMetadata base, TableMetadata next) {
    History history = base.history();
    Collection<StoredSnapshot> after = next.history().snapshots().values();
    boolean expires = after.size() < history.snapshots().size();
    for (String name : history.refs().keySet()) {
      StoredSnapshot head = history.ref(name);
      if (history.isBranch(name)
          && !head.isByThaw()
          && (expires
              || after.stream()
                  .anyMatch(child -> child.isChildOf(head) && history.find(child.id()) == null))
          && !find(table, base, head).isEmpty()) {
        return name;
      }
    }
    return null;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    Map<ContentFile, Long> dropped = find(table, base, base.history().head(branch));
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
  private static Map<ContentFile, Long> find(
      TableHandle table, TableMetadata base, @Nullable StoredSnapshot head) {
    if (head == null || head.isByThaw()) {
      return Map.of();
    }
    Map<ContentFile, Long> dropped = new HashMap<>();
    boolean rowsCopiedSince = false;
    for (StoredSnapshot snapshot : base.history().ancestry(head)) {
      StoredSnapshot parent = base.history().parentOf(snapshot);
      if (parent == null || snapshot.isByThaw()) {
        break;
      } else if (onlyDropsDeletes(snapshot) && base.layout().specs().size() > 1) {
        Map<String, ManifestEntry> missing = files(table, base, parent, true);
        missing.keySet().removeAll(files(table, base, snapshot, true).keySet());
        missing.values().removeIf(entry -> !isGlobalDelete(entry.file(), base.layout()));
        if (!missing.isEmpty()) {
          Set<String> live = files(table, base, head, false).keySet();
          for (ManifestEntry data : files(table, base, snapshot, false).values()) {
            for (ManifestEntry deletes : missing.values()) {
              if (mayApply(deletes, data, base.layout())) {
                if (rowsCopiedSince && !live.contains(data.file().identity())) {
                  throw beyondRepair(snapshot, parent);
                }
                dropped.put(deletes.file(), deletes.dataSequence());
              }
            }
          }
        }
      }
      rowsCopiedSince |= changes(snapshot, "added-data-files", "deleted-data-files");
    }
    return dropped;
  }

  /** A snapshot's delete files or its data files, by identity. */
  private static Map<String, ManifestEntry> files(
      TableHandle table, TableMetadata base, StoredSnapshot snapshot, boolean deletes) {
    Map<String, ManifestEntry> files = new HashMap<>();
    table.manifests().manifestsOf(snapshot).stream()
        .filter(manifest -> manifest.holdsDeletes() == deletes)
        .flatMap(manifest -> table.manifests().liveEntries(manifest, base.layout()).stream())
        .forEach(entry -> files.put(entry.file().identity(), entry));
    return files;
  }

  private static boolean isGlobalDelete(ContentFile file, Layout layout) {
    return file.content() == ContentFile.Content.EQUALITY_DELETES
        && layout.spec(file.partition().specId()).isUnpartitioned();
  }

  /** False if sequence numbers, key-hash slices or bounds show that no row matches. */
  private static boolean mayApply(ManifestEntry deletes, ManifestEntry data, Layout layout) {
    if (deletes.dataSequence() <= data.dataSequence()) {
      return false;
    }
    List<Field> key =
        deletes.file().equalityIds().stream()
            .sorted()
            .flatMap(id -> layout.schemaWith(id).flatMap(schema -> schema.findField(id)).stream())
            .toList();
    String signature = KeyHash.signature(key);
    Function<Field, ValueRange> bounds = TableFiles.boundsOf(data.file(), layout);
    return SliceRange.ofFileOrAll(deletes.file().location(), signature)
            .overlaps(SliceRange.ofFileOrAll(data.file().location(), signature))
        && key.stream()
            .allMatch(field -> deletes.file().metrics().range(field).overlaps(bounds.apply(field)));
  }

  private static boolean isByThaw(ContentFile file) {
    return FileNames.isOurs(Locations.name(file.location()));
  }

  private static boolean onlyDropsDeletes(StoredSnapshot snapshot) {
    return keepsDataFiles(snapshot) && changes(snapshot, "removed-equality-delete-files");
  }

  private static boolean keepsDataFiles(StoredSnapshot snapshot) {
    return snapshot.operation().equals("replace")
        && !snapshot.isByThaw()
        && !changes(snapshot, "added-delete-files")
        && !changes(snapshot, "deleted-data-files");
  }

  private static boolean changes(StoredSnapshot snapshot, String... counts) {
    return Stream.of(counts)
        .map(snapshot::summary)
        .allMatch(count -> count != null && !count.equals("0"));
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
