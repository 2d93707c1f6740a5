package dev.thaw.internal.write.files;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One writer's part of a flush, if it has looked its keys up in the table.
 *
 * @param writer the same in all flushes of one writer
 * @param ownFiles the locations of its files among those of the flush
 * @param byPosition whether it has no equality deletes, and must be committed with position deletes
 * @param deletedKeys if so, files of the keys that it deletes. Its data files have the other keys.
 * @param merge null unless the table merges changes
 */
public record WriterPart(
    String writer,
    List<String> ownFiles,
    boolean byPosition,
    List<ContentFile> deletedKeys,
    Lookup lookup,
    @Nullable Merge merge) {

  /**
   * The rows that have the part's keys, as far as the writer could see.
   *
   * @param snapshotId whose live rows it saw; null for none
   * @param uncommitted the data files of its earlier flushes that it saw as well
   * @param replaced positions by data file
   */
  public record Lookup(
      @Nullable Long snapshotId, List<String> uncommitted, Map<String, RoaringBitmap> replaced) {
    public static final Lookup NONE = new Lookup(null, List.of(), Map.of());
  }

  /**
   * What the commit needs to merge the changes again.
   *
   * @param done false if the writer has left the merging to the commit
   * @param omittedFields the fields that the changes leave out, as the merge rules take them
   * @param changes all changes, by key and then in order of arrival
   * @param remembered the deletes that later changes must not undo
   */
  public record Merge(
      boolean done,
      String omittedFields,
      List<ContentFile> changes,
      List<ContentFile> remembered) {}

  /** The files that no snapshot will list, and that can go once the flush is committed. */
  public Stream<ContentFile> sideFiles() {
    return merge == null
        ? deletedKeys.stream()
        : Stream.of(deletedKeys, merge.changes(), merge.remembered()).flatMap(List::stream);
  }
}
