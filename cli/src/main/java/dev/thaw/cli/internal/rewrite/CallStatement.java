package dev.thaw.cli.internal.rewrite;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.flink.sql.internal.procedure.CheckedProcedure.Argument;
import dev.thaw.flink.sql.internal.procedure.Procedures;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Rewrites a {@code CALL}: resolves the procedure in {@code sys}, and names every argument. */
record CallStatement(Tokens tokens, Patch patch, RewriteContext context) {
  String rewrite() {
    tokens.expect("CALL");
    List<String> path = tokens.path("a procedure's name");
    String catalog = path.size() == 3 ? path.get(0) : context.currentCatalog();
    Map<String, List<Argument>> procedures = context.procedures(catalog);
    if (procedures.isEmpty()
        || path.size() > 3
        || (path.size() > 1 && !Procedures.liveIn(path.get(path.size() - 2)))) {
      return patch.toString();
    }
    String name = path.get(path.size() - 1).toLowerCase(Locale.ROOT);
    List<Argument> parameters = procedures.get(name);
    if (parameters == null) {
      Optional<String> longer =
          procedures.keySet().stream().filter(known -> known.startsWith(name)).findFirst();
      throw new InvalidInputException(
          "There is no procedure '%s'. The nearest is %s. SHOW PROCEDURES IN sys lists them all."
              .formatted(name, longer.orElse(Spelling.nearest(name, procedures.keySet()))));
    }
    int afterName = tokens.position();
    patch.replace(1, afterName, " " + procedure(catalog, name));
    tokens.expect("(");
    if (!parameters.isEmpty() && !tokens.at(")")) {
      Set<Argument> given = new HashSet<>();
      do {
        int start = tokens.position();
        Argument parameter = parameter(name, parameters, given);
        if (name.equals("rollback_to_snapshot") && namesRef(parameter)) {
          // That procedure has the same effect, and accepts a tag or branch.
          patch.replace(1, afterName, " " + procedure(catalog, "set_current_snapshot"));
          parameter = new Argument("ref", "STRING", true);
        } else if (namesRef(parameter)) {
          throw new InvalidInputException(
              "The argument 'snapshot_id' of %s takes a number, so look up the id of %s with"
                      .formatted(name, tokens.text(tokens.position()))
                  + " SELECT name, snapshot_id FROM db.table.refs.");
        }
        if (tokens.position() > start) {
          patch.replace(start, start + 1, Tokens.quotedName(parameter.name()));
        } else {
          patch.append(start - 1, Tokens.quotedName(parameter.name()) + " => ");
        }
        rewriteValue(parameter, catalog);
      } while (tokens.accept(","));
    }
    return patch.toString();
  }

  static String procedure(String catalog, String name) {
    return Tokens.quotedName(catalog) + "." + Procedures.DATABASE + "." + Tokens.quotedName(name);
  }

  /** Whether the next value is a name where a snapshot's id is expected. */
  private boolean namesRef(Argument parameter) {
    int at = tokens.position();
    return parameter.name().equals("snapshot_id")
        && tokens.isString(at)
        && !tokens.text(at).matches("'-?\\d+'");
  }

  /** Consumes the next argument's name, if it has one, and returns the matching parameter. */
  private Argument parameter(String procedure, List<Argument> parameters, Set<Argument> given) {
    int start = tokens.position();
    List<String> names = parameters.stream().map(Argument::name).toList();
    boolean named = tokens.isName(start) && tokens.has(start + 1, "= >");
    if (tokens.isName(start) && tokens.has(start + 1, "=") && !named) {
      throw new InvalidInputException("Write " + tokens.text(start) + " => value, with an arrow.");
    } else if (!named && !given.equals(Set.copyOf(parameters.subList(0, given.size())))) {
      throw new InvalidInputException(
          "An argument of " + procedure + " without a name follows one with a name. Name it too.");
    }
    String name = named ? tokens.name("an argument's name").toLowerCase(Locale.ROOT) : "";
    int position = named ? names.indexOf(name) : given.size();
    if (position < 0 || position >= names.size()) {
      String problem = named ? " has no argument '" + name + "'" : " is given too many arguments";
      throw new InvalidInputException(
          procedure + problem + ". It takes " + String.join(", ", names) + ".");
    } else if (!given.add(parameters.get(position))) {
      throw new InvalidInputException(
          "The argument '" + name + "' of " + procedure + " is given twice. Leave one out.");
    }
    if (named) {
      tokens.expect("= >");
    }
    return parameters.get(position);
  }

  /** Consumes an argument's value, and rewrites it to what Flink can pass to a procedure. */
  private void rewriteValue(Argument parameter, String catalog) {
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

  /**
   * Prefixes a table's name with the current database, since a procedure would take the catalog's
   * default one.
   */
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
