package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot, as {@code AS OF} or {@code BETWEEN} names it.
 *
 * @param value an id, a tag or branch, or milliseconds since the epoch
 */
record Version(Kind kind, String value) {
  enum Kind {
    ID,
    REF,
    TIME
  }

  private static final String[] BY_VERSION = {"FOR SYSTEM_VERSION", "FOR VERSION"};

  /**
   * Takes an {@code AS OF} clause, unless there is none or only Flink can work it out. Flink's own
   * does not reach a table with a suffix, and loses the hints before it and often the time itself.
   */
  static @Nullable Version readAsOf(
      Tokens tokens, RewriteContext scope, List<String> table, boolean hasSuffix) {
    int start = tokens.position();
    if (tokens.accept(BY_VERSION) || (tokens.at("VERSION AS OF") && tokens.accept("VERSION"))) {
      tokens.expect("AS OF");
      if (tokens.at("TIMESTAMP")) {
        throw new InvalidInputException(
            "A version is a snapshot id, a tag or a branch. For a time, write FOR SYSTEM_TIME AS"
                + " OF.");
      }
      return read(tokens, scope, table);
    } else if (tokens.accept("FOR SYSTEM_TIME AS OF")) {
      int at = tokens.position();
      boolean isLiteral =
          tokens.at("TIMESTAMP")
              && tokens.isString(at + 1)
              && !tokens.has(at + 2, "+")
              && !tokens.has(at + 2, "-");
      boolean mayBeThaws =
          scope.isTemporary(table) || (scope.isThaws(table) && scope.exists(table));
      if (mayBeThaws && !isLiteral && (tokens.at("TIMESTAMP") || tokens.at("CURRENT_TIMESTAMP"))) {
        // Flink fails on these with messages that point elsewhere.
        throw new InvalidInputException(
            "The time of AS OF cannot be computed. Write it out, as in AS OF '2024-01-15"
                + " 11:30:00'.");
      }
      if (!tokens.isString(at)
          && !tokens.isNumber(at)
          && !(isLiteral && (hasSuffix || mayBeThaws || !TimeText.isStock(tokens.text(at + 1))))) {
        tokens.seek(start);
        return null;
      }
      return readTime(tokens, scope);
    }
    return tokens.accept("FOR TIMESTAMP AS OF", "TIMESTAMP AS OF") ? readTime(tokens, scope) : null;
  }

  /** Takes an id, a ref's name with or without quotes, or {@code TIMESTAMP '…'}. */
  static Version read(Tokens tokens, RewriteContext scope, List<String> table) {
    String what = "a snapshot id, or a tag or branch in quotes";
    if (tokens.at("TIMESTAMP")) {
      return readTime(tokens, scope);
    } else if (tokens.isString(tokens.position())) {
      String text = tokens.string(what);
      return new Version(
          text.matches("-?\\d+") && !scope.hasRef(table, text) ? Kind.ID : Kind.REF, text);
    }
    return tokens.text(tokens.position()).startsWith("`")
        ? new Version(Kind.REF, tokens.name(what))
        : new Version(Kind.ID, Long.toString(tokens.number(what)));
  }

  private static Version readTime(Tokens tokens, RewriteContext scope) {
    tokens.accept("TIMESTAMP");
    Instant time =
        TimeText.parse(tokens.string("a time such as '2024-01-15 11:30:00'"), scope.zone());
    return new Version(Kind.TIME, Long.toString(time.toEpochMilli()));
  }

  /** For a clause that is not where {@link #readAsOf} would have taken it. */
  static void refuseMisplaced(Tokens tokens) {
    if (Stream.of("FOR SYSTEM_VERSION AS OF", "FOR VERSION AS OF", "FOR STREAM BETWEEN")
            .anyMatch(tokens::at)
        || (tokens.at("FOR SYSTEM_TIME AS OF") && tokens.isString(tokens.position() + 4))) {
      throw new InvalidInputException(
          tokens.text(tokens.position(), tokens.position() + 2)
              + " belongs once to a table that is read, right after its name and before any"
              + " alias.");
    }
  }

  /** What follows the {@code $} in the name of the table as it was then. */
  String suffix() {
    return switch (kind) {
      case ID -> "snapshot_id_" + value;
      case REF -> "ref_" + value;
      case TIME -> "at_timestamp_" + value;
    };
  }

  String option() {
    return switch (kind) {
      case ID -> "snapshot-id";
      case REF -> "tag";
      case TIME -> "as-of-timestamp";
    };
  }

  /** The option for the {@code start} or {@code end} of a range. */
  String boundOption(String side) {
    return side + "-" + (kind == Kind.TIME ? "snapshot-timestamp" : option());
  }
}
