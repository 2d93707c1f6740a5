package dev.thaw.internal.write.flush;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.EqualityJoin;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionBitmaps;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.files.WriterPart;
import dev.thaw.internal.write.files.WrittenFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that a flush replaces in the snapshot that its commit builds on. It takes a
 * writer's positions for the data files that the writer saw, if no deleted row has come back in
 * them. It searches the other files for that writer's keys, each once for all attempts.
 */
final class ReplacedRows {
  private final CommitContext context;
  // By the locations of the files that hold the keys, and then by the searched data file.
  private final Map<List<String>, Map<String, RoaringBitmap>> searched = new HashMap<>();

  ReplacedRows(CommitContext context) {
    this.context = context;
  }

  /** Positions by data file. They may include rows that are deleted already. */
  Map<String, RoaringBitmap> of(
      WrittenFiles flush, TableMetadata base, @Nullable StoredSnapshot parent, LiveFiles head) {
    Map<String, RoaringBitmap> replaced = new HashMap<>();
    Map<Optional<Long>, List<ManifestEntry>> unseenBySnapshot = new HashMap<>();
    Map<String, ContentFile> withoutPart = new LinkedHashMap<>();
    flush.files().forEach(file -> withoutPart.put(file.location(), file));
    for (WriterPart part : flush.parts()) {
      List<ContentFile> own = part.ownFiles().stream().map(withoutPart::remove).toList();
      WriterPart.Lookup lookup = part.lookup();
      Set<String> alsoSeen = Set.copyOf(lookup.uncommitted());
      List<ManifestEntry> unseen =
          unseenBySnapshot
              .computeIfAbsent(
                  Optional.ofNullable(lookup.snapshotId()),
                  id -> unseen(id.map(base.history()::find).orElse(null), base, parent, head))
              .stream()
              .filter(data -> !alsoSeen.contains(data.file().location()))
              .toList();
      Map<String, RoaringBitmap> found = new HashMap<>(lookup.replaced());
      found.keySet().removeIf(dataFile -> head.find(dataFile) == null);
      found.putAll(search(keysOf(own, part.deletedKeys(), flush), unseen, base));
      add(found, replaced);
    }
    List<ContentFile> notLookedUp = keysOf(List.copyOf(withoutPart.values()), List.of(), flush);
    add(search(notLookedUp, List.copyOf(head.data()), base), replaced);
    return replaced;
  }

  private static void add(Map<String, RoaringBitmap> found, Map<String, RoaringBitmap> all) {
    found.forEach((file, rows) -> all.computeIfAbsent(file, key -> new RoaringBitmap()).or(rows));
  }

  /** The files with all of a writer's keys: its equality deletes, or its rows and deleted keys. */
  private static List<ContentFile> keysOf(
      List<ContentFile> files, List<ContentFile> deletedKeys, WrittenFiles flush) {
    List<ContentFile> deletes = files.stream().filter(file -> !file.isData()).toList();
    return !deletes.isEmpty()
        ? deletes
        : Stream.concat(
                files.stream().map(file -> file.asEqualityDeletes(flush.schema().keyIds())),
                deletedKeys.stream())
            .toList();
  }

  /** The parent's data files that may have a live row which was not live in the seen snapshot. */
  private List<ManifestEntry> unseen(
      @Nullable StoredSnapshot seen,
      TableMetadata base,
      @Nullable StoredSnapshot parent,
      LiveFiles head) {
    if (seen != null && seen.equals(parent)) {
      return List.of();
    }
    LiveFiles before = context.filesOf(base, seen);
    List<EqualityGroup> dropped = EqualityGroup.of(before.deletesNotIn(head), base.layout());
    List<ManifestEntry> unseen = new ArrayList<>();
    List<ManifestEntry> rewritten = new ArrayList<>();
    for (ManifestEntry data : head.data()) {
      ManifestEntry known = before.find(data.file().location());
      if (known == null
          || known.dataSequence() != data.dataSequence()
          || EqualityGroup.mayApplyTo(dropped, data)) {
        unseen.add(data);
      } else if (!head.positionDeleteIdsOf(data).containsAll(before.positionDeleteIdsOf(data))) {
        rewritten.add(data);
      }
    }
    // Most delete files go because a larger one has replaced them, which revives no row.
    PositionBitmaps positions = context.positionsFor(head);
    positions.load(
        head.files(),
        rewritten,
        data ->
            Stream.concat(
                    before.positionDeletesOf(data).stream(), head.positionDeletesOf(data).stream())
                .toList());
    for (ManifestEntry data : rewritten) {
      if (!positions
          .deletedBy(data.file(), head.positionDeletesOf(data))
          .contains(positions.deletedBy(data.file(), before.positionDeletesOf(data)))) {
        unseen.add(data);
      }
    }
    return unseen;
  }

  private Map<String, RoaringBitmap> search(
      List<ContentFile> keys, List<ManifestEntry> dataFiles, TableMetadata base) {
    if (keys.isEmpty() || dataFiles.isEmpty()) {
      return Map.of();
    }
    Map<String, RoaringBitmap> known =
        searched.computeIfAbsent(
            keys.stream().map(ContentFile::location).toList(), unused -> new HashMap<>());
    SideFiles side = SideFiles.of(context.table.storage(), base);
    known.putAll(
        EqualityJoin.matches(
            side.files(),
            keys.stream().map(side::entryOf).toList(),
            dataFiles.stream().filter(data -> !known.containsKey(data.file().location())).toList(),
            context.workspace));
    return dataFiles.stream()
        .map(data -> data.file().location())
        .collect(
            Collectors.toMap(
                location -> location, location -> requireNonNull(known.get(location))));
  }
}
