package dev.thaw.flink.sql.internal.definition;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.internal.read.inspect.MetadataTable;
import dev.thaw.internal.snapshot.metadata.History;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A name such as {@code t$files} or {@code t$tag_x}, which stands for another view of the table
 * {@code t}. Only a name can give a past snapshot its own columns, since Flink resolves columns
 * before it looks at hints.
 */
public record DerivedName(TableName table, String suffix) {
  private static final String CHANGES = "changes";
  private static final String ROWS = "rows";
  private static final Pattern VERSION =
      Pattern.compile("(?s)(snapshot_id|at_timestamp|tag|branch|ref)_(.+)");

  /**
   * Null unless the name has such a form and its table exists. A real table with the whole name
   * takes precedence.
   */
  public static @Nullable DerivedName find(Catalog catalog, TableName name) {
    String text = name.table();
    for (int at = text.indexOf('$', 1); at >= 0; at = text.indexOf('$', at + 1)) {
      DerivedName derived =
          new DerivedName(
              new TableName(name.database(), text.substring(0, at)), text.substring(at + 1));
      if ((derived.isPlainTable()
              || derived.dropsKey()
              || VERSION.matcher(derived.suffix).matches())
          && catalog.tableExists(derived.table)) {
        return catalog.tableExists(name) ? null : derived;
      }
    }
    return null;
  }

  public static String atTime(String table, long epochMillis) {
    return table + "$at_timestamp_" + epochMillis;
  }

  public @Nullable MetadataTable metadataTable() {
    return MetadataTable.named(suffix);
  }

  /** Whether it is the changes or a metadata table, and not a version of the table's own rows. */
  public boolean isPlainTable() {
    return suffix.equalsIgnoreCase(CHANGES) || metadataTable() != null;
  }

  /** Whether it is the table's own rows without the primary key, so that a key may repeat. */
  public boolean dropsKey() {
    return suffix.equalsIgnoreCase(ROWS);
  }

  /** The read option that a version's name stands for. */
  public Map<String, String> options(History history) {
    Matcher version = VERSION.matcher(suffix);
    if (!version.matches()) {
      return dropsKey() ? Map.of(ReadOptions.KEY_COLUMNS.key(), "") : Map.of();
    }
    String value = version.group(2);

    String key =
        switch (version.group(1)) {
          case "snapshot_id" -> ReadOptions.SNAPSHOT_ID.key();
          case "at_timestamp" -> ReadOptions.AS_OF_TIMESTAMP.key();
          case "branch" -> ReadOptions.BRANCH.key();
          default -> history.isBranch(value) ? ReadOptions.BRANCH.key() : ReadOptions.TAG.key();
        };
    return Map.of(key, value);
  }

  public InvalidInputException readOnly() {
    return new InvalidInputException(
        String.format(
            "`%s$%s` is a view of this table, and cannot be created, written, altered or"
                + " dropped. Name the table itself or, to write, one of its branches.",
            table.table(), suffix));
  }
}
