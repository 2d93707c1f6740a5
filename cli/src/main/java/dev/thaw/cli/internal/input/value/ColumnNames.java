package dev.thaw.cli.internal.input.value;

import dev.thaw.cli.internal.output.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds columns among the names in a file. Without an exact match, letter case, spaces, hyphens and
 * underscores are ignored, so "Order ID" names order_id.
 */
public final class ColumnNames {
  private ColumnNames() {}

  /** For each column, the first field that names it, or -1. */
  public static int[] positions(List<String> columns, List<String> fields) {
    List<String> exact = fields.stream().map(String::strip).toList();
    List<String> loose =
        exact.stream().map(field -> columns.contains(field) ? "" : Text.looseName(field)).toList();
    int[] positions = new int[columns.size()];
    for (int i = 0; i < positions.length; i++) {
      String name = Text.looseName(columns.get(i));
      positions[i] = exact.indexOf(columns.get(i));
      if (positions[i] < 0 && !name.isEmpty()) {
        positions[i] = loose.indexOf(name);
      }
    }
    return positions;
  }

  /** The column of each name that has one. Throws a {@link BadValue} if a name fits two. */
  public static Map<String, String> columnsByName(List<String> columns, List<String> names) {
    int[] positions = positions(columns, names);
    Map<String, String> found = new HashMap<>();
    for (int i = 0; i < positions.length; i++) {
      String name = positions[i] < 0 ? null : names.get(positions[i]);
      String other = name == null ? null : found.put(name, columns.get(i));
      if (other != null) {
        throw new BadValue(
            "'%s' may mean '%s' or '%s'. Spell it as one of them."
                .formatted(name, other, columns.get(i)));
      }
    }
    return found;
  }
}
