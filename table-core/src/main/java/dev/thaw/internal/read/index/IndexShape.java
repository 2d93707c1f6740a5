package dev.thaw.internal.read.index;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an index holds: which rows, which of their columns, and the key that finds them.
 *
 * @param read the stored columns, followed by any others that the key, condition and share need
 * @param storedColumns how many of those are stored. With none, the index gives positions only.
 * @param shareIds the fields by whose hash parallel subtasks divide the rows
 * @param share the slices of that hash that are indexed
 */
public record IndexShape(
    StructType read,
    int storedColumns,
    List<Integer> keyIds,
    Condition condition,
    List<Integer> shareIds,
    SliceRange share,
    KeyRounding rounding) {

  /** All rows. A key field that the columns lack has its type in the layout. */
  public static IndexShape of(StructType columns, List<Integer> keyIds, Layout layout) {
    List<Integer> sorted = keyIds.stream().distinct().sorted().toList();
    return new IndexShape(
        Projections.plus(columns, sorted, layout),
        columns.size(),
        sorted,
        Condition.always(),
        List.of(),
        new SliceRange("", 0, KeyHash.SLICES - 1),
        KeyRounding.NONE);
  }

  /** Only the rows that pass a condition. */
  public IndexShape where(Condition test, Layout layout) {
    StructType all = Projections.plus(read, test.fieldIds(), layout);
    return new IndexShape(all, storedColumns, keyIds, test, shareIds, share, rounding);
  }

  /** Only the rows in which these fields hash to the slices from {@code first} to {@code last}. */
  public IndexShape within(List<Integer> fieldIds, int first, int last, Layout layout) {
    StructType all = Projections.plus(read, fieldIds, layout);
    SliceRange slices = new SliceRange(new KeyCodec(all, fieldIds).signature(), first, last);
    return new IndexShape(all, storedColumns, keyIds, condition, fieldIds, slices, rounding);
  }

  /** Finds rows by their rounded keys. The share must not depend on a rounded field. */
  public IndexShape rounded(KeyRounding by) {
    return new IndexShape(read, storedColumns, keyIds, condition, shareIds, share, by);
  }

  public StructType columns() {
    return new StructType(read.fields().subList(0, storedColumns));
  }

  /** The same rows by an exact key, without their columns. */
  IndexShape positionsBy(List<Integer> fieldIds, Layout layout) {
    List<Integer> needed =
        Stream.of(fieldIds, condition.fieldIds(), shareIds).flatMap(List::stream).toList();
    StructType all = Projections.plus(Projections.only(read, needed), needed, layout);
    return new IndexShape(all, 0, fieldIds, condition, shareIds, share, KeyRounding.NONE);
  }

  KeyCodec keys() {
    return new KeyCodec(read, keyIds);
  }

  /** Whether some of a file's rows may lie outside the share. */
  boolean needsHashing(ContentFile file) {
    return (share.first() > 0 || share.last() < KeyHash.SLICES - 1)
        && !share.coversFile(file.location());
  }

  /**
   * Everything here that affects a file's segment. A file that lies wholly inside the share has the
   * same segment at any parallelism.
   */
  String describeFor(ContentFile file) {
    return String.join(
        "\n",
        describe(read),
        Integer.toString(storedColumns),
        keyIds + (rounding.isNone() ? "" : " " + rounding.steps()),
        condition.describe(),
        needsHashing(file) ? shareIds + " " + share : "");
  }

  private static String describe(Type type) {
    return !type.isNested()
        ? type.toString()
        : type.fields().stream()
            .map(field -> field.id() + ":" + describe(field.type()) + "=" + field.initialDefault())
            .collect(Collectors.joining(",", type.kind() + "(", ")"));
  }
}
