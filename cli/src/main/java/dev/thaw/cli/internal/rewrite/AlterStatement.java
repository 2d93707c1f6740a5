package dev.thaw.cli.internal.rewrite;

import dev.thaw.cli.internal.rewrite.Rewritten.Kind;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Rewrites {@code ALTER TABLE}. On a Thaw table, changes to stored columns and partitioning become
 * calls of {@code sys.alter_table}, which can change nested fields and keeps whatever a clause does
 * not mention.
 */
record AlterStatement(Tokens tokens, Patch patch, RewriteContext context) {
  private static final Set<String> COLUMN_VERBS = Set.of("ADD", "DROP", "RENAME", "MODIFY");

  Rewritten rewrite() {
    tokens.expect("ALTER TABLE");
    boolean ifExists = tokens.accept("IF EXISTS");
    if (!tokens.isName(tokens.position())) {
      return new Rewritten(patch.toString(), Kind.PLAIN);
    }
    List<String> table = context.qualified(tokens.path("a table's name"));
    int verb = tokens.position();
    boolean saysColumn =
        COLUMN_VERBS.contains(tokens.upper(verb)) && tokens.has(verb + 1, "COLUMN", "COLUMNS");
    boolean isRef = RefClause.startsAt(tokens);
    boolean needsThaw = isRef || tokens.at("ALTER") || isPartitionField(verb);
    boolean suitsProcedure =
        (saysColumn || isNested(verb)) && !tokens.at("MODIFY") && !declaresVirtualColumn(verb);

    if (table.size() == 3 && (needsThaw || suitsProcedure) && context.isInThawCatalog(table)) {
      return ifExists && !context.exists(table)
          ? new Rewritten("", Kind.NOTHING)
          : new Rewritten(asCall(table, isRef), Kind.SILENT_CALL);
    } else if (needsThaw) {
      throw new InvalidInputException(
          "%s is not a table of a Thaw catalog, which %s needs."
              .formatted(String.join(".", table), tokens.text(verb, verb + 2)));
    } else if (saysColumn) {
      patch.replace(verb + 1, verb + 2, "");
    } else if (tokens.at("SET TBLPROPERTIES", "UNSET TBLPROPERTIES")) {
      int end = verb + (tokens.has(verb + 2, "IF EXISTS") ? 4 : 2);
      patch.replace(verb, end, tokens.at("SET") ? "SET" : "RESET");
    }
    return new Rewritten(patch.toString(), Kind.PLAIN);
  }

  private String asCall(List<String> table, boolean isRef) {
    String name = Tokens.quotedName(table.get(1)) + "." + Tokens.quotedName(table.get(2));
    Map<String, Object> arguments = new LinkedHashMap<>();
    arguments.put("table", Tokens.quotedString(name));
    if (!isRef) {
      arguments.put("changes", Tokens.quotedString(tokens.text(tokens.position(), tokens.size())));
    }
    String procedure = isRef ? new RefClause(tokens, arguments).read() : "alter_table";
    StringJoiner named = new StringJoiner(", ", "(", ")");
    arguments.forEach((key, value) -> named.add(Tokens.quotedName(key) + " => " + value));
    return "CALL " + CallStatement.procedure(table.get(0), procedure) + named;
  }

  /** In Flink's own ADD PARTITION and DROP PARTITION, a parenthesis follows instead. */
  private boolean isPartitionField(int verb) {
    return tokens.has(verb + 1, "PARTITION") && tokens.isName(verb + 2);
  }

  private boolean isNested(int verb) {
    return COLUMN_VERBS.contains(tokens.upper(verb))
        && tokens.isName(verb + 1)
        && tokens.has(verb + 2, ".");
  }

  /** Computed and metadata columns need Flink's planner, so the procedure cannot add them. */
  private boolean declaresVirtualColumn(int verb) {
    return tokens.at("ADD")
        && IntStream.range(verb + 3, tokens.size())
            .anyMatch(i -> tokens.has(i, "AS", "METADATA FROM", "METADATA VIRTUAL"));
  }
}
