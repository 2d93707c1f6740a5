package dev.thaw.internal.operation.compact;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The files of a branch at one moment, as a plan or a commit sees them. */
public final class BranchFiles {
  private final TableMetadata metadata;
  private final String branch;
  private final StoredSnapshot snapshot;
  private final LiveFiles files;
  private final List<EqualityGroup> equalities;
  private final String keySignature;

  private BranchFiles(
      TableHandle table, TableMetadata metadata, String branch, StoredSnapshot snapshot) {
    this.metadata = metadata;
    this.branch = branch;
    this.snapshot = snapshot;
    // Only position deletes are read through it, and they take no budget.
    this.files = new LiveFiles(table, metadata, snapshot, 0);
    this.equalities = EqualityGroup.of(files.deletes(), metadata.layout());
    this.keySignature =
        KeyHash.signature(
            new KeyCodec(metadata.schema().struct(), metadata.schema().keyIds()).fields());
  }

  /** Null if the main branch has no snapshot. Any other must exist. */
  public static @Nullable BranchFiles of(TableHandle table, TableMetadata metadata, String branch) {
    if (!branch.equals(History.MAIN)) {
      metadata.history().ref(branch);
    }
    StoredSnapshot snapshot = CommitTarget.branch(branch).parentIn(metadata);
    return snapshot == null ? null : new BranchFiles(table, metadata, branch, snapshot);
  }

  /** The same branch in a later version of the table. */
  BranchFiles later(TableHandle table, TableMetadata base) {
    table.checkSameTable(metadata.uuid(), base);
    BranchFiles later = base.history().head(branch) == null ? null : of(table, base, branch);
    if (later == null) {
      throw new CommitConflictException(
          "Branch '" + branch + "' lost its files while they were being compacted. Run it again.");
    }
    return later;
  }

  public TableMetadata metadata() {
    return metadata;
  }

  public String branch() {
    return branch;
  }

  public StoredSnapshot snapshot() {
    return snapshot;
  }

  public LiveFiles files() {
    return files;
  }

  /** The equality deletes that may match a row of a data file. */
  public List<ManifestEntry> equalityDeletesOf(ManifestEntry data) {
    return equalities.stream().flatMap(group -> group.deletesOf(data).stream()).toList();
  }

  /** The rows that position deletes have removed, as far as metadata tells. */
  public long deletedRows(ManifestEntry data) {
    long deleted =
        files.positionDeletesOf(data).stream()
            .filter(deletes -> PositionIndex.onlyDataFile(deletes) != null)
            .mapToLong(ContentFile::recordCount)
            .sum();
    return Math.min(deleted, data.file().recordCount());
  }

  /** The slices of the key hash that a file may hold. */
  public SliceRange slicesOf(ManifestEntry entry) {
    return Objects.requireNonNullElse(
        SliceRange.ofFile(entry.file().location(), keySignature),
        new SliceRange(keySignature, 0, KeyHash.SLICES - 1));
  }

  /** The delete files that reach no data file once these are swapped for newly written ones. */
  List<ContentFile> deadDeletes(Set<String> removedData, List<ManifestEntry> addedData) {
    Set<String> needed = new HashSet<>();
    addedData.forEach(
        data -> equalityDeletesOf(data).forEach(deletes -> needed.add(deletes.file().identity())));
    for (ManifestEntry data : files.data()) {
      if (needed.size() < files.deletes().size() && !removedData.contains(data.file().location())) {
        files.positionDeletesOf(data).forEach(deletes -> needed.add(deletes.identity()));
        equalityDeletesOf(data).forEach(deletes -> needed.add(deletes.file().identity()));
      }
    }
    return files.deletes().stream()
        .map(ManifestEntry::file)
        .filter(file -> !needed.contains(file.identity()))
        .toList();
  }

  /** Whether the data file is here, and as old. */
  boolean has(ManifestEntry data) {
    ManifestEntry own = files.find(data.file().location());
    return own != null && own.dataSequence() == data.dataSequence();
  }

  /** The delete files that are here and not in the other. */
  List<ManifestEntry> deletesNotIn(BranchFiles other) {
    Set<String> theirs =
        other.files.deletes().stream().map(BranchFiles::keyOf).collect(Collectors.toSet());
    return files.deletes().stream().filter(entry -> !theirs.contains(keyOf(entry))).toList();
  }

  /** The same delete file under another sequence number reaches other rows. */
  private static String keyOf(ManifestEntry deletes) {
    return deletes.dataSequence() + ":" + deletes.file().identity();
  }
}
