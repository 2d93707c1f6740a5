package dev.thaw.internal.snapshot.manifest;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file in a manifest, with inherited values filled in.
 *
 * @param dataSequence the age of its content, which decides which deletes reach which rows
 * @param fileSequence the sequence number of the commit that added it, if that is known
 */
public record ManifestEntry(
    Status status,
    long snapshotId,
    long dataSequence,
    @Nullable Long fileSequence,
    ContentFile file) {
  /** What the manifest's own snapshot did to the file. */
  public enum Status {
    EXISTING,
    ADDED,
    DELETED;

    static final List<Status> BY_ID = List.of(EXISTING, ADDED, DELETED);
  }

  /** For a file that no manifest lists yet. */
  public static ManifestEntry uncommitted(ContentFile file, long dataSequence) {
    return new ManifestEntry(Status.ADDED, 0, dataSequence, null, file);
  }

  /** A file's rows get their ids with the first commit after an upgrade to format version 3. */
  public boolean hasRowIdsOf(ManifestEntry sameFile) {
    return Objects.equals(file.details().firstRowId(), sameFile.file.details().firstRowId());
  }

  public ManifestEntry asExisting() {
    return new ManifestEntry(Status.EXISTING, snapshotId, dataSequence, fileSequence, file);
  }

  public ManifestEntry asDeletedIn(long deletingSnapshotId) {
    return new ManifestEntry(Status.DELETED, deletingSnapshotId, dataSequence, fileSequence, file);
  }
}
