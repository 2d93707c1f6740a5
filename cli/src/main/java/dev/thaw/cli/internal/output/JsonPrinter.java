package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.row.ChangeKind;
import java.util.List;

/** Prints one JSON object per line. */
final class JsonPrinter implements Printer {
  private static final String OP = "_op";

  private final boolean changes;
  private final Output out;

  JsonPrinter(List<String> columns, boolean changes, Output out) {
    if (changes && columns.contains(OP)) {
      throw new InvalidInputException(
          "The column '_op' has the name that json gives to the kind of change. Leave it out,"
              + " rename it in the query, or use another --format.");
    }
    this.changes = changes;
    this.out = out;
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
