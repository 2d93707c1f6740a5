package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.util.stream.IntStream;

/** Moves a {@code PARTITIONED BY} with transforms into the option {@code partitioning}. */
record CreateStatement(Tokens tokens, Patch patch) {
  String rewrite() {
    tokens.accept("EXPLAIN");
    if (!tokens.accept(
        "CREATE TABLE", "CREATE TEMPORARY TABLE", "CREATE OR REPLACE TABLE", "REPLACE TABLE")) {
      return patch.toString();
    }
    String partitioning = null;
    int options = -1;
    while (!tokens.atEnd() && !tokens.at("AS", "LIKE")) {
      int start = tokens.position();
      if (tokens.accept("USING ICEBERG")) {
        patch.replace(start, tokens.position(), "");
      } else if (tokens.at("PARTITIONED BY (")) {
        tokens.seek(start + 2);
        tokens.skip();
        if (IntStream.range(start + 3, tokens.position()).anyMatch(i -> tokens.has(i, "(", "."))) {
          partitioning = tokens.text(start + 3, tokens.position() - 1);
          patch.replace(start, tokens.position(), "");
        }
      } else if (tokens.at("WITH (") || (tokens.at("TBLPROPERTIES (") && isQuotedKey(start + 2))) {
        if (tokens.at("TBLPROPERTIES")) {
          patch.replace(start, start + 1, "WITH");
        }
        options = start + 1;
        tokens.seek(options);
        tokens.skip();
      } else {
        tokens.skip();
      }
    }
    if (partitioning != null) {
      addOption(options, "'partitioning'=" + Tokens.quotedString(partitioning));
    }
    return patch.toString();
  }

  private boolean isQuotedKey(int index) {
    return tokens.isString(index) || tokens.has(index, ")");
  }

  /** {@code open} is the index of the parenthesis after WITH, or -1 if there is none. */
  private void addOption(int open, String option) {
    if (open < 0) {
      patch.append(tokens.position() - 1, " WITH (" + option + ") ");
    } else if (IntStream.range(open, tokens.position())
        .anyMatch(i -> tokens.has(i, "'partitioning' ="))) {
      throw new InvalidInputException(
          "The table has both PARTITIONED BY and the option 'partitioning'. Leave one out.");
    } else {
      patch.append(open, option + (tokens.has(open + 1, ")") ? "" : ", "));
    }
  }
}
