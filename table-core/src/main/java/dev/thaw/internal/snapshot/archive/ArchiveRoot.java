package dev.thaw.internal.snapshot.archive;

import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The table property that names the archive's newest pack, and the times that the archive spans.
 * The packs lie in a hidden folder, which other engines' orphan clean-up skips.
 *
 * @param untilMillis exclusive
 */
public record ArchiveRoot(String newestPack, long sinceMillis, long untilMillis) {
  private static final String PROPERTY = "thaw.archive";
  private static final Pattern VALUE =
      Pattern.compile("(" + Span.PACK_NAME + "),(\\d{1,18}),(\\d{1,18})");

  /** Null if the table has no archive. A value that Thaw did not write counts as none. */
  public static @Nullable ArchiveRoot in(TableMetadata table) {
    Matcher value = VALUE.matcher(String.valueOf(table.properties().get(PROPERTY)));
    return value.matches()
        ? new ArchiveRoot(
            value.group(1), Long.parseLong(value.group(2)), Long.parseLong(value.group(3)))
        : null;
  }

  public static String folderOf(TableMetadata table) {
    return folderIn(table.location());
  }

  static String folderIn(String tableLocation) {
    return Locations.child(tableLocation, "_history");
  }

  /** The table without the archived times before this one. */
  public static TableMetadata cutAt(TableMetadata table, long millis) {
    ArchiveRoot root = in(table);
    if (root == null || millis <= root.sinceMillis) {
      return table;
    }
    return millis >= root.untilMillis
        ? table.withProperty(PROPERTY, null)
        : new ArchiveRoot(root.newestPack, millis, root.untilMillis).storeIn(table);
  }

  public TableMetadata storeIn(TableMetadata table) {
    return table.withProperty(PROPERTY, newestPack + "," + sinceMillis + "," + untilMillis);
  }
}
