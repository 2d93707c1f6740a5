package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.procedure.CheckedProcedure.Argument;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.time.Instant;
import java.time.LocalDate;

/** Rewrites the value of one argument of a {@code CALL} to what Flink can pass to a procedure. */
record CallArgument(Tokens tokens, Patch patch, RewriteContext context) {
  void rewrite(Argument parameter, String catalog) {
    int start = tokens.position();
    while (!tokens.at(",", ")")) {
      tokens.skip();
    }
    int end = tokens.position();
    tokens.seek(start);
    if (start == end) {
      throw tokens.expected("a value for '" + parameter.name() + "'");
    }
    boolean isString = end == start + 1 && tokens.isString(start);
    if (parameter.type().startsWith("TIMESTAMP")) {
      rewriteTime(start, end);
    } else if (parameter.name().equals("table")
        && isString
        && catalog.equals(context.currentCatalog())) {
      qualify(start);
    } else if (parameter.type().equals("BIGINT")
        && isString
        && tokens.text(start).matches("'-?\\d+'")) {
      patch.replace(start, end, tokens.string("a number"));
    } else if (parameter.type().equals("STRING")
        && tokens.accept("MAP (", "MAP [", "ARRAY (", "ARRAY [")) {
      patch.replace(start, end, Tokens.quotedString(flattened(tokens.has(start, "MAP"), end)));
    }
    tokens.seek(end);
  }

  private void rewriteTime(int start, int end) {
    for (int i = start; i < end; i++) {
      boolean isLiteral =
          tokens.has(i, "TIMESTAMP")
              && tokens.isString(i + 1)
              && !TimestampLiterals.isStock(tokens.text(i + 1));
      if (isLiteral || (tokens.isString(i) && end == start + 1)) {
        tokens.seek(isLiteral ? i + 1 : i);
        Instant time = TimestampLiterals.parse(tokens.string("a time"), context.zone());
        patch.replace(i, tokens.position(), TimestampLiterals.toLocalLiteral(time, context.zone()));
      } else if (tokens.has(i, "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "NOW ( )")) {
        // In a CALL, Flink cannot evaluate these in batch mode, and uses UTC in streaming mode.
        int callEnd = tokens.has(i + 1, "(") ? i + (tokens.isNumber(i + 2) ? 4 : 3) : i + 1;
        patch.replace(i, callEnd, TimestampLiterals.toLocalLiteral(context.now(), context.zone()));
      } else if (tokens.has(i, "CURRENT_DATE")) {
        patch.replace(
            i, i + 1, "DATE '" + LocalDate.ofInstant(context.now(), context.zone()) + "'");
      }
    }
  }

  /** Prefixes a table's name with the current database, which a procedure does not know. */
  private void qualify(int at) {
    if (tokens.string("a table's name").strip().matches("`([^`]|``)+`|[^`.]+")) {
      String database = Tokens.quotedString(Tokens.quotedName(context.currentDatabase()) + ".");
      patch.replace(at, at + 1, database + " || " + tokens.text(at));
    }
  }

  /** Flink cannot pass collections, so procedures take {@code 'a=1, b=2'} and {@code '1, 2'}. */
  private String flattened(boolean isMap, int end) {
    StringBuilder text = new StringBuilder();
    int count = 0;
    while (tokens.position() < end - 1) {
      if (count > 0) {
        tokens.expect(",");
        text.append(isMap && count % 2 == 1 ? "=" : ",");
      }
      String item =
          tokens.isString(tokens.position())
              ? tokens.string("a text")
              : Long.toString(tokens.number("a text in quotes or a whole number"));
      if (item.contains(",") || item.contains("=")) {
        throw new InvalidInputException(
            "'%s' holds a comma or an equals sign, which a MAP or ARRAY cannot pass to a procedure."
                .formatted(item));
      }
      text.append(item);
      count++;
    }
    if (isMap && count % 2 == 1) {
      throw tokens.expected("a value for the last key");
    }
    return text.toString();
  }
}
