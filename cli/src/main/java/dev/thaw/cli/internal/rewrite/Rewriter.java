package dev.thaw.cli.internal.rewrite;

import dev.thaw.cli.internal.rewrite.Rewritten.Kind;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Set;

/**
 * Rewrites the syntax that Iceberg's users know into plain Flink SQL. A statement that uses none of
 * it is returned unchanged.
 */
public final class Rewriter {
  /** The names that may follow a table's name, as in {@code orders.snapshots}. */
  public static final List<String> METADATA_TABLES =
      List.of(
          "snapshots",
          "history",
          "refs",
          "metadata",
          "files",
          "manifests",
          "partitions",
          "changes");

  static final Set<String> CLOCKS =
      Set.of("CURRENT_TIMESTAMP", "CURRENT_DATE", "CURRENT_TIME", "LOCALTIMESTAMP", "LOCALTIME");

  private Rewriter() {}

  public static Rewritten rewrite(String statement, RewriteContext context) {
    String sql = withBareClocks(new Tokens(statement));
    sql = new TableReferences(new Tokens(sql), context).rewrite();
    sql = InsertNulls.rewrite(sql, context);
    Tokens tokens = new Tokens(sql);
    Hints.refuseIgnored(tokens);
    Patch patch = new Patch(tokens);
    if (tokens.at("ALTER TABLE")) {
      return new AlterStatement(tokens, patch, context).rewrite();
    }
    return switch (tokens.upper(0)) {
      case "CALL" -> new Rewritten(new CallStatement(tokens, patch, context).rewrite(), Kind.PLAIN);
      case "CREATE", "REPLACE", "EXPLAIN" ->
          new Rewritten(new CreateStatement(tokens, patch).rewrite(), Kind.PLAIN);
      case "MERGE" -> new Rewritten(sql, Kind.MERGE);
      case "UPDATE", "DELETE", "TRUNCATE" -> new Rewritten(sql, Kind.BATCH);
      default -> new Rewritten(sql, tokens.at("INSERT OVERWRITE") ? Kind.BATCH : Kind.PLAIN);
    };
  }

  /** Flink accepts {@code current_timestamp} only without parentheses. */
  private static String withBareClocks(Tokens tokens) {
    Patch patch = new Patch(tokens);
    for (int i = 0; i < tokens.size(); i++) {
      if (CLOCKS.contains(tokens.upper(i)) && tokens.has(i + 1, "( )") && !tokens.has(i - 1, ".")) {
        patch.replace(i + 1, i + 3, " ");
      }
    }
    return patch.toString();
  }
}
