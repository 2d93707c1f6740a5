package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot, as {@code AS OF} or {@code BETWEEN} names it.
 *
 * @param suffix what follows {@code $} in the name of the table at this version
 * @param option the read option that selects it
 * @param rangeOption the option that bounds a range by it, without {@code start-} or {@code end-}
 * @param value an id, a tag or branch, or milliseconds since the epoch
 */
record Version(String suffix, String option, String rangeOption, String value) {
  /**
   * Consumes an {@code AS OF} clause. Returns null if there is none, or if only Flink can evaluate
   * it. Flink's own handling does not work on a table with a suffix, and drops the hints before the
   * clause and often the time itself.
   */
  static @Nullable Version readAsOf(
      Tokens tokens, RewriteContext context, List<String> table, boolean hasSuffix) {
    int start = tokens.position();
    if (tokens.accept("FOR SYSTEM_VERSION", "FOR VERSION")
        || (tokens.at("VERSION AS OF") && tokens.accept("VERSION"))) {
      tokens.expect("AS OF");
      if (tokens.at("TIMESTAMP")) {
        throw new InvalidInputException(
            "A version is a snapshot id, a tag or a branch. For a time, write FOR SYSTEM_TIME AS"
                + " OF.");
      }
      return read(tokens, context, table);
    } else if (tokens.accept("FOR SYSTEM_TIME AS OF")) {
      int at = tokens.position();
      boolean isLiteral =
          tokens.at("TIMESTAMP") && tokens.isString(at + 1) && !tokens.has(at + 2, "+", "-");
      boolean mayBeThawTable =
          context.isTemporary(table) || (context.isInThawCatalog(table) && context.exists(table));
      if (mayBeThawTable && !isLiteral && tokens.at("TIMESTAMP", "CURRENT_TIMESTAMP")) {
        // Flink's own errors for these are misleading.
        throw new InvalidInputException(
            "The time of AS OF cannot be computed. Write it out, as in AS OF '2024-01-15"
                + " 11:30:00'.");
      }
      boolean isStock = isLiteral && TimestampLiterals.isStock(tokens.text(at + 1));
      boolean isPlainTime = isLiteral || tokens.isString(at) || tokens.isNumber(at);
      if (!isPlainTime || (isStock && !hasSuffix && !mayBeThawTable)) {
        tokens.seek(start);
        return null;
      }
      return readTime(tokens, context);
    }
    return tokens.accept("FOR TIMESTAMP AS OF", "TIMESTAMP AS OF")
        ? readTime(tokens, context)
        : null;
  }

  /** Consumes a snapshot id, a tag or branch, or {@code TIMESTAMP '…'}. */
  static Version read(Tokens tokens, RewriteContext context, List<String> table) {
    String what = "a snapshot id, or a tag or branch in quotes";
    if (tokens.at("TIMESTAMP")) {
      return readTime(tokens, context);
    } else if (tokens.isString(tokens.position())) {
      String text = tokens.string(what);
      return text.matches("-?\\d+") && !context.hasRef(table, text) ? ofId(text) : ofRef(text);
    }
    return tokens.text(tokens.position()).startsWith("`")
        ? ofRef(tokens.name(what))
        : ofId(Long.toString(tokens.number(what)));
  }

  private static Version ofId(String id) {
    return new Version("snapshot_id_" + id, "snapshot-id", "snapshot-id", id);
  }

  private static Version ofRef(String name) {
    return new Version("ref_" + name, "tag", "tag", name);
  }

  private static Version readTime(Tokens tokens, RewriteContext context) {
    tokens.accept("TIMESTAMP");
    String text = tokens.string("a time such as '2024-01-15 11:30:00'");
    String millis = Long.toString(TimestampLiterals.parse(text, context.zone()).toEpochMilli());
    return new Version("at_timestamp_" + millis, "as-of-timestamp", "snapshot-timestamp", millis);
  }

  /** Refuses a version clause in a place where {@link #readAsOf} does not look for one. */
  static void refuseMisplaced(Tokens tokens) {
    if (tokens.at("FOR SYSTEM_VERSION AS OF", "FOR VERSION AS OF", "FOR STREAM BETWEEN")
        || (tokens.at("FOR SYSTEM_TIME AS OF") && tokens.isString(tokens.position() + 4))) {
      throw new InvalidInputException(
          tokens.text(tokens.position(), tokens.position() + 2)
              + " must come once, right after the name of a table that is read and before any"
              + " alias.");
    }
  }
}
