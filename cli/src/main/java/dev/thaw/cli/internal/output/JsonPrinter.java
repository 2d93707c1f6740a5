package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.row.ChangeKind;
import java.util.List;

/** Prints one JSON object per line. */
record JsonPrinter(List<String> columns, boolean changes, Output out) implements Printer {
  private static final String OP = "_op";

  JsonPrinter {
    if (changes && columns.contains(OP)) {
      throw new InvalidInputException(
          "The column '_op' has the name that json gives to the kind of change. Leave it out,"
              + " rename it in the query, or use another --format.");
    }
  }

  @Override
  public void print(ChangeKind kind, ObjectNode row) {
    out.line(
        JsonValues.toText(changes ? JsonValues.object().put(OP, kind.symbol()).setAll(row) : row));
  }

  @Override
  public void flush() {
    out.flush();
  }
}
