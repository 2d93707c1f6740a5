package dev.thaw.cli.internal.rewrite;

import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.Locale;
import java.util.Map;

/**
 * Reads the clauses of {@code ALTER TABLE} that create, replace and drop tags and branches.
 *
 * @param arguments receives the SQL value of each argument of the clause's procedure
 */
record RefClause(Tokens tokens, Map<String, Object> arguments) {
  static boolean startsAt(Tokens tokens) {
    int verb = tokens.position();
    // DROP TAG with no name after it drops a column named tag.
    return tokens.at("CREATE", "REPLACE TAG", "REPLACE BRANCH")
        || (tokens.at("DROP TAG", "DROP BRANCH")
            && verb + 2 < tokens.size()
            && !tokens.has(verb + 2, "."));
  }

  /** Returns the name of the procedure that does the same. */
  String read() {
    String verb = tokens.name("CREATE").toLowerCase(Locale.ROOT);
    boolean orReplace = verb.equals("create") && tokens.accept("OR REPLACE");
    String kind = tokens.upper(tokens.position()).toLowerCase(Locale.ROOT);
    if (!tokens.accept("TAG", "BRANCH")) {
      throw tokens.expected("TAG or BRANCH");
    }
    if (orReplace) {
      arguments.put("or_replace", true);
    } else if (verb.equals("create") && tokens.accept("IF NOT EXISTS")) {
      arguments.put("if_not_exists", true);
    } else if (verb.equals("drop") && tokens.accept("IF EXISTS")) {
      arguments.put("if_exists", true);
    }
    String what = "the " + kind + "'s name";
    String name = tokens.isString(tokens.position()) ? tokens.string(what) : tokens.name(what);
    arguments.put(kind, Tokens.quotedString(name));
    if (!verb.equals("drop")) {
      readSettings(kind.equals("branch"));
    }
    if (!tokens.atEnd()) {
      throw tokens.expected(
          tokens.at("-", ".")
              ? "back-quotes around a name with characters other than letters, digits and _"
              : verb.equals("drop")
                  ? "the end of the statement"
                  : "AS OF VERSION id, then RETAIN n DAYS, or the end of the statement");
    }
    return verb + "_" + kind;
  }

  private void readSettings(boolean isBranch) {
    if (tokens.accept("AS OF")) {
      tokens.expect("VERSION");
      boolean isQuoted = tokens.text(tokens.position()).matches("'-?\\d+'");
      arguments.put(
          "snapshot_id",
          isQuoted ? tokens.string("a snapshot id") : tokens.number("a snapshot id"));
    }
    if (tokens.accept("RETAIN")) {
      arguments.put("max_ref_age", duration());
    }
    if (isBranch && tokens.accept("WITH SNAPSHOT RETENTION")) {
      boolean hasCount = tokens.has(tokens.position() + 1, "SNAPSHOTS");
      if (hasCount) {
        arguments.put("min_snapshots_to_keep", tokens.number("a number of snapshots"));
        tokens.expect("SNAPSHOTS");
      }
      if (!hasCount || !tokens.atEnd()) {
        arguments.put("max_snapshot_age", duration());
      }
    }
  }

  private String duration() {
    long count = tokens.number("a length of time such as 7 DAYS");
    String unit = tokens.text(tokens.position()).toLowerCase(Locale.ROOT);
    if (!tokens.accept("DAYS", "DAY", "HOURS", "HOUR", "MINUTES", "MINUTE")) {
      throw tokens.expected("DAYS, HOURS or MINUTES");
    }
    return "'" + count + " " + unit + "'";
  }
}
