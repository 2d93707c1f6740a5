package dev.thaw.internal.snapshot.metadata;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The summary entry which says that a snapshot holds each key once. Thaw's writers never give a key
 * a second row, but other engines may. The entry is repeated in each snapshot, since the ancestors
 * that prove it will expire. Without that entry, readers check the rows themselves.
 */
public final class UniqueKeyMark {
  private static final String ENTRY = "thaw.unique-key";

  private UniqueKeyMark() {}

  /** The summary entries for a snapshot that Thaw adds to this parent. */
  public static Map<String, String> after(TableMetadata base, @Nullable StoredSnapshot parent) {
    List<Integer> keyIds = base.schema().keyIds();
    return !keyIds.isEmpty() && staysUnique(base, keyIds, null, parent)
        ? Map.of(ENTRY, keyIds.toString())
        : Map.of();
  }

  /**
   * Whether {@code to} is known to hold each key once, given that {@code from} does. Null stands
   * for a table without rows.
   */
  public static boolean staysUnique(
      TableMetadata metadata,
      List<Integer> keyIds,
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to) {
    StoredSnapshot snapshot = to;
    // The bound ends a cycle in damaged metadata.
    for (int left = metadata.history().snapshots().size(); snapshot != null && left >= 0; left--) {
      if (snapshot.equals(from) || isMarked(metadata, keyIds, snapshot)) {
        return true;
      } else if (!addsNoDuplicate(metadata, keyIds, snapshot)) {
        return false;
      } else if (snapshot.parentId() == null) {
        return true;
      }
      snapshot = metadata.history().parentOf(snapshot);
    }
    return to == null;
  }

  /** The newest retained ancestor that says that it holds each key once. */
  public static @Nullable StoredSnapshot newestMarked(
      TableMetadata metadata, List<Integer> keyIds, StoredSnapshot snapshot) {
    return metadata.history().ancestry(snapshot).stream()
        .filter(ancestor -> isMarked(metadata, keyIds, ancestor))
        .findFirst()
        .orElse(null);
  }

  private static boolean isMarked(
      TableMetadata metadata, List<Integer> keyIds, StoredSnapshot snapshot) {
    List<Integer> ownKey = metadata.layout().schemaOf(snapshot).keyIds();
    return ownKey.toString().equals(snapshot.summary(ENTRY)) && keyIds.containsAll(ownKey);
  }

  private static boolean addsNoDuplicate(
      TableMetadata metadata, List<Integer> keyIds, StoredSnapshot snapshot) {
    boolean addsNoRows = List.of("replace", "delete").contains(snapshot.operation());
    if (!snapshot.isByThaw()) {
      // Some engines drop equality deletes that still apply, which brings replaced rows back.
      return addsNoRows && snapshot.summary("removed-equality-deletes") == null;
    }
    List<Integer> ownKey = metadata.layout().schemaOf(snapshot).keyIds();
    return addsNoRows || (!ownKey.isEmpty() && keyIds.containsAll(ownKey));
  }
}
