package dev.thaw.internal.snapshot.manifest;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.schema.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A manifest, as a manifest list describes it.
 *
 * @param counts null in some lists of format version 1
 * @param partitions a summary for each field of the spec, or none
 */
public record Manifest(
    String location,
    long length,
    int specId,
    boolean holdsDeletes,
    long sequenceNumber,
    long minSequenceNumber,
    long addedSnapshotId,
    @Nullable Counts counts,
    List<FieldSummary> partitions,
    @Nullable Bytes keyMetadata,
    @Nullable Long firstRowId) {

  /** The entries of each status, and their rows. */
  public record Counts(
      int addedFiles,
      int existingFiles,
      int deletedFiles,
      long addedRows,
      long existingRows,
      long deletedRows) {
    public int liveFiles() {
      return addedFiles + existingFiles;
    }

    public long liveRows() {
      return addedRows + existingRows;
    }
  }

  /** The values of one partition field among a manifest's files. */
  public record FieldSummary(
      boolean containsNull,
      @Nullable Boolean containsNaN,
      @Nullable Bytes lower,
      @Nullable Bytes upper) {
    public ValueRange range(Type type) {
      // Absent bounds are not taken to mean "all null" unless there is a null.
      return new ValueRange(
          FileMetrics.bound(type, lower),
          FileMetrics.bound(type, upper),
          lower != null || !containsNull || type.isFloatingPoint(),
          containsNull,
          type.isFloatingPoint() && !Boolean.FALSE.equals(containsNaN));
    }
  }

  public boolean mayHaveLiveFiles() {
    return counts == null || counts.liveFiles() > 0;
  }

  public Manifest withFirstRowId(long rowId) {
    return with(sequenceNumber, rowId);
  }

  /** For another attempt to commit. Valid only if no entry inherits its sequence number. */
  public Manifest withSequenceNumber(long number) {
    return with(number, firstRowId);
  }

  private Manifest with(long sequence, @Nullable Long rowId) {
    return new Manifest(
        location,
        length,
        specId,
        holdsDeletes,
        sequence,
        minSequenceNumber,
        addedSnapshotId,
        counts,
        partitions,
        keyMetadata,
        rowId);
  }
}
