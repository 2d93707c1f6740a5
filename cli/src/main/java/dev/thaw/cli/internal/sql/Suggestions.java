package dev.thaw.cli.internal.sql;

import dev.thaw.flink.common.internal.Spelling;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Suggests a name when Flink cannot find a table, database or column. */
record Suggestions(SessionNames names) {
  private static final Pattern MISSING =
      Pattern.compile(
          "not found|(does not|doesn't) exist|Cannot find table|Unknown (target"
              + " column|identifier)");
  private static final Pattern QUOTED =
      Pattern.compile("'([^'`\\s]+)'|`([^`]+)`(?=['\\s]|\\.?$)|\\[([^\\]\\s]+)]");

  /** What a statement that failed with this message may have meant, as it has to be typed. */
  Optional<String> meant(String message, String sql) {
    if (!MISSING.matcher(message).find() || message.contains("id you mean")) {
      return Optional.empty();
    }
    return QUOTED
        .matcher(message)
        .results()
        .map(match -> match.group().substring(1, match.group().length() - 1))
        .map(name -> name.substring(name.lastIndexOf('.') + 1))
        .filter(sql::contains)
        .findFirst()
        .flatMap(
            name ->
                message.matches("(?s).*([Cc]olumn|Unknown identifier) ['`].*")
                    ? other(name, names.columns(sql))
                    : message.matches("(?is).*database (with name )?['`\\[].*")
                        ? other(name, names.databases(List.of()))
                        : table(name, sql));
  }

  private Optional<String> table(String name, String sql) {
    List<String> databases = names.databases(List.of());
    if (sql.matches("(?s).*" + Pattern.quote(name) + "`?\\..*")) {
      return other(name, databases);
    }
    Set<String> here = names.tables(List.of());
    Map<String, String> typed = new HashMap<>();
    for (String database : databases) {
      names.tables(List.of(database)).forEach(table -> typed.putIfAbsent(table, database));
    }
    here.forEach(table -> typed.put(table, ""));
    return Spelling.likely(name, typed.keySet())
        .filter(table -> !(table.equals(name) && here.contains(table)))
        .map(
            table ->
                (here.contains(table) ? "" : names.typed(typed.getOrDefault(table, "")) + ".")
                    + names.typed(table));
  }

  private Optional<String> other(String name, Collection<String> known) {
    return Spelling.likely(name, known).filter(found -> !found.equals(name)).map(names::typed);
  }
}
