package dev.thaw.flink.sql.internal.merge;

import dev.thaw.flink.sql.internal.connector.MergeTables;
import dev.thaw.internal.operation.edit.RowActions;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/**
 * A MERGE INTO, with its expressions as the user wrote them.
 *
 * @param table the parts of the target's name
 * @param hints the target's options
 * @param source a table's name with any hints or a query in parentheses, followed by its alias
 */
public record MergeStatement(
    List<String> table,
    Map<String, String> hints,
    String alias,
    String source,
    String sourceAlias,
    String on,
    List<Clause> clauses) {
  /** The rows of the join that a clause is for. */
  enum Side {
    MATCHED,
    SOURCE_ONLY,
    TARGET_ONLY
  }

  /**
   * One WHEN clause.
   *
   * @param columns null for all of the table's, in their order
   * @param values null for the source's columns of the same names
   */
  record Clause(
      Side side,
      @Nullable String condition,
      RowActions.Effect effect,
      @Nullable List<String> columns,
      @Nullable List<String> values) {}

  public static MergeStatement parse(String sql) {
    return new MergeParser(sql).statement();
  }

  /**
   * Starts the job: an INSERT of the changes into a sink that applies them. The environment must be
   * in batch mode, and the source may use any of its tables.
   */
  public TableResult start(TableEnvironment tables) {
    try (MergeTables helpers = MergeTables.register(tables, table, hints)) {
      MergeQuery query = new MergeQuery(this, helpers);
      String changes = helpers.createSink(query::steps);
      return tables.executeSql("INSERT INTO " + changes + "\n" + query.text());
    }
  }

  boolean has(Side side) {
    return clauses.stream().anyMatch(clause -> clause.side() == side);
  }
}
