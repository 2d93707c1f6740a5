package dev.thaw.cli.internal.output;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.InvalidInputException;
import dev.thaw.row.ChangeKind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;

/** How rows are printed. */
public enum Format {
  TABLE,
  JSON,
  CSV,
  DEBEZIUM_JSON;

  private static final String OP = "_op";

  /**
   * Creates a printer. If {@code changes} is false, every row is an insert and no kind is shown.
   */
  public Printer printer(List<String> columns, boolean changes, Output out) {
    if (this == DEBEZIUM_JSON && !changes) {
      throw notForRows();
    } else if ((this == JSON || this == CSV) && changes && columns.contains(OP)) {
      throw new InvalidInputException(
          "The column '_op' has the name that "
              + this
              + " gives to the kind of change. Leave it out, rename it in the query, or"
              + " use another --format.");
    }
    return switch (this) {
      case TABLE -> new TablePrinter(columns, changes, out);
      case JSON -> new JsonPrinter(changes, out);
      case CSV ->
          new CsvPrinter(
              changes ? Stream.concat(Stream.of(OP), columns.stream()).toList() : columns,
              changes,
              out);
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
        "Only diff and tail print debezium-json. Use --format table, json or csv.");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Prints one JSON object per line. */
  private record JsonPrinter(boolean changes, Output out) implements Printer {
    @Override
    public void print(ChangeKind kind, ObjectNode row) {
      out.line(
          JsonValues.toText(
              changes ? JsonValues.object().put(OP, kind.symbol()).setAll(row) : row));
    }

    @Override
    public void flush() {
      out.flush();
    }
  }

  /**
   * Prints a Debezium event per line, without a schema. A {@code -U} and its {@code +U} are one.
   */
  private static final class DebeziumPrinter implements Printer {
    private final Output out;
    private @Nullable ObjectNode before;

    DebeziumPrinter(Output out) {
      this.out = out;
    }

    @Override
    public void print(ChangeKind kind, ObjectNode row) {
      switch (kind) {
        case INSERT -> event(null, row, "c");
        case UPDATE_BEFORE -> before = row;
        case UPDATE_AFTER -> event(requireNonNull(before), row, "u");
        case DELETE -> event(row, null, "d");
      }
    }

    private void event(@Nullable ObjectNode oldRow, @Nullable ObjectNode newRow, String op) {
      ObjectNode event = JsonValues.object();
      event.set("before", oldRow);
      event.set("after", newRow);
      out.line(JsonValues.toText(event.put("op", op)));
      before = null;
    }

    @Override
    public void flush() {
      out.flush();
    }
  }
}
