package dev.thaw.flink.sql.internal.catalog;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.table.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.TableChange;

/** Carries out {@code ALTER TABLE … SET} and {@code RESET}, in one commit. */
final class Alterations {
  private Alterations() {}

  static void apply(Table table, List<TableChange> changes) {
    Map<String, String> stored = table.properties();
    Map<String, String> set = new HashMap<>();
    Set<String> remove = new HashSet<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetOption option) {
        checkKey(option.getKey(), stored);
        set.put(option.getKey(), option.getValue());
      } else if (change instanceof TableChange.ResetOption option) {
        checkKey(option.getKey(), stored);
        remove.add(TableOptions.propertyName(option.getKey()));
      } else {
        throw unsupported();
      }
    }
    if (remove.contains(TableOptions.FORMAT_VERSION)) {
      throw new InvalidInputException(
          "'format-version' cannot be reset, since a table cannot go back to an earlier format."
              + " Leave it as it is.");
    }
    Map<String, String> properties = TableOptions.toProperties(set);
    // Only what is being set: a bad value that is stored already must not block its own repair.
    TableOptions.checkDefaults(table.schema(), properties);
    table.updateProperties(properties, remove);
  }

  static UnsupportedFeatureException unsupported() {
    return new UnsupportedFeatureException(
        "ALTER TABLE can only SET and RESET properties. Change the table with another Iceberg"
            + " engine, or copy its rows into a new one.");
  }

  private static void checkKey(String key, Map<String, String> stored) {
    if (key.equals(TableOptions.PARTITIONING)) {
      throw new UnsupportedFeatureException(
          "'partitioning' cannot be altered. Change it with another Iceberg engine, or copy the"
              + " rows into a new table.");
    } else if (!stored.containsKey(key) || TableOptions.isBookkeeping(key)) {
      TableOptions.checkKey(key);
    }
  }
}
