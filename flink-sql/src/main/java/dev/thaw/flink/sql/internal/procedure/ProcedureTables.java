package dev.thaw.flink.sql.internal.procedure;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.planner.Planner;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.table.Table;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.table.catalog.CatalogManager;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the table names in the arguments of one CALL. It refuses all access until the call's
 * argument names have been checked.
 */
public final class ProcedureTables {
  private static final Pattern PART = Pattern.compile("`(?:[^`]|``)+`|[^`.]+");
  private static final Pattern NAME = Pattern.compile("(%1$s)(\\.(%1$s)){0,2}".formatted(PART));

  private final Catalog catalog;
  private final String catalogName;
  private final String defaultDatabase;
  private volatile @Nullable CatalogManager session;

  public ProcedureTables(Catalog catalog, String catalogName, String defaultDatabase) {
    this.catalog = catalog;
    this.catalogName = catalogName;
    this.defaultDatabase = defaultDatabase;
  }

  void bindSession(CatalogManager caller) {
    session = caller;
  }

  /** The session that the call was written in. */
  CatalogManager session() {
    CatalogManager caller = session;
    if (caller == null) {
      throw Planner.unknown(
          "whether this CALL has a misspelt argument name",
          "it does not show the statement as it was written");
    }
    return caller;
  }

  Catalog catalog() {
    session();
    return catalog;
  }

  String catalogName() {
    return catalogName;
  }

  public Table load(@Nullable String text) {
    return catalog().loadTable(name(text));
  }

  TableLoader loader(@Nullable String text) {
    return catalog().loader(name(text));
  }

  /** Reads {@code t}, {@code db.t} or {@code catalog.db.t}. Any part may be in back-quotes. */
  public TableName name(@Nullable String text) {
    List<String> parts = partsOf(Arguments.required("table", text));
    if (parts.size() == 3 && !parts.get(0).equals(catalogName)) {
      throw new InvalidInputException(
          String.format(
              "Table '%s' is not in the catalog %s, whose procedure this is. Call the one in"
                  + " %s.%s.",
              text, catalogName, parts.get(0), Procedures.DATABASE));
    }
    return parts.size() == 1
        ? withoutDatabase(parts.get(0))
        : new TableName(parts.get(parts.size() - 2), parts.get(parts.size() - 1));
  }

  /**
   * Resolves in the catalog's default database, and refuses if the session's current database has a
   * table of that name.
   */
  private TableName withoutDatabase(String table) {
    TableName inDefault = new TableName(defaultDatabase, table);
    String current = session().getCurrentDatabase();
    if (catalogName.equals(session().getCurrentCatalog())
        && current != null
        && !current.equals(defaultDatabase)
        && catalog.tableExists(new TableName(current, table))) {
      throw new InvalidInputException(
          String.format(
              "A procedure would read '%s' as %s, but the current database has a table of that"
                  + " name. Write '%s.%s' or '%s'.",
              table, inDefault, current, table, inDefault));
    }
    return inDefault;
  }

  private static List<String> partsOf(String text) {
    if (!NAME.matcher(text.strip()).matches()) {
      throw new InvalidInputException(
          "'"
              + text
              + "' is not a table's name. Write 'db.name', with back-quotes around a part that has"
              + " a dot.");
    }
    return PART.matcher(text.strip())
        .results()
        .map(MatchResult::group)
        .map(part -> part.startsWith("`") ? Tokens.unquote(part) : part)
        .toList();
  }
}
