package dev.thaw.internal.write.merge;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table's merge properties, by field id.
 *
 * @param groups the sequence groups, or {@code sequence.field} as one group of all columns
 * @param columns the rule of each column that is neither key nor sequence, if the engine merges
 *     columns
 */
record DeclaredRules(
    Engine engine,
    boolean ignoresDeletes,
    boolean removesOnDelete,
    List<Group> groups,
    Map<Integer, Column> columns) {
  private static final String SEPARATOR = "; ";
  private static final String IGNORE_DELETE = "ignore-delete";
  private static final String REMOVE_ON_DELETE = "remove on delete";
  private static final String IGNORE_RETRACT = " ignore-retract";

  /**
   * Columns that a sequence orders.
   *
   * @param removesRow whether a delete that is not late removes the whole row
   */
  record Group(List<Integer> sequence, Set<Integer> members, boolean removesRow) {}

  record Column(Aggregate function, String delimiter, boolean ignoresRetractions) {
    private String describe() {
      return function
          + (function == Aggregate.LISTAGG
              ? " " + URLEncoder.encode(delimiter, StandardCharsets.UTF_8)
              : "")
          + (ignoresRetractions ? IGNORE_RETRACT : "");
    }
  }

  boolean keepsLastChange() {
    return engine == Engine.DEDUPLICATE && groups.isEmpty() && !ignoresDeletes;
  }

  /**
   * The rules of the table, and then those of each given column after its id. Flink state holds
   * this text, so the same rules must give the same text in every release.
   */
  String describe(Set<Integer> ids) {
    if (keepsLastChange()) {
      return "";
    }
    Set<String> ofTable = new TreeSet<>();
    Map<Integer, String> ofColumns = new TreeMap<>();
    if (ignoresDeletes) {
      ofTable.add(IGNORE_DELETE);
    }
    if (removesOnDelete) {
      ofTable.add(REMOVE_ON_DELETE);
    }
    columns.forEach((id, column) -> ofColumns.put(id, column.describe()));
    for (Group group : groups) {
      if (engine != Engine.PARTIAL_UPDATE) {
        ofTable.add("sequence " + group.sequence());
        continue;
      } else if (group.removesRow()) {
        ofTable.add("remove on " + group.sequence());
      }
      group.sequence().forEach(id -> ofColumns.put(id, "in sequence " + group.sequence()));
      group.members().forEach(id -> ofColumns.merge(id, " by " + group.sequence(), String::concat));
    }
    StringJoiner text = new StringJoiner(SEPARATOR).add(engine.toString());
    ofTable.forEach(text::add);
    ofColumns.keySet().retainAll(ids);
    ofColumns.forEach((id, rule) -> text.add(id + " " + rule));
    return text.toString();
  }

  /**
   * Removes the rules for deletes and retractions that were added since the earlier description.
   */
  static String withoutNewRetractionRules(String description, String earlier) {
    List<String> before = List.of(earlier.split(SEPARATOR, -1));
    return Stream.of(description.split(SEPARATOR, -1))
        .filter(
            rule ->
                before.contains(rule)
                    || !(rule.equals(IGNORE_DELETE) || rule.equals(REMOVE_ON_DELETE)))
        .map(rule -> before.contains(rule) ? rule : rule.replace(IGNORE_RETRACT, ""))
        .collect(Collectors.joining(SEPARATOR));
  }

  /** Removes the rules of all columns but these. */
  static String narrow(String description, Set<Integer> ids) {
    return Stream.of(description.split(SEPARATOR, -1))
        .filter(
            rule ->
                !rule.matches("\\d+ .*")
                    || ids.contains(Integer.valueOf(rule.substring(0, rule.indexOf(' ')))))
        .collect(Collectors.joining(SEPARATOR));
  }
}
