package dev.thaw.internal.snapshot.manifest;

import dev.thaw.internal.data.value.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data or delete file, as a manifest describes it.
 *
 * @param format {@code PARQUET}, {@code AVRO}, {@code ORC} or {@code PUFFIN}
 * @param equalityIds the fields that an equality delete matches on
 * @param target the one data file that position deletes refer to, if there is only one
 */
public record ContentFile(
    Content content,
    String location,
    String format,
    Partition partition,
    long recordCount,
    long sizeInBytes,
    FileMetrics metrics,
    List<Integer> equalityIds,
    @Nullable Target target,
    Details details) {
  public static final String PUFFIN = "PUFFIN";

  /** How the name of a {@linkplain #isMarker marker file} ends. */
  public static final String MARKER_SUFFIX = "-marker.parquet";

  /** What a file holds. */
  public enum Content {
    DATA,
    POSITION_DELETES,
    EQUALITY_DELETES;

    public static final List<Content> BY_ID = List.of(DATA, POSITION_DELETES, EQUALITY_DELETES);
  }

  /** A data file and, for a deletion vector, where in the Puffin file its vector lies. */
  public record Target(String dataFile, @Nullable Long offset, @Nullable Long size) {}

  /** What a rewritten manifest must keep, though reads do not use it. */
  public record Details(
      List<Long> splitOffsets,
      @Nullable Integer sortOrderId,
      @Nullable Bytes keyMetadata,
      @Nullable Long firstRowId) {
    public static Details ofNewFile(List<Long> splitOffsets) {
      return new Details(splitOffsets, null, null, null);
    }
  }

  public boolean isData() {
    return content == Content.DATA;
  }

  public boolean isDeletionVector() {
    return format.equals(PUFFIN);
  }

  /** Whether this is the empty data file that commits keep beside global equality deletes. */
  public boolean isMarker() {
    return recordCount == 0 && isData() && location.endsWith(MARKER_SUFFIX);
  }

  /** Tells files apart. Deletion vectors may share a location. */
  public String identity() {
    return target == null || target.offset() == null ? location : location + "#" + target.offset();
  }

  /** A copy of this file. */
  public ContentFile at(String other) {
    return new ContentFile(
        content,
        other,
        format,
        partition,
        recordCount,
        sizeInBytes,
        metrics,
        equalityIds,
        target,
        details);
  }

  public ContentFile withTarget(Target only) {
    return with(content, partition, equalityIds, only, details);
  }

  public ContentFile inPartition(Partition other) {
    return with(content, other, equalityIds, target, details);
  }

  public ContentFile sortedBy(@Nullable Integer sortOrderId) {
    Details sorted =
        new Details(details.splitOffsets, sortOrderId, details.keyMetadata, details.firstRowId);
    return with(content, partition, equalityIds, target, sorted);
  }

  /** A data file, to be read as deletes of the keys that it holds. */
  public ContentFile asEqualityDeletes(List<Integer> keyIds) {
    return with(Content.EQUALITY_DELETES, partition, keyIds, null, details);
  }

  private ContentFile with(
      Content kind, Partition place, List<Integer> ids, @Nullable Target of, Details more) {
    return new ContentFile(
        kind, location, format, place, recordCount, sizeInBytes, metrics, ids, of, more);
  }
}
