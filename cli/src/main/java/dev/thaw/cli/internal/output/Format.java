package dev.thaw.cli.internal.output;

import dev.thaw.error.InvalidInputException;
import java.util.List;
import java.util.Locale;

/** How rows are printed. */
public enum Format {
  TABLE,
  JSON,
  DEBEZIUM_JSON;

  /** A printer of rows with these columns, which are changes or else all inserts. */
  public Printer printer(List<String> columns, boolean changes, Output out) {
    if (this == DEBEZIUM_JSON && !changes) {
      throw notForRows();
    }
    return switch (this) {
      case TABLE -> new TablePrinter(columns, changes, out);
      case JSON -> new JsonPrinter(columns, changes, out);
      case DEBEZIUM_JSON -> new DebeziumPrinter(out);
    };
  }

  public static InvalidInputException notForRows() {
    return new InvalidInputException(
        "Only diff and tail print debezium-json. Use --format table or json.");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
