package dev.thaw.internal.read.deletes;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The data and delete files of one snapshot. It can apply those deletes to sets of rows. */
public final class LiveFiles {
  private final TableFiles files;
  private final Workspace workspace;
  private final Map<String, ManifestEntry> data = new LinkedHashMap<>();
  private final List<ManifestEntry> deletes = new ArrayList<>();
  private final PositionIndex positions;
  private final List<EqualityGroup> equalities;

  public LiveFiles(
      TableHandle table,
      TableMetadata metadata,
      @Nullable StoredSnapshot snapshot,
      Workspace workspace) {
    this(table, metadata, new HeldManifests(table.manifests(), null), snapshot, workspace);
  }

  /** Only the files that the manifests' holder keeps. */
  public LiveFiles(
      TableHandle table,
      TableMetadata metadata,
      HeldManifests manifests,
      @Nullable StoredSnapshot snapshot,
      Workspace workspace) {
    this.files = new TableFiles(table.reads(), metadata);
    this.workspace = workspace;
    manifests.forEach(
        manifests.manifestsOf(snapshot),
        metadata.layout(),
        (manifest, entry) -> {
          if (manifest.holdsDeletes()) {
            deletes.add(entry);
          } else if (data.put(entry.file().location(), entry) != null) {
            throw new CorruptFileException(
                manifest.location(),
                "it lists " + entry.file().location() + ", which its snapshot has already");
          }
        });
    this.positions = new PositionIndex(deletes);
    this.equalities = EqualityGroup.of(deletes, metadata.layout());
  }

  public TableFiles files() {
    return files;
  }

  public Collection<ManifestEntry> data() {
    return Collections.unmodifiableCollection(data.values());
  }

  public @Nullable ManifestEntry find(String dataFile) {
    return data.get(dataFile);
  }

  public List<ManifestEntry> deletes() {
    return Collections.unmodifiableList(deletes);
  }

  public List<ManifestEntry> equalityDeletes() {
    return deletes.stream()
        .filter(entry -> entry.file().content() == ContentFile.Content.EQUALITY_DELETES)
        .toList();
  }

  /** The delete files that this has and the other lacks. */
  public List<ManifestEntry> deletesNotIn(LiveFiles other) {
    Set<String> theirs = other.deletes.stream().map(LiveFiles::keyOf).collect(Collectors.toSet());
    return deletes.stream().filter(entry -> !theirs.contains(keyOf(entry))).toList();
  }

  /** With another sequence number, the same delete file applies to other rows. */
  private static String keyOf(ManifestEntry deletes) {
    return deletes.dataSequence() + ":" + deletes.file().identity();
  }

  public List<ContentFile> positionDeletesOf(ManifestEntry dataFile) {
    return positions.deletesOf(dataFile);
  }

  /** The {@link ContentFile#identity} of each of those. */
  public Set<String> positionDeleteIdsOf(ManifestEntry dataFile) {
    return positionDeletesOf(dataFile).stream()
        .map(ContentFile::identity)
        .collect(Collectors.toSet());
  }

  /** The equality deletes that may match a row of a data file. */
  public List<ManifestEntry> equalityDeletesOf(ManifestEntry dataFile) {
    return equalities.stream().flatMap(group -> group.deletesOf(dataFile).stream()).toList();
  }

  /** Removes the positions that equality deletes match. */
  public void applyEqualityDeletes(List<FileRows> candidates) {
    equalities.forEach(group -> new EqualityJoin(files, group, workspace).applyTo(candidates));
  }

  /** Removes the deleted positions. */
  public void keepLive(List<FileRows> candidates) {
    keepLive(candidates, equalities);
  }

  /** Removes the positions deleted by a position delete or by one of these equality deletes. */
  public void keepLive(List<FileRows> candidates, List<EqualityGroup> groups) {
    PositionDeletes byPosition = new PositionDeletes(files);
    candidates.forEach(rows -> byPosition.add(rows, positions.deletesOf(rows.entry())));
    byPosition.apply();
    groups.forEach(group -> new EqualityJoin(files, group, workspace).applyTo(candidates));
  }
}
