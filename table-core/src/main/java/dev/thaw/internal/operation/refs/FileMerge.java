package dev.thaw.internal.operation.refs;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.edit.CarriedEdits;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PositionDeleteWriter;
import dev.thaw.internal.write.files.WritePlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The merge for a table without a key: adds and removes the same files, unless the branch has
 * changed a data file from which the commits remove rows. It copies no rows. If the branch has
 * replaced such a file, {@link CarriedEdits} looks for the rows in the new ones.
 */
final class FileMerge implements CherryPick.BranchMerge {
  private final TableHandle table;
  private final PickedCommits picked;
  private final SnapshotProducer producer;
  private @Nullable NewFiles vectorFiles;
  private @Nullable CarriedEdits carried;

  FileMerge(TableHandle table, PickedCommits picked) {
    this.table = table;
    this.picked = picked;
    this.producer = new SnapshotProducer(table, CommitTarget.branch(picked.branch()));
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    History history = base.history();
    boolean orphanedAppend =
        picked.hasLostParent(history) && picked.isWhole() && picked.allAre("append");
    StoredSnapshot parent = orphanedAppend ? null : picked.parentIn(history);
    FileDelta ours = FileDelta.between(table.manifests(), base.layout(), parent, picked.last());
    if (orphanedAppend) {
      Set<Long> ids = picked.commits().stream().map(StoredSnapshot::id).collect(Collectors.toSet());
      ours.added().values().removeIf(entry -> !ids.contains(entry.snapshotId()));
    }
    FileDelta theirs =
        FileDelta.between(table.manifests(), base.layout(), parent, picked.headIn(history));
    if (!Collections.disjoint(ours.added().keySet(), theirs.added().keySet())) {
      throw picked.alreadyApplied();
    } else if (ours.onlyAddsData() && picked.mayBeAppliedInGap(base)) {
      // After a compaction, no file shows that the rows are there.
      throw picked.conflict("later snapshots have expired, and one of them may have applied it");
    }

    Set<String> touched = ours.onlyAddsData() ? Set.of() : touchedFiles(base, parent, ours, theirs);
    if (carried != null
        || (touched.stream().anyMatch(theirs.removed()::containsKey) && mayCarry(base))) {
      return withoutEarlierCommits(
          producer.apply(base, carriedChanges(base, parent, touched, theirs)));
    }
    checkLeftAlone(base, parent, touched, theirs);
    FileChanges changes = changes(parent, ours, touched);
    return withoutEarlierCommits(
        producer.apply(
            base, base.formatVersion() >= 3 ? withVectors(base, ours, changes) : changes));
  }

  /** Only plain row changes can be made again, and only if they certainly were not applied yet. */
  private boolean mayCarry(TableMetadata base) {
    return !picked.mayBeAppliedInGap(base)
        && picked.commits().stream()
            .noneMatch(
                commit ->
                    Differ.keepsRows(commit) || commit.summary(ArchivedRollback.RESTORED) != null);
  }

  private FileChanges carriedChanges(
      TableMetadata base, @Nullable StoredSnapshot parent, Set<String> touched, FileDelta theirs) {
    if (carried == null) {
      carried =
          new CarriedEdits(
              table,
              base,
              picked.branch(),
              parent,
              picked.last(),
              touched,
              theirs.removed().keySet());
    }
    try {
      return carried.at(base, picked.headIn(base.history()), picked.origin());
    } catch (CommitConflictException e) {
      CommitConflictException conflict = picked.conflict("both have removed or changed a row");
      conflict.addSuppressed(e);
      throw conflict;
    }
  }

  /**
   * Format version 3 takes no new position delete files, so those that were written before the
   * upgrade become deletion vectors. The branch has not changed the deletes of their data files.
   */
  private FileChanges withVectors(TableMetadata base, FileDelta ours, FileChanges changes) {
    List<ManifestEntry> deleteFiles =
        ours.added().values().stream().filter(entry -> isPositionDeleteFile(entry.file())).toList();
    if (deleteFiles.isEmpty()) {
      return changes;
    }
    PositionIndex outdated = new PositionIndex(deleteFiles);
    LiveFiles result = new LiveFiles(table, base, picked.last(), Workspace.standard());
    List<PositionDeleteWriter.Deletion> deletions = new ArrayList<>();
    for (ManifestEntry data : result.data()) {
      List<ContentFile> deletes = result.positionDeletesOf(data);
      if (!outdated.deletesOf(data).isEmpty()
          && deletes.stream().noneMatch(ContentFile::isDeletionVector)) {
        deletions.add(
            new PositionDeleteWriter.Deletion(new FileRows(data, new RoaringBitmap()), deletes));
      }
    }

    WritePlan plan = WritePlan.of(table, base, Map.of());
    vectorFiles = new NewFiles(table.storage(), plan);
    FileChanges vectors =
        PositionDeleteWriter.write(
            deletions, base.formatVersion(), plan.properties(), result.files(), vectorFiles);
    return new FileChanges(
        changes.operation(),
        Stream.concat(
                changes.added().stream().filter(file -> !isPositionDeleteFile(file)),
                vectors.added().stream())
            .toList(),
        Stream.concat(
                changes.removed().stream(),
                vectors.removed().stream()
                    .filter(file -> !ours.added().containsKey(file.identity())))
            .toList(),
        changes.summary(),
        changes.keptSequences());
  }

  private static boolean isPositionDeleteFile(ContentFile file) {
    return file.content() == ContentFile.Content.POSITION_DELETES && !file.isDeletionVector();
  }

  /** The data files that the commits remove or delete from. */
  private Set<String> touchedFiles(
      TableMetadata base, @Nullable StoredSnapshot parent, FileDelta ours, FileDelta theirs) {
    if (anyEqualityDeletes(ours.added().values()) || anyEqualityDeletes(theirs.entries())) {
      throw picked.conflict(
          "one of the two deletes by value, which may also match the other's rows");
    }
    PositionIndex ourDeletes = new PositionIndex(ours.added().values());
    return table.manifests().liveEntries(parent, base.layout(), false).stream()
        .filter(
            data ->
                ours.removed().containsKey(data.file().location())
                    || !ourDeletes.deletesOf(data).isEmpty())
        .map(data -> data.file().location())
        .collect(Collectors.toSet());
  }

  private void checkLeftAlone(
      TableMetadata base, @Nullable StoredSnapshot parent, Set<String> touched, FileDelta theirs) {
    if (touched.isEmpty()) {
      return;
    }
    PositionIndex theirNewDeletes = new PositionIndex(theirs.added().values());
    PositionIndex theirUndoneDeletes = new PositionIndex(theirs.removed().values());
    for (ManifestEntry data : table.manifests().liveEntries(parent, base.layout(), false)) {
      String location = data.file().location();
      if (touched.contains(location)
          && (theirs.removed().containsKey(location)
              || !theirNewDeletes.deletesOf(data).isEmpty()
              || !theirUndoneDeletes.deletesOf(data).isEmpty())) {
        throw picked.conflict("both have removed or rewritten rows of " + location);
      }
    }
  }

  private static boolean anyEqualityDeletes(Collection<ManifestEntry> entries) {
    return entries.stream()
        .anyMatch(entry -> entry.file().content() == ContentFile.Content.EQUALITY_DELETES);
  }

  private FileChanges changes(
      @Nullable StoredSnapshot parent, FileDelta ours, Set<String> touched) {
    // A delete file that also applies to other data files may still be needed on this branch.
    List<ContentFile> removed =
        ours.removed().values().stream()
            .map(ManifestEntry::file)
            .filter(
                file ->
                    file.isData()
                        || touched.contains(
                            Objects.requireNonNullElse(PositionIndex.onlyDataFile(file), "")))
            .toList();
    Map<String, Long> kept = new HashMap<>();
    ours.added()
        .forEach(
            (identity, entry) -> {
              if (parent != null
                  && !ours.onlyAddsData()
                  && entry.dataSequence() <= parent.sequenceNumber()) {
                kept.put(identity, entry.dataSequence());
              }
            });
    List<ContentFile> added = ours.added().values().stream().map(ManifestEntry::file).toList();
    return picked.allAre("replace")
        ? new FileChanges("replace", added, removed, picked.origin(), kept)
        : new FileChanges(added, removed, picked.origin()).keeping(kept);
  }

  /**
   * Removes all but the last picked snapshot. Iceberg's incremental expiry would delete the files
   * that they added, since the copy can give only one as its {@code source-snapshot-id}.
   */
  private TableMetadata withoutEarlierCommits(TableMetadata next) {
    History history = next.history();
    Set<Long> earlier =
        picked.commits().stream()
            .map(StoredSnapshot::id)
            .collect(Collectors.toCollection(HashSet::new));
    earlier.remove(picked.last().id());
    history.log().forEach(turn -> earlier.remove(turn.snapshotId()));
    history.refs().values().forEach(ref -> earlier.remove(ref.snapshotId()));
    Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>(history.snapshots());
    return snapshots.keySet().removeAll(earlier)
        ? next.withHistory(new History(snapshots, history.refs(), history.log()))
        : next;
  }

  @Override
  public @Nullable StoredSnapshot findIn(TableMetadata metadata) {
    return producer.findIn(metadata);
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
    if (vectorFiles != null) {
      vectorFiles.deleteAll();
    }
    if (carried != null) {
      carried.discardAttempt();
    }
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    vectorFiles = null;
    if (carried != null) {
      carried.keepAttempt();
    }
  }

  @Override
  public void abandon() {
    if (carried != null) {
      carried.abandon();
    }
  }
}
