package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Gives a bare {@code NULL} in an {@code INSERT} its column's type, which Flink does not infer. */
record InsertNulls(Tokens tokens, Patch patch, RewriteContext context) {
  private static final Set<String> AFTER_ITEM =
      Set.of("", ",", ")", ";", "FROM", "UNION", "EXCEPT", "INTERSECT", "WHERE", "ON");

  static String rewrite(String sql, RewriteContext context) {
    Tokens tokens = new Tokens(sql);
    InsertNulls nulls = new InsertNulls(tokens, new Patch(tokens), context);
    if (Set.of("INSERT", "EXECUTE", "EXPLAIN", "COMPILE").contains(tokens.upper(0))
        && IntStream.range(0, tokens.size()).anyMatch(i -> tokens.has(i, "NULL"))) {
      while (!tokens.atEnd()) {
        if (tokens.accept("INSERT INTO", "INSERT OVERWRITE TABLE", "INSERT OVERWRITE")) {
          nulls.rewriteInsert();
        } else {
          tokens.seek(tokens.position() + 1);
        }
      }
    }
    return nulls.patch.toString();
  }

  private void rewriteInsert() {
    List<String> types = targetTypes();
    while (!tokens.atEnd() && !tokens.at(";")) {
      if (tokens.accept("SELECT DISTINCT", "SELECT")) {
        rewriteItems(types);
      } else if (tokens.accept("VALUES")) {
        while (tokens.accept("(", "ROW (")) {
          rewriteItems(types);
          tokens.accept(") ,", ")");
        }
      } else {
        tokens.skip();
      }
    }
  }

  /** Consumes the target, and returns the SQL type of each column, or "" for an unknown one. */
  private List<String> targetTypes() {
    Map<String, String> columns =
        context.writtenColumns(context.qualified(tokens.path("a table's name")));
    List<String> names = new ArrayList<>(columns.keySet());
    if (tokens.accept("PARTITION (")) {
      while (!tokens.atEnd() && !tokens.accept(")")) {
        if (tokens.isName(tokens.position()) && tokens.has(tokens.position() + 1, "=")) {
          names.remove(tokens.name("a column"));
        }
        tokens.skip();
      }
    }
    int first = tokens.position() + 1;
    if (tokens.at("(") && tokens.isName(first) && tokens.has(first + 1, ",", ")")) {
      names.clear();
      while (tokens.accept("(", ",")) {
        names.add(tokens.name("a column"));
      }
      tokens.accept(")");
    }
    return names.stream().map(name -> columns.getOrDefault(name, "")).toList();
  }

  /** Consumes a row of values or a select list, and casts its NULLs. */
  private void rewriteItems(List<String> types) {
    List<Integer> starts = new ArrayList<>();
    do {
      starts.add(tokens.position());
      while (!endsItem(tokens.position())) {
        tokens.skip();
      }
    } while (tokens.accept(","));
    // With a star or the wrong number of values, no value's column is known.
    if (starts.size() != types.size()) {
      return;
    }
    for (int i = 0; i < starts.size(); i++) {
      int start = starts.get(i);
      if (tokens.has(start, "NULL")
          && (endsItem(start + 1) || tokens.has(start + 1, "AS"))
          && !types.get(i).isEmpty()) {
        patch.replace(start, start + 1, "CAST(NULL AS " + types.get(i) + ")");
      }
    }
  }

  private boolean endsItem(int index) {
    return AFTER_ITEM.contains(tokens.upper(index));
  }
}
