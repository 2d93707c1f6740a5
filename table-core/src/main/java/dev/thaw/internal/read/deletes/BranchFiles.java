package dev.thaw.internal.read.deletes;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of a branch at one snapshot. Statements and compaction validate a commit by comparing
 * two of these: the one that they planned on, and the one that the commit builds on.
 */
public final class BranchFiles {
  private static final int COMMITS_SHOWN = 3;

  private final TableMetadata metadata;
  private final String branch;
  private final @Nullable StoredSnapshot snapshot;
  private final HeldManifests manifests;
  private final Workspace workspace;
  private final LiveFiles files;

  private final String keySignature;

  /** {@code workspace} is for applying equality deletes. */
  public BranchFiles(
      TableHandle table,
      TableMetadata metadata,
      String branch,
      @Nullable StoredSnapshot snapshot,
      Workspace workspace) {
    this(table, metadata, branch, snapshot, workspace, new HeldManifests(table.manifests(), null));
  }

  private BranchFiles(
      TableHandle table,
      TableMetadata metadata,
      String branch,
      @Nullable StoredSnapshot snapshot,
      Workspace workspace,
      HeldManifests manifests) {
    this.manifests = manifests;
    this.workspace = workspace;
    this.metadata = metadata;
    this.branch = branch;
    this.snapshot = snapshot;
    this.files = new LiveFiles(table, metadata, manifests, snapshot, workspace);

    this.keySignature =
        new KeyCodec(metadata.schema().struct(), metadata.schema().keyIds()).signature();
  }

  /**
   * A branch's head, with no budget for equality deletes. Returns null if {@code main} has no
   * snapshot, and fails if another branch does not exist.
   */
  public static @Nullable BranchFiles of(TableHandle table, TableMetadata metadata, String branch) {
    if (!branch.equals(History.MAIN)) {
      metadata.history().ref(branch);
    }
    StoredSnapshot snapshot = CommitTarget.branch(branch).parentIn(metadata);
    return snapshot == null
        ? null
        : new BranchFiles(table, metadata, branch, snapshot, Workspace.standard());
  }

  /** The same branch in a later version of the table. Only its new manifests are read. */
  public BranchFiles later(TableHandle table, TableMetadata base) {
    table.checkSameTable(metadata.uuid(), base);
    StoredSnapshot later = base.history().head(branch);
    if (later == null) {
      throw new CommitConflictException(
          "Branch '" + branch + "' was dropped or emptied during the compaction. Run it again.");
    }
    return new BranchFiles(table, base, branch, later, workspace, manifests);
  }

  public TableMetadata metadata() {
    return metadata;
  }

  public String branch() {
    return branch;
  }

  /** Null before the first commit. */
  public @Nullable StoredSnapshot snapshot() {
    return snapshot;
  }

  /** Only for a branch that has a snapshot. */
  public long snapshotId() {
    return Objects.requireNonNull(snapshot).id();
  }

  public long sequenceNumber() {
    return snapshot == null ? 0 : snapshot.sequenceNumber();
  }

  public LiveFiles files() {
    return files;
  }

  /** Identifies a data file's position deletes, for comparison with another snapshot's. */
  public List<String> positionDeleteIds(ManifestEntry data) {
    return files.positionDeletesOf(data).stream().map(ContentFile::identity).toList();
  }

  /** How many rows position deletes have removed, as far as metadata shows. */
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
    return SliceRange.ofFileOrAll(entry.file().location(), keySignature);
  }

  /** The delete files that apply to no data file after these data files are removed and added. */
  public List<ContentFile> danglingDeletes(Set<String> removedData, List<ManifestEntry> addedData) {
    Set<String> needed = new HashSet<>();
    Set<String> neededEqualities = new HashSet<>();
    int equalities = files.equalityDeletes().size();
    // Oldest first, since a few old files usually need all equality deletes.
    List<ManifestEntry> remaining =
        Stream.concat(
                files.data().stream()
                    .filter(data -> !removedData.contains(data.file().location()))
                    .sorted(Comparator.comparingLong(ManifestEntry::dataSequence)),
                addedData.stream())
            .toList();
    for (ManifestEntry data : remaining) {
      if (has(data)) {
        files.positionDeletesOf(data).forEach(deletes -> needed.add(deletes.identity()));
      }
      if (neededEqualities.size() < equalities) {
        files.equalityDeletesOf(data).forEach(own -> neededEqualities.add(own.file().identity()));
      }
    }
    needed.addAll(neededEqualities);
    return files.deletes().stream()
        .map(ManifestEntry::file)
        .filter(file -> !needed.contains(file.identity()))
        .toList();
  }

  /**
   * Whether this has the data file with the same sequence number, which decides the deletes that
   * apply.
   */
  public boolean has(ManifestEntry data) {
    ManifestEntry own = files.find(data.file().location());
    return own != null && own.dataSequence() == data.dataSequence();
  }

  /** The delete files that this has and the other lacks. */
  public List<ManifestEntry> deletesNotIn(BranchFiles other) {
    return files.deletesNotIn(other.files);
  }

  /** Names the commits since an earlier snapshot, for a conflict's message. */
  public String describeSince(@Nullable StoredSnapshot earlier) {
    List<StoredSnapshot> commits =
        metadata.history().ancestry(snapshot).stream()
            .takeWhile(
                commit -> earlier == null || commit.sequenceNumber() > earlier.sequenceNumber())
            .filter(commit -> !commit.operation().equals("replace"))
            .toList();
    if (commits.isEmpty()) {
      return "the move to " + (snapshot == null ? "no snapshot" : "snapshot " + snapshot.id());
    }
    return commits.stream()
        .limit(COMMITS_SHOWN)
        .map(commit -> commit.id() + " (" + commit.operation() + ")")
        .collect(
            Collectors.joining(
                ", ",
                commits.size() == 1 ? "snapshot " : "one of the snapshots ",
                commits.size() > COMMITS_SHOWN
                    ? " and " + (commits.size() - COMMITS_SHOWN) + " more"
                    : ""));
  }
}
