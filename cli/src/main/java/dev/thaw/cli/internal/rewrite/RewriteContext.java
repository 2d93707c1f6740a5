package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.internal.procedure.CheckedProcedure.Argument;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the rewriter needs from the session. A table is a list of catalog, database and name. */
public interface RewriteContext {

  String currentCatalog();

  String currentDatabase();

  ZoneId zone();

  Instant now();

  boolean isCatalog(String name);

  /** Whether the name belongs to a Thaw catalog, whether or not the table exists. */
  boolean isInThawCatalog(List<String> table);

  boolean isTemporary(List<String> table);

  boolean exists(List<String> table);

  boolean hasRef(List<String> table, String ref);

  /** The SQL types of the columns that an INSERT fills, by name and in order; none if unknown. */
  Map<String, String> writtenColumns(List<String> table);

  /** A catalog's procedures by name. Empty unless it is a Thaw catalog. */
  Map<String, List<Argument>> procedures(String catalog);

  /** Fills in the current catalog and database. */
  default List<String> qualified(List<String> name) {
    return Stream.concat(
            Stream.of(currentCatalog(), currentDatabase()).limit(Math.max(0, 3 - name.size())),
            name.stream())
        .toList();
  }
}
