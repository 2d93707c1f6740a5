package dev.thaw.cli.internal.script;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.catalog.CatalogManager;
import org.jspecify.annotations.Nullable;

/**
 * What a statement changes, which decides what a later run does with it. It is told from the words
 * alone, because Flink may no longer accept a statement that has run.
 *
 * @param object what the statement defines or changes, if it names that
 */
record Effect(Kind kind, @Nullable CatalogObject object) {
  enum Kind {
    /** Changes nothing. */
    QUERY,
    /** SET and the like. It lasts for the session, as the next two do. */
    SETTING,
    /** Decides what names mean: USE, or a catalog's definition. */
    NAMESPACE,
    TEMPORARY_OBJECT,
    /** Has taken effect once its object's definition differs. */
    DEFINITION,
    /**
     * Drops a database or another catalog's table. Neither has a UUID that would tell it from a
     * later one of the same name.
     */
    DROP,
    /** CREATE TABLE … AS: a definition, and then a job. */
    NEW_TABLE,
    /**
     * Runs a job that records its commits, or does no harm if it runs twice. One with an object may
     * instead remove rows without a job, and is then {@link #UNRECORDED}.
     */
    WRITE,
    /**
     * A CALL or a move of a branch or tag, which leaves no record. It has not taken effect while
     * its table is unchanged.
     */
    UNRECORDED
  }

  private static final Set<String> REPEATABLE_PROCEDURES =
      Set.of(
          "convert_equality_deletes",
          "erase",
          "expire_snapshots",
          "remove_orphan_files",
          "rewrite_data_files",
          "rewrite_manifests");

  private static final Set<String> DEFINING_PROCEDURES =
      Set.of(
          "alter_table",
          "create_branch",
          "create_tag",
          "drop_branch",
          "drop_tag",
          "register_table",
          "rename_table",
          "unregister_table");

  static Effect of(String sql, CatalogManager catalogs) {
    Tokens tokens = new Tokens(sql);
    if (tokens.accept("CREATE OR REPLACE", "CREATE", "REPLACE", "ALTER", "DROP")) {
      return ofDefinition(tokens, catalogs);
    } else if (tokens.accept("CALL")) {
      return ofCall(tokens, catalogs);
    } else if (tokens.accept("TRUNCATE TABLE", "DELETE FROM") && tokens.isName(tokens.position())) {
      return new Effect(Kind.WRITE, CatalogObject.written(tokens.path("a name"), catalogs));
    }
    Kind kind =
        switch (tokens.upper(0)) {
          case "SELECT", "WITH", "VALUES", "TABLE", "(", "SHOW", "DESC", "DESCRIBE", "EXPLAIN" ->
              Kind.QUERY;
          case "SET" -> tokens.size() == 1 ? Kind.QUERY : Kind.SETTING;
          case "RESET", "LOAD", "UNLOAD", "ADD" -> Kind.SETTING;
          case "USE" -> tokens.has(1, "MODULES") ? Kind.SETTING : Kind.NAMESPACE;
          default -> Kind.WRITE;
        };
    return new Effect(kind, null);
  }

  private static Effect ofDefinition(Tokens tokens, CatalogManager catalogs) {
    boolean temporary = tokens.accept("TEMPORARY SYSTEM", "TEMPORARY");
    tokens.accept("MATERIALIZED");
    String type = tokens.upper(tokens.position());
    tokens.seek(tokens.position() + 1);
    tokens.accept("IF NOT EXISTS", "IF EXISTS");
    if (type.equals("CATALOG")) {
      return new Effect(Kind.NAMESPACE, null);
    } else if (!tokens.isName(tokens.position())) {
      // Flink will say what is wrong with it.
      return new Effect(Kind.WRITE, null);
    }
    CatalogObject object = CatalogObject.named(type, tokens.path("a name"), catalogs);
    if (type.equals("TABLE") && !tokens.has(0, "ALTER") && hasQuery(tokens)) {
      return new Effect(Kind.NEW_TABLE, object);
    } else if (tokens.has(0, "ALTER TABLE")
        && tokens.at("REPLACE TAG", "REPLACE BRANCH", "CREATE OR REPLACE")) {
      return new Effect(Kind.UNRECORDED, object);
    } else if (temporary || object.isInMemory()) {
      return new Effect(Kind.TEMPORARY_OBJECT, object);
    }
    boolean lacksUuid =
        type.equals("DATABASE") || (type.equals("TABLE") && object.isInOtherCatalog());
    return new Effect(tokens.has(0, "DROP") && lacksUuid ? Kind.DROP : Kind.DEFINITION, object);
  }

  private static boolean hasQuery(Tokens tokens) {
    while (!tokens.atEnd() && !tokens.at("AS")) {
      tokens.skip();
    }
    return !tokens.atEnd();
  }

  private static Effect ofCall(Tokens tokens, CatalogManager catalogs) {
    List<String> procedure = tokens.path("a procedure's name");
    String name = procedure.get(procedure.size() - 1).toLowerCase(Locale.ROOT);
    if (REPEATABLE_PROCEDURES.contains(name)) {
      return new Effect(Kind.WRITE, null);
    }
    int argument = tokens.position() + 1;
    for (int i = argument; i < tokens.size(); i++) {
      argument = tokens.has(i, "`table` = >", "table = >") ? i + 3 : argument;
    }
    boolean isLiteral = tokens.isString(argument) && tokens.has(argument + 1, ",", ")");
    String text = isLiteral ? Tokens.unquote(tokens.text(argument)).strip() : "";
    if (!text.matches("(`[^`]+`|[\\w$]+)(\\.(`[^`]+`|[\\w$]+)){0,2}")
        || !new Tokens(text).isName(0)) {
      return new Effect(Kind.UNRECORDED, null);
    }
    List<String> table = new Tokens(text).path("a table's name");
    if (procedure.size() == 3 && table.size() == 2) {
      table = List.of(procedure.get(0), table.get(0), table.get(1));
    } else if (procedure.size() == 3
        && table.size() == 1
        && !procedure.get(0).equals(catalogs.getCurrentCatalog())) {
      return new Effect(Kind.UNRECORDED, null);
    }
    return new Effect(
        DEFINING_PROCEDURES.contains(name) && !mayReplaceRef(name, tokens)
            ? Kind.DEFINITION
            : Kind.UNRECORDED,
        CatalogObject.named("TABLE", table, catalogs));
  }

  /** Whether {@code or_replace} may be given, by name or by position. */
  private static boolean mayReplaceRef(String procedure, Tokens tokens) {
    return procedure.startsWith("create_")
        && IntStream.range(1, tokens.size())
            .anyMatch(i -> tokens.has(i, "OR_REPLACE", "`or_replace`", ", TRUE )"));
  }

  /** Whether it is a DELETE or TRUNCATE. The table's size decides whether a DELETE runs a job. */
  boolean isRemoval() {
    return kind == Kind.WRITE && object != null;
  }

  /** The stored table that it names. Null for a temporary table or a branch. */
  @Nullable TableMetadata table() {
    return object == null || object.name().contains("$") ? null : object.table();
  }

  /**
   * The state that this statement would change, to be compared before and after it. Null if that
   * cannot be observed.
   */
  @Nullable String witness() {
    if (object == null) {
      return null;
    }
    return switch (kind) {
      case WRITE -> table() == null ? null : object.branchesAndTags();
      case UNRECORDED -> object.branchesAndTags();
      case DROP -> object.tablesHeld();
      default -> object.definition();
    };
  }
}
