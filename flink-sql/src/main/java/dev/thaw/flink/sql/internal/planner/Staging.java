package dev.thaw.flink.sql.internal.planner;

import static org.apache.flink.table.api.config.TableConfigOptions.TABLE_RTAS_CTAS_ATOMICITY_ENABLED;

import dev.thaw.error.UnsupportedFeatureException;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.WritableConfig;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;

/**
 * Makes {@code CREATE TABLE … AS} go through {@link SupportsStaging}. By default Flink runs it as a
 * create and an unrelated insert, so a failure would leave the table, and {@code IF NOT EXISTS}
 * would add the rows to a table that exists. {@code REPLACE TABLE} would drop the table and its
 * history before the query has run.
 */
public final class Staging {
  /** The end of a {@link CallStack#pathToCatalog} that is not a step of a larger statement. */
  private static final String SINGLE_STATEMENT =
      "TableEnvironmentImpl\\.executeInternal (TableEnvironmentImpl\\.executeSql )?";

  private static final String ENVIRONMENT =
      "org.apache.flink.table.api.internal.TableEnvironmentImpl";

  private static final Pattern PLAIN_CREATE =
      Pattern.compile(
          "CreateTableOperation\\.execute "
              + SINGLE_STATEMENT
              + "|(TableEnvironment(Impl)?\\.createTable )*");

  private static final Pattern PLAIN_DROP =
      Pattern.compile(
          "DropTableOperation\\.execute "
              + SINGLE_STATEMENT
              + "|(TableEnvironment(Impl)?\\.dropTable )*");

  private Staging() {}

  /** Turns staging on in a session, unless the user has set the option. */
  public static void request(ReadableConfig session) {
    if (session instanceof WritableConfig writable
        && session.getOptional(TABLE_RTAS_CTAS_ATOMICITY_ENABLED).isEmpty()) {
      writable.set(TABLE_RTAS_CTAS_ATOMICITY_ENABLED, true);
    }
  }

  /**
   * Requires staging for a statement that creates a {@code 'connector'='thaw'} table in any
   * catalog.
   */
  static void requireFor(Object operation, ReadableConfig session) {
    CreateTableOperation create =
        operation instanceof CreateTableASOperation createAs
            ? createAs.getCreateTableOperation()
            : operation instanceof ReplaceTableAsOperation replace
                ? replace.getCreateTableOperation()
                : null;
    if (create != null && "thaw".equals(create.getCatalogTable().getOptions().get("connector"))) {
      request(session);
      if (!session.get(TABLE_RTAS_CTAS_ATOMICITY_ENABLED)) {
        throw turnedOff().inTable(create.getTableIdentifier().asSummaryString());
      }
    }
  }

  /**
   * Whether Flink wants a sink to run or explain a {@code CREATE TABLE … AS}. For a Thaw catalog a
   * wrong "no" is safe: Flink then calls the catalog, which refuses in {@link #checkCreate} or
   * {@link #checkDrop}.
   */
  public static boolean wantsSink() {
    CallStack callers = CallStack.current();
    return callers.has(ENVIRONMENT, "getSupportsStagingDynamicTableSink")
        || (callers.has(Planner.BASE, "convertCreateTableAsToRel")
            && callers.has(Planner.BASE, "getExplainGraphs"));
  }

  /** Allows a create only for a plain {@code CREATE TABLE}, or for a program that asks for it. */
  public static void checkCreate(CallStack callers) {
    check(callers, PLAIN_CREATE, turnedOff(), "CREATE TABLE from CREATE TABLE ... AS");
  }

  private static UnsupportedFeatureException turnedOff() {
    return new UnsupportedFeatureException(
        "With '"
            + TABLE_RTAS_CTAS_ATOMICITY_ENABLED.key()
            + "' off, a failed CREATE TABLE ... AS would leave its table behind, and IF NOT"
            + " EXISTS would add rows to an existing one. SET that option to 'true', or run"
            + " CREATE TABLE and then INSERT.");
  }

  /** {@code unstaged} is thrown if the call is one step of a statement that has a query. */
  private static void check(
      CallStack callers, Pattern plain, RuntimeException unstaged, String question) {
    String path = callers.pathToCatalog();
    if (path.contains("TableEnvironmentImpl.getModifyOperation ")) {
      throw unstaged;
    } else if (!plain.matcher(path).matches()) {
      throw Planner.unknown(question, "it calls the catalog through " + path.strip());
    }
  }

  /** Allows a drop only for {@code DROP TABLE}, or for a program that asks for it by name. */
  public static void checkDrop(CallStack callers) {
    check(callers, PLAIN_DROP, cannotReplace(), "DROP TABLE from REPLACE TABLE");
  }

  public static UnsupportedFeatureException cannotReplace() {
    return new UnsupportedFeatureException(
        "REPLACE TABLE is not supported for a table that exists, since a failure would lose its"
            + " rows. Use INSERT OVERWRITE, write to a new table, or use DROP TABLE first.");
  }
}
