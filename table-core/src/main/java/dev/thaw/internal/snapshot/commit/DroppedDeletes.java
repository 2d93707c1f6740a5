package dev.thaw.internal.snapshot.commit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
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
import java.util.function.Predicate;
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
    restore(table, History.MAIN);
  }

  public static void restore(TableHandle table, String branch) {
    if (!find(table, table.metadata(), table.metadata().history().head(branch), false).isEmpty()) {
      CommitLoop.commit(table, new DroppedDeletes(table, branch));
    }
  }

  /**
   * The snapshot to scan for the rows of this one. If another engine has only dropped deletes or
   * rewritten manifests, no row was meant to change, so the snapshot before the drop is scanned. If
   * it has changed rows since, and rows that Thaw deleted would show, this fails.
   */
  public static StoredSnapshot toScan(
      TableHandle table, TableMetadata metadata, StoredSnapshot snapshot) {
    History history = metadata.history();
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
    if (!find(table, metadata, intact, true).isEmpty()) {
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
   * The ancestors by which {@link #toScan} knows that a snapshot lacks deletes; none if it does
   * not.
   */
  public static List<StoredSnapshot> evidenceAgainst(
      TableHandle table, TableMetadata metadata, StoredSnapshot snapshot) {
    try {
      if (find(table, metadata, snapshot, true).isEmpty()) {
        return List.of();
      }
    } catch (MissingFileException | CorruptFileException e) {
      // A scan fails on the same file.
      return List.of();
    } catch (CommitConflictException beyondRepair) {
      LOG.debug("Keeping the ancestors of snapshot {}", snapshot.id(), beyondRepair);
    }
    return metadata.history().ancestry(snapshot).stream()
        .takeWhile(ancestor -> !ancestor.isByThaw())
        .toList();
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
          && !find(table, base, head, false).isEmpty()) {
        return name;
      }
    }
    return null;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    Map<ContentFile, Long> dropped = find(table, base, base.history().head(branch), false);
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

  /**
   * The files, with their sequence numbers, dropped since Thaw's last snapshot. A scan looks only
   * for Thaw's own, and otherwise reads another engine's table as that engine does.
   */
  private static Map<ContentFile, Long> find(
      TableHandle table, TableMetadata base, @Nullable StoredSnapshot head, boolean onlyOwnFiles) {
    if (head == null || head.isByThaw()) {
      return Map.of();
    }
    Map<ContentFile, Long> dropped = new HashMap<>();
    Layout layout = base.layout();
    boolean rowsCopiedSince = false;
    for (StoredSnapshot snapshot : base.history().ancestry(head)) {
      if (snapshot.isByThaw()) {
        break;
      } else if (onlyDropsDeletes(snapshot) && layout.specs().size() > 1) {
        List<ManifestEntry> data = table.manifests().liveEntries(snapshot, layout, false);
        // Data files that were since rewritten, with rows that the deletes no longer reach.
        Map<String, ManifestEntry> copied = new HashMap<>();
        if (rowsCopiedSince) {
          data.forEach(entry -> copied.put(entry.file().location(), entry));
          table
              .manifests()
              .liveEntries(head, layout, false)
              .forEach(entry -> copied.remove(entry.file().location()));
        }
        StoredSnapshot parent = base.history().parentOf(snapshot);
        for (ManifestEntry deletes : table.manifests().readRemovedDeletes(snapshot, layout)) {
          ContentFile file = deletes.file();
          // Other writers' deletes count only while there is a snapshot to roll back to.
          if (isGlobalDelete(file, layout)
              && (isByThaw(file) || (parent != null && !onlyOwnFiles))
              && data.stream().anyMatch(mayApply(deletes, layout))) {
            if (copied.values().stream().anyMatch(mayApply(deletes, layout))
                || (parent == null && table.storage().status(file.location()) == null)) {
              throw beyondRepair(snapshot, parent).inTable(table.name());
            }
            dropped.put(file, deletes.dataSequence());
          }
        }
      }
      rowsCopiedSince |= changes(snapshot, "added-data-files", "deleted-data-files");
    }
    return dropped;
  }

  private static boolean isGlobalDelete(ContentFile file, Layout layout) {
    return file.content() == ContentFile.Content.EQUALITY_DELETES
        && layout.spec(file.partition().specId()).isUnpartitioned();
  }

  /** Passes a data file unless sequence numbers, slices or bounds show that no row matches. */
  private static Predicate<ManifestEntry> mayApply(ManifestEntry deletes, Layout layout) {
    List<Field> key =
        deletes.file().equalityIds().stream()
            .sorted()
            .flatMap(id -> layout.schemaWith(id).flatMap(schema -> schema.findField(id)).stream())
            .toList();
    String signature = KeyHash.signature(key);
    SliceRange slices = SliceRange.ofFileOrAll(deletes.file().location(), signature);
    FileMetrics keys = deletes.file().metrics();
    return data ->
        data.dataSequence() < deletes.dataSequence()
            && slices.overlaps(SliceRange.ofFileOrAll(data.file().location(), signature))
            && key.stream()
                .allMatch(
                    field ->
                        keys.range(field)
                            .overlaps(TableFiles.boundsOf(data.file(), layout).apply(field)));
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

  /** Whether each of these counts in the summary is above zero. */
  private static boolean changes(StoredSnapshot snapshot, String... counts) {
    return Stream.of(counts)
        .map(snapshot::summary)
        .allMatch(count -> count != null && !count.equals("0"));
  }

  private static CommitConflictException beyondRepair(
      StoredSnapshot snapshot, @Nullable StoredSnapshot parent) {
    return new CommitConflictException(
        "Another engine's snapshot "
            + snapshot.id()
            + " dropped equality deletes that still applied, as 'remove-dangling-deletes' of"
            + " Iceberg 1.11 does. "
            + (parent != null
                ? "A later snapshot copied the deleted rows into new files. Roll the table back to"
                    + " snapshot "
                    + parent.id()
                    + " with rollback_to_snapshot."
                : "They cannot be restored, since the snapshot before has expired. Roll back to an"
                    + " older one, or load the rows into a new table from their source. To accept"
                    + " the rows as they are, commit with that engine and expire this"
                    + " snapshot."));
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    // A retry finds no dropped file if this attempt was committed, so it cannot apply twice.
    producer.ruleOutEarlierAttempts();
  }
}
