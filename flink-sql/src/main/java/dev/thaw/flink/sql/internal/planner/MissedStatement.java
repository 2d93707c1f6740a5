package dev.thaw.flink.sql.internal.planner;

import static org.apache.flink.table.api.config.TableConfigOptions.TABLE_RTAS_CTAS_ATOMICITY_ENABLED;

import dev.thaw.error.UnsupportedFeatureException;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * After {@code ADD JAR}, a TableEnvironment first loads Thaw in the middle of a statement, which
 * {@link ParsedStatements} has then missed. Flink keeps no text, so this refuses that statement
 * where its call stack or its plan shows that the text may matter.
 */
public final class MissedStatement {
  /** The callers that loaded Thaw. Null once a later statement has been shown. */
  private static volatile @Nullable CallStack loaders;

  private MissedStatement() {}

  static void noteLoading(CallStack callers) {
    boolean isLate =
        callers.frames().stream().anyMatch(frame -> frame.type().startsWith(Planner.PACKAGE));
    loaders = isLate ? callers : null;
  }

  /** Only a whole statement that runs at once proves that the missed one is over. */
  static void noteShown() {
    CallStack callers = loaders == null ? null : CallStack.current();
    if (callers != null
        && callers
            .methodsOf(ParsedStatements.CONVERSION)
            .matches("(convertValidatedSqlNode )+convert ")
        && runsAtOnce(callers)) {
      loaders = null;
    }
  }

  /** Refuses a table that is reached through another name. Its plan keeps no hint of that name. */
  public static void checkScan() {
    if (loaders != null
        && CallStack.current()
            .methodsOf(DroppedHint.CONVERTER)
            .matches("(.*convertIdentifier ){2}.*")) {
      throw refusal("an OPTIONS hint follows a name that WITH defines");
    }
  }

  /** Takes and returns the root of a logical plan. */
  static Object checkWrite(Object root, ReadableConfig session) {
    CallStack callers = loaders;
    if (callers == null || !(RelNodes.sinkOf(root) instanceof DecimalCasts.Sink sink)) {
      return root;
    } else if (!RelNodes.list(root, "hints").isEmpty()) {
      throw refusal("its target has a second OPTIONS hint, which Flink drops");
    } else if (TimeConstants.mayCut(root)) {
      throw refusal("Flink has cut the fraction off a TIME constant");
    } else if (!session.get(TABLE_RTAS_CTAS_ATOMICITY_ENABLED)
        && (callers.frames().toString().matches("(?i).*(Sql\\w+|\\.convertCreate)TableAs.*")
            || (loadedAfterConversion(callers) && sink.addsToRows()))) {
      throw refusal("it is a CREATE TABLE ... AS that would add rows to a table that exists");
    }
    return root;
  }

  /**
   * If the query reads no connector's table, only its sink loads Thaw. By then, Flink has turned a
   * CREATE TABLE ... AS into a CREATE and an INSERT.
   */
  private static boolean loadedAfterConversion(CallStack callers) {
    return callers.methodsOf(ParsedStatements.CONVERSION).isEmpty() && runsAtOnce(callers);
  }

  private static boolean runsAtOnce(CallStack callers) {
    return callers.frames().stream().anyMatch(frame -> frame.name().equals("executeSql"));
  }

  private static UnsupportedFeatureException refusal(String question) {
    loaders = null;
    return new UnsupportedFeatureException(
        "Thaw was loaded after Flink had read this statement, so it cannot tell whether "
            + question
            + ". No row was written. Run it again in this session, create a Thaw catalog before"
            + " it, or put Thaw's jar in Flink's lib/ instead of using ADD JAR.");
  }
}
