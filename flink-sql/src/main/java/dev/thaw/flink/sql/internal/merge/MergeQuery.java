package dev.thaw.flink.sql.internal.merge;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.connector.MergeTables;
import dev.thaw.flink.sql.internal.merge.MergeStatement.Clause;
import dev.thaw.flink.sql.internal.merge.MergeStatement.Side;
import dev.thaw.flink.sql.internal.planner.RowLocationColumns;
import dev.thaw.flink.sql.internal.sink.RowChanges;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Builds the query for a MERGE. For each joined row that a WHEN clause applies to, it selects the
 * new values, the target row's file and position, and the clause's index.
 */
record MergeQuery(MergeStatement merge, MergeTables tables) {
  private static final String ACTION = "`$thaw_clause`.`$thaw_number`";
  private static final String PRESENT = "`$thaw_present`";
  private static final Set<String> RANDOM = Set.of("RAND", "RAND_INTEGER", "UUID");

  List<RowChanges.Step> steps() {
    return merge.clauses().stream()
        .map(clause -> new RowChanges.Step(clause.effect(), columnsOf(clause)))
        .toList();
  }

  private List<String> columnsOf(Clause clause) {
    List<String> columns =
        Objects.requireNonNullElse(clause.columns(), tables.columns().getFieldNames());
    for (String column : columns) {
      if (tables.columns().getFieldIndex(column) < 0) {
        throw new InvalidInputException(
            "The table has no stored column '%s'. Set some of: %s."
                .formatted(column, String.join(", ", tables.columns().getFieldNames())));
      } else if (columns.indexOf(column) != columns.lastIndexOf(column)) {
        throw new InvalidInputException(
            "A WHEN clause sets the column '" + column + "' twice. Leave one out.");
      }
    }
    if (clause.values() != null && clause.values().size() != columns.size()) {
      throw new InvalidInputException(
          "INSERT has %s values for the columns %s. Give one for each."
              .formatted(clause.values().size(), columns));
    }
    return columns;
  }

  String text() {
    String target = Tokens.quotedName(merge.alias());
    String source = Tokens.quotedName(merge.sourceAlias());
    String position = target + "." + tables.nameOf(RowLocationColumns.POSITION);
    List<String> selected = new ArrayList<>();
    StringBuilder choice = new StringBuilder("CASE");
    for (int number = 0; number < merge.clauses().size(); number++) {
      Clause clause = merge.clauses().get(number);
      List<String> columns = columnsOf(clause);
      for (int i = 0; i < columns.size(); i++) {
        selected.add(
            value(
                number,
                columns.get(i),
                clause.values() == null
                    ? source + "." + Tokens.quotedName(columns.get(i))
                    : clause.values().get(i)));
      }
      String inSource = source + "." + PRESENT;
      String side =
          switch (clause.side()) {
            case MATCHED ->
                position
                    + " IS NOT NULL"
                    + (merge.has(Side.TARGET_ONLY) ? " AND " + inSource + " IS NOT NULL" : "");
            case SOURCE_ONLY -> position + " IS NULL";
            case TARGET_ONLY -> inSource + " IS NULL";
          };
      String condition = clause.condition() == null ? "" : " AND (" + clause.condition() + ")";
      choice.append(" WHEN " + side + condition + " THEN " + number);
    }
    selected.addAll(
        List.of(target + "." + tables.nameOf(RowLocationColumns.FILE), position, ACTION));
    String numbers =
        IntStream.range(0, merge.clauses().size())
            .mapToObj(number -> "(" + number + ")")
            .collect(Collectors.joining(", "));
    String from =
        merge.has(Side.TARGET_ONLY)
            ? "(SELECT *, TRUE AS " + PRESENT + " FROM " + merge.source() + ") AS " + source
            : merge.source();
    String chosen = (hasSubqueryInCondition() ? "TRUE WHERE " : "") + ACTION + " = " + choice;
    // The second join yields the chosen clause while both sides stay in scope, so each condition is
    // evaluated once, as its key. A lateral join cannot do that: Calcite lets it see only one side.
    return """
    SELECT %s
    FROM %s
    %s JOIN %s AS %s ON %s
    JOIN (VALUES %s) AS `$thaw_clause`(`$thaw_number`) ON %s ELSE -1 END
    """
        .formatted(
            String.join(", ", selected),
            from,
            joinType(),
            tables.targetName(),
            target,
            merge.on(),
            numbers,
            chosen);
  }

  /**
   * Each clause has its own columns, so that a value is cast as in an INSERT, and only computed
   * where it applies.
   */
  private String value(int clause, String column, String expression) {
    Tokens tokens = new Tokens(expression);
    boolean isNull =
        IntStream.range(0, tokens.size())
            .allMatch(i -> Set.of("(", ")", "NULL").contains(tokens.upper(i)));
    // A bare NULL has no type, so it takes that of the column.
    return isNull
        ? "CASE WHEN FALSE THEN "
            + Tokens.quotedName(merge.alias())
            + "."
            + Tokens.quotedName(column)
            + " END"
        : "CASE WHEN " + ACTION + " = " + clause + " THEN " + expression + " END";
  }

  /** Flink plans no subquery in a join's key, and evaluates a filter once for each clause. */
  private boolean hasSubqueryInCondition() {
    Tokens tokens =
        new Tokens(
            merge.clauses().stream()
                .map(Clause::condition)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(" ")));
    if (IntStream.range(0, tokens.size()).noneMatch(i -> tokens.has(i, "SELECT"))) {
      return false;
    }
    for (int i = 0; i < tokens.size(); i++) {
      if (RANDOM.contains(tokens.upper(i)) && tokens.has(i + 1, "(")) {
        throw new InvalidInputException(
            "The WHEN conditions have both a subquery and "
                + tokens.upper(i)
                + "(), so a row could take two clauses or none. Compute one of them in the"
                + " source.");
      }
    }
    return true;
  }

  private String joinType() {
    if (merge.has(Side.TARGET_ONLY)) {
      return merge.has(Side.SOURCE_ONLY) ? "FULL" : "RIGHT";
    }
    return merge.has(Side.SOURCE_ONLY) ? "LEFT" : "INNER";
  }
}
