package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.EqualityJoin;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PlacedFiles;
import dev.thaw.internal.write.files.PositionDeleteWriter;
import dev.thaw.internal.write.files.WrittenFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Turns the edits of one attempt into the files that its snapshot adds and removes. */
record EditedFiles(Layout layout, FileChanges changes) {
  /**
   * Also writes the position deletes. That cannot happen earlier, because a deletion vector must
   * include the deletes of the snapshot that the commit builds on.
   */
  static EditedFiles of(
      BranchFiles head,
      Collection<FileEdit> edits,
      WrittenFiles newRows,
      Map<String, String> summary,
      TableProperties properties,
      NewFiles created,
      Workspace workspace) {
    LiveFiles live = head.files();
    List<ContentFile> added = new ArrayList<>();
    Map<String, ContentFile> removed = new LinkedHashMap<>();
    Map<String, Long> keptSequences = new HashMap<>();
    Map<String, FileRows> deleted = new LinkedHashMap<>();
    for (FileEdit edit : edits) {
      ManifestEntry entry = requireNonNull(live.find(edit.location()));
      FileEdit.Replacement replacement = edit.replacement();
      if (replacement == null) {
        deleted.put(edit.location(), new FileRows(entry, edit.removed()));
      } else {
        removed.put(edit.location(), entry.file());
        added.addAll(replacement.files());
        replacement
            .files()
            .forEach(file -> keptSequences.put(file.identity(), replacement.sequence()));
      }
    }
    Set<Partition> withData =
        Stream.concat(
                live.data().stream()
                    .map(ManifestEntry::file)
                    .filter(file -> !removed.containsKey(file.location())),
                added.stream())
            .map(ContentFile::partition)
            .collect(Collectors.toSet());
    if (!removed.isEmpty()) {
      live.deletes().stream()
          .map(ManifestEntry::file)
          .filter(
              file ->
                  removed.containsKey(PositionIndex.onlyDataFile(file))
                      || !appliesToAny(file, withData, head.metadata().layout()))
          .toList()
          .forEach(file -> removed.put(file.identity(), file));
    }

    PlacedFiles placed =
        PlacedFiles.of(
            newRows,
            head.metadata().layout(),
            withData.stream().map(Partition::specId).collect(Collectors.toSet()));
    List<ContentFile> newFiles =
        placed.files().stream()
            .filter(file -> file.isData() || appliesToAny(file, withData, placed.layout()))
            .toList();
    if (head.metadata().schema().hasKey() && head.metadata().properties().deletesByPosition()) {
      List<ManifestEntry> data = new ArrayList<>(live.data());
      data.removeIf(entry -> removed.containsKey(entry.file().location()));
      added.forEach(
          copy ->
              data.add(
                  ManifestEntry.uncommitted(
                      copy, requireNonNull(keptSequences.get(copy.identity())))));
      TableFiles files = live.files().withLayout(placed.layout());
      addMatches(live, files, newFiles, data, deleted, workspace);
      live.equalityDeletes().forEach(entry -> removed.put(entry.file().identity(), entry.file()));
      newFiles = newFiles.stream().filter(ContentFile::isData).toList();
    }
    List<PositionDeleteWriter.Deletion> deletions =
        deleted.values().stream()
            .map(
                rows ->
                    new PositionDeleteWriter.Deletion(rows, live.positionDeletesOf(rows.entry())))
            .toList();
    FileChanges positions =
        PositionDeleteWriter.write(
            deletions, head.metadata().formatVersion(), properties, live.files(), created);
    added.addAll(positions.added());
    added.addAll(newFiles);
    positions.removed().forEach(file -> removed.put(file.identity(), file));
    return new EditedFiles(
        placed.layout(),
        new FileChanges(added, List.copyOf(removed.values()), summary).keeping(keptSequences));
  }

  /** Adds the rows that equality deletes match: those among the new files, and the table's own. */
  private static void addMatches(
      LiveFiles live,
      TableFiles files,
      List<ContentFile> newFiles,
      List<ManifestEntry> data,
      Map<String, FileRows> deleted,
      Workspace workspace) {
    List<ManifestEntry> equalities = new ArrayList<>(live.equalityDeletes());
    newFiles.forEach(file -> equalities.add(ManifestEntry.uncommitted(file, Long.MAX_VALUE)));
    Map<String, RoaringBitmap> matches = EqualityJoin.matches(files, equalities, data, workspace);
    List<FileRows> hit =
        data.stream()
            .map(entry -> new FileRows(entry, requireNonNull(matches.get(entry.file().location()))))
            .toList();
    live.keepLive(hit, List.of());
    for (FileRows rows : hit) {
      if (!rows.rows().isEmpty()) {
        FileRows chosen = deleted.put(rows.file().location(), rows);
        rows.rows().or(chosen == null ? new RoaringBitmap() : chosen.rows());
      }
    }
  }

  private static boolean appliesToAny(ContentFile deletes, Set<Partition> withData, Layout layout) {
    boolean anyPartition =
        PositionIndex.onlyDataFile(deletes) != null
            || layout.spec(deletes.partition().specId()).isUnpartitioned();
    return anyPartition ? !withData.isEmpty() : withData.contains(deletes.partition());
  }
}
