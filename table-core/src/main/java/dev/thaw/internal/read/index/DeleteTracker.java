package dev.thaw.internal.read.index;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.EqualityJoin;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionBitmaps;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Keeps the deleted rows of an index's files up to date from one snapshot to any other. It compares
 * their delete files, so a rollback is a change like any other, and it reads only those that
 * differ.
 */
final class DeleteTracker {

  /** Finds rows by the key of equality deletes. */
  interface Locators {
    /** Null if the rows cannot be indexed by that key. */
    @Nullable KeyLocator by(EqualityGroup deletes);

    Collection<KeyLocator> all();

    boolean isOnDisk(IndexedFile file);
  }

  private final Locators locators;
  private final Workspace workspace;
  private final PositionBitmaps positions = new PositionBitmaps();
  private @Nullable LiveFiles last;

  DeleteTracker(Locators locators, Workspace workspace) {
    this.locators = locators;
    this.workspace = workspace;
  }

  /** Works out the deleted rows of those files that no look-up has needed so far. */
  void load(Collection<IndexedFile> files, LiveFiles live) {
    List<IndexedFile> unknown = files.stream().filter(file -> file.deleted == null).toList();
    if (unknown.isEmpty()) {
      return;
    }
    // A file that an earlier index has left on disk need not be read for its equality deletes.
    Map<Boolean, List<IndexedFile>> onDisk =
        unknown.stream().collect(Collectors.partitioningBy(locators::isOnDisk));
    List<IndexedFile> searched = requireNonNull(onDisk.get(false));
    List<FileRows> survivors = searched.stream().map(file -> FileRows.all(file.entry)).toList();
    live.applyEqualityDeletes(survivors);
    for (int i = 0; i < searched.size(); i++) {
      IndexedFile file = searched.get(i);
      file.deletedByKey = RoaringBitmap.flip(survivors.get(i).rows(), 0, file.file().recordCount());
    }
    recompute(unknown, live);
    List<IndexedFile> indexed = requireNonNull(onDisk.get(true));
    Set<ManifestEntry> toApply = Collections.newSetFromMap(new IdentityHashMap<>());
    indexed.forEach(file -> toApply.addAll(live.equalityDeletesOf(file.entry)));
    apply(toApply, indexed, live);
  }

  private void recompute(List<IndexedFile> files, LiveFiles live) {
    positions.load(
        live.files(), files.stream().map(file -> file.entry).toList(), live::positionDeletesOf);
    for (IndexedFile file : files) {
      List<ContentFile> deletes = live.positionDeletesOf(file.entry);
      RoaringBitmap deleted = positions.deletedBy(file.file(), deletes);
      deleted.or(file.deletedByKey);
      file.deleted = deleted;
      file.positionDeletes = live.positionDeleteIdsOf(file.entry);
    }
  }

  /**
   * Moves to another snapshot.
   *
   * @param files all of its data files, by location
   * @param renumbered those that had another sequence number before
   */
  void update(Map<String, IndexedFile> files, Set<IndexedFile> renumbered, LiveFiles live) {
    LiveFiles before = Objects.requireNonNullElse(last, live);
    last = live;
    List<EqualityGroup> dropped =
        EqualityGroup.of(before.deletesNotIn(live), live.files().layout());
    Set<ManifestEntry> toApply = Collections.newSetFromMap(new IdentityHashMap<>());
    toApply.addAll(live.deletesNotIn(before));

    List<IndexedFile> loaded =
        files.values().stream().filter(file -> file.deleted != null).toList();
    Map<IndexedFile, RoaringBitmap> changed = new LinkedHashMap<>();
    for (IndexedFile file : loaded) {
      boolean reset =
          renumbered.contains(file)
              || (!file.deletedByKey.isEmpty() && EqualityGroup.mayApplyTo(dropped, file.entry));
      if (reset) {
        file.deletedByKey = new RoaringBitmap();
      }
      if (reset || !file.positionDeletes.equals(live.positionDeleteIdsOf(file.entry))) {
        changed.put(file, requireNonNull(file.deleted));
      }
    }
    positions.keepOnly(files::containsKey);
    recompute(List.copyOf(changed.keySet()), live);
    changed.forEach(
        (file, deletedBefore) -> {
          // Equality deletes skipped these rows while they were deleted, so they must run again.
          if (listRevived(file, deletedBefore) || renumbered.contains(file)) {
            toApply.addAll(live.equalityDeletesOf(file.entry));
          }
        });
    apply(toApply, loaded, live);
  }

  private void apply(Set<ManifestEntry> deletes, List<IndexedFile> files, LiveFiles live) {
    // In a fixed order, so that the same work makes the same requests.
    List<ManifestEntry> ordered =
        deletes.stream().sorted(Comparator.comparing(entry -> entry.file().location())).toList();
    for (EqualityGroup group : EqualityGroup.of(ordered, live.files().layout())) {
      apply(group, files.stream().filter(file -> group.mayApplyTo(file.entry)).toList(), live);
    }
  }

  /** Tells the locators of the rows that are live again. Returns whether there are any. */
  private boolean listRevived(IndexedFile file, RoaringBitmap deletedBefore) {
    RoaringBitmap revived = RoaringBitmap.andNot(deletedBefore, requireNonNull(file.deleted));
    if (!revived.isEmpty()) {
      locators.all().forEach(locator -> locator.revived(file, revived));
    }
    return !revived.isEmpty();
  }

  private void apply(EqualityGroup group, List<IndexedFile> targets, LiveFiles live) {
    if (targets.isEmpty()) {
      return;
    }
    Map<String, RoaringBitmap> hits = new HashMap<>();
    targets.forEach(file -> hits.put(file.file().location(), new RoaringBitmap()));
    KeyLocator locator = locators.by(group);
    if (locator != null) {
      locator.expect(targets, live.files());
    }
    List<FileRows> searched = new ArrayList<>();
    for (IndexedFile file : targets) {
      if (locator == null || !locator.tryListing(file, true)) {
        searched.add(new FileRows(file.entry, file.liveRows()));
      }
    }
    if (locator != null && searched.size() < targets.size()) {
      List<ContentFile> keys = group.entries().stream().map(ManifestEntry::file).toList();
      TableFiles ahead = live.files().expecting(keys, group.columns());
      group.entries().forEach(deletes -> lookUp(group, deletes, locator, ahead, hits));
    }
    List<RoaringBitmap> liveBefore = searched.stream().map(rows -> rows.rows().clone()).toList();
    new EqualityJoin(live.files(), group, workspace).applyTo(searched);
    for (int i = 0; i < searched.size(); i++) {
      FileRows survivors = searched.get(i);
      hits.put(
          survivors.file().location(), RoaringBitmap.andNot(liveBefore.get(i), survivors.rows()));
    }
    for (IndexedFile file : targets) {
      RoaringBitmap found = requireNonNull(hits.get(file.file().location()));
      if (!found.isEmpty()) {
        file.deletedByKey.or(found);
        file.deleted = RoaringBitmap.or(requireNonNull(file.deleted), found);
      }
    }
  }

  private void lookUp(
      EqualityGroup group,
      ManifestEntry deletes,
      KeyLocator locator,
      TableFiles files,
      Map<String, RoaringBitmap> hits) {
    KeyList keys = new KeyList(group.columns(), deletes.file().equalityIds());
    boolean global = group.isGlobal(deletes);
    Runnable find =
        () -> {
          locator.find(
              keys,
              List.of(),
              (key, data, row) -> {
                RoaringBitmap found = hits.get(data.file().location());
                if (found != null
                    && data.dataSequence() < deletes.dataSequence()
                    && (global || data.file().partition().equals(deletes.file().partition()))) {
                  found.add(row.position());
                }
              });
          keys.clear();
        };
    group
        .keysOf(deletes, files)
        .drain(
            batch -> {
              keys.add(batch);
              if (keys.isFull(workspace.memoryBytes())) {
                find.run();
              }
            });
    find.run();
  }
}
