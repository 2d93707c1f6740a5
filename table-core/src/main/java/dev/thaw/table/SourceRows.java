package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The source of a merge, indexed by the columns that it is joined on. */
final class SourceRows {
  // A longer list costs more to test than it saves.
  private static final int MAX_LISTED_VALUES = 1000;

  private final List<Field> on;
  private final int[] positions;
  private final Map<List<@Nullable Object>, List<Row>> byKey = new LinkedHashMap<>();
  private final Set<List<@Nullable Object>> matched = new HashSet<>();

  SourceRows(Schema schema, Collection<Row> rows, List<String> names) {
    this.on = Query.columnsOf(schema, names).fields();
    this.positions = names.stream().mapToInt(schema.struct()::indexOf).toArray();
    Query.keyIdsOf(schema, names);
    Batch checked = Batch.empty(schema.struct());
    for (Row given : rows) {
      // Converts to the Java types of stored values, since an Integer given for a long would not be
      // equal.
      checked.clear();
      JavaValues.appendRow(schema.struct(), checked, given);
      Row row = JavaValues.row(schema.struct(), checked, 0);
      byKey.computeIfAbsent(keyOf(row), key -> new ArrayList<>()).add(row);
    }
  }

  private List<@Nullable Object> keyOf(Row row) {
    List<@Nullable Object> key = new ArrayList<>();
    Arrays.stream(positions).forEach(position -> key.add(row.get(position)));
    return key;
  }

  /** A filter that keeps at least the table's rows that join with a source row. */
  Filter candidates() {
    Filter filter = Filter.all();
    for (int i = 0; i < on.size() && byKey.size() <= MAX_LISTED_VALUES; i++) {
      int column = i;
      if (!on.get(i).type().isFloatingPoint()) {
        filter =
            filter.and(
                Filter.in(
                    on.get(i).name(),
                    byKey.keySet().stream()
                        .map(key -> key.get(column))
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList()));
      }
    }
    return filter;
  }

  List<Row> match(Row target) {
    List<@Nullable Object> key = keyOf(target);
    if (key.contains(null) || !byKey.containsKey(key)) {
      return List.of();
    }
    matched.add(key);
    return byKey.get(key);
  }

  /** The source rows that have matched no row of the table so far. */
  List<Row> unmatched() {
    return byKey.entrySet().stream()
        .filter(entry -> !matched.contains(entry.getKey()))
        .flatMap(entry -> entry.getValue().stream())
        .toList();
  }
}
