package dev.thaw.flink.sql.internal.merge;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.merge.MergeStatement.Clause;
import dev.thaw.flink.sql.internal.merge.MergeStatement.Side;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.operation.edit.RowActions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Splits a MERGE INTO into its clauses. Flink parses the expressions and the source later. */
final class MergeParser {
  private final Tokens tokens;
  private String alias = "";

  MergeParser(String sql) {
    this.tokens = new Tokens(sql);
  }

  MergeStatement statement() {
    tokens.expect("MERGE INTO");
    List<String> table = tokens.path("the table to merge into");
    Map<String, String> hints = hints();
    alias = alias("USING", table.get(table.size() - 1));
    tokens.expect("USING");

    int start = tokens.position();
    String sourceAlias = null;
    if (tokens.at("(")) {
      tokens.skip();
    } else {
      List<String> name = tokens.path("a table, or a query in parentheses");
      sourceAlias = name.get(name.size() - 1);
    }
    String source =
        verbatim(start, tokens.position()) + String.join("", tokens.gapBefore(tokens.position()));
    if (sourceAlias == null && tokens.at("ON")) {
      throw tokens.expected("an alias for the source");
    }
    sourceAlias = alias("ON", Objects.requireNonNullElse(sourceAlias, ""));
    source += " AS " + Tokens.quotedName(sourceAlias);
    if (tokens.at("(")) {
      start = tokens.position();
      tokens.skip();
      source += verbatim(start, tokens.position());
    }

    tokens.expect("ON");
    String on = expression("WHEN");
    List<Clause> clauses = new ArrayList<>();
    do {
      tokens.expect("WHEN");
      clauses.add(clause(clauses));
    } while (!tokens.atEnd() && !(tokens.accept(";") && tokens.atEnd()));
    return new MergeStatement(table, hints, alias, source, sourceAlias, on, clauses);
  }

  private Map<String, String> hints() {
    Map<String, String> options = new LinkedHashMap<>();
    for (String comment : tokens.gapBefore(tokens.position())) {
      if (comment.startsWith("/*+")) {
        Tokens hint =
            new Tokens(comment.substring("/*+".length(), comment.length() - "*/".length()));
        hint.expect("OPTIONS (");
        do {
          String key = hint.string("an option's name in quotes");
          hint.expect("=");
          options.put(key, hint.string("the option's value in quotes"));
        } while (hint.accept(","));
        hint.expect(")");
        if (!hint.atEnd()) {
          throw hint.expected("the end of the hint");
        }
      }
    }
    return options;
  }

  private String alias(String nextKeyword, String fallback) {
    String name =
        tokens.accept("AS") || !tokens.at(nextKeyword)
            ? tokens.name("an alias or " + nextKeyword)
            : null;
    if (name != null
        && tokens.gapBefore(tokens.position()).stream()
            .anyMatch(comment -> comment.startsWith("/*+"))) {
      throw new InvalidInputException(
          "A hint after the alias '%s' would have no effect. Put it right after the table's name."
              .formatted(name));
    }
    return name == null ? fallback : name;
  }

  private Clause clause(List<Clause> earlier) {
    Side side;
    if (tokens.accept("NOT MATCHED BY SOURCE")) {
      side = Side.TARGET_ONLY;
    } else if (tokens.accept("NOT MATCHED BY TARGET", "NOT MATCHED")) {
      side = Side.SOURCE_ONLY;
    } else {
      tokens.expect("MATCHED");
      side = Side.MATCHED;
    }
    if (earlier.stream().anyMatch(clause -> clause.side() == side && clause.condition() == null)) {
      throw new InvalidInputException(
          "WHEN clause "
              + (earlier.size() + 1)
              + " can never apply, since an earlier one of its kind has no condition. Swap the two,"
              + " or add a condition.");
    }
    String condition = tokens.accept("AND") ? expression("THEN") : null;
    tokens.expect("THEN");
    if (side == Side.SOURCE_ONLY) {
      tokens.expect("INSERT");
      return insert(condition);
    } else if (tokens.accept("DELETE")) {
      return new Clause(side, condition, RowActions.Effect.DELETE, List.of(), List.of());
    } else if (!tokens.accept("UPDATE SET")) {
      throw tokens.expected("UPDATE SET or DELETE");
    } else if (side == Side.MATCHED && tokens.accept("*")) {
      return new Clause(side, condition, RowActions.Effect.UPDATE, null, null);
    }
    List<String> columns = new ArrayList<>();
    List<String> values = new ArrayList<>();
    do {
      columns.add(column());
      tokens.expect("=");
      values.add(expression(",", "WHEN"));
    } while (tokens.accept(","));
    return new Clause(side, condition, RowActions.Effect.UPDATE, columns, values);
  }

  private Clause insert(@Nullable String condition) {
    if (tokens.accept("*")) {
      return new Clause(Side.SOURCE_ONLY, condition, RowActions.Effect.INSERT, null, null);
    }
    List<String> columns = tokens.at("(") ? list(this::column) : null;
    tokens.expect("VALUES");
    return new Clause(
        Side.SOURCE_ONLY,
        condition,
        RowActions.Effect.INSERT,
        columns,
        list(() -> expression(",", ")")));
  }

  private List<String> list(Supplier<String> element) {
    List<String> elements = new ArrayList<>();
    tokens.expect("(");
    do {
      elements.add(element.get());
    } while (tokens.accept(","));
    tokens.expect(")");
    return elements;
  }

  private String column() {
    List<String> path = tokens.path("a column");
    if (path.size() > 2 || (path.size() == 2 && !path.get(0).equals(alias))) {
      throw new InvalidInputException(
          "'%s' is not a column of '%s'. To change a field of a struct, set the whole column."
              .formatted(String.join(".", path), alias));
    }
    return path.get(path.size() - 1);
  }

  /** Consumes an expression, up to one of these tokens outside brackets and CASE. */
  private String expression(String... ends) {
    int start = tokens.position();
    int openCases = 0;
    while (!tokens.atEnd() && !tokens.at(";") && (openCases > 0 || !tokens.at(ends))) {
      if (tokens.at(")")) {
        throw tokens.expected(String.join(" or ", ends));
      }
      openCases += tokens.at("CASE") ? 1 : tokens.at("END") ? -1 : 0;
      tokens.skip();
    }
    if (tokens.position() == start) {
      throw tokens.expected("an expression");
    }
    return verbatim(start, tokens.position());
  }

  /** The text of a range of tokens. It includes the comments, since some are hints. */
  private String verbatim(int from, int to) {
    StringBuilder text = new StringBuilder(tokens.text(from));
    for (int i = from + 1; i < to; i++) {
      tokens.gapBefore(i).forEach(text::append);
      text.append(tokens.text(i));
    }
    return text.toString();
  }
}
