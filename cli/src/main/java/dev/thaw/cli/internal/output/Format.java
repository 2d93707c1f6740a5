package dev.thaw.cli.internal.output;

import dev.thaw.error.InvalidInputException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.TypeConversionException;

/** How rows are printed. */
public enum Format {
  TABLE,
  JSON,
  DEBEZIUM_JSON;

  /**
   * Creates a printer. If {@code changes} is false, every row is an insert and no kind is shown.
   */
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

  /** Parses the value of {@code --format}. */
  public static Format parse(String name) {
    for (Format format : values()) {
      if (format.toString().equalsIgnoreCase(name)) {
        return format;
      }
    }
    throw new TypeConversionException("'" + name + "' is not one of " + Arrays.toString(values()));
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
