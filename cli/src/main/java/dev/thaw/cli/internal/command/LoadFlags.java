package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.input.format.NamedCsvRecords;
import dev.thaw.cli.internal.input.load.LoadFormat;
import dev.thaw.cli.internal.input.load.LoadOptions;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.OptionReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The flags of {@code thaw load} that say how to read the files. */
final class LoadFlags {
  private final Map<String, String> values = new HashMap<>();

  @Option(
      names = "--skip-columns",
      paramLabel = "COLUMN",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      description = "Leave out these columns of the files.")
  List<String> skipped = new ArrayList<>();

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "csv, json or parquet. Default: by each file's name or content.")
  @Nullable LoadFormat format;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Such as windows-1252. Default: UTF-8.")
  Charset encoding = StandardCharsets.UTF_8;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "Between the fields of CSV. Default: detected among , ; | and \\t.")
  void delimiter(String text) {
    set(NamedCsvRecords.DELIMITER, "--delimiter", text);
  }

  @Option(
      names = "--escape",
      paramLabel = "CHAR",
      description = "Precedes a quote within a field of CSV. Default: the quote is doubled.")
  void escape(String text) {
    set(NamedCsvRecords.ESCAPE, "--escape", text);
  }

  @Option(
      names = "--header-line",
      paramLabel = "N",
      description = "The line that names the columns of CSV. Default: detected.")
  void headerLine(String line) {
    set(NamedCsvRecords.HEADER_LINE, "--header-line", line);
  }

  @Option(
      names = "--no-header",
      description = "CSV has only rows, in the order of the table's columns.")
  void noHeader(boolean given) {
    if (given) {
      headerLine("0");
    }
  }

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "What CSV has for a null, such as NA. Default: detected.")
  void nullLiteral(String text) {
    set(NamedCsvRecords.NULL_LITERAL, "--null", text);
  }

  @Option(
      names = "--date-order",
      paramLabel = "ORDER",
      description = "day-first or month-first, for 01/02/2026.")
  void dateOrder(String order) {
    set(ValueOptions.DATE_ORDER, "--date-order", order);
  }

  @Option(
      names = "--decimal-separator",
      paramLabel = "CHAR",
      description = "',' for 1.234,5 or '.' for 1,234.5.")
  void decimalSeparator(String separator) {
    set(ValueOptions.DECIMAL_SEPARATOR, "--decimal-separator", separator);
  }

  @Option(
      names = "--time-unit",
      paramLabel = "UNIT",
      description =
          "Of a number in a column of times: seconds, milliseconds, microseconds or nanoseconds.")
  void timeUnit(String unit) {
    set(ValueOptions.UNIT, "--time-unit", unit);
  }

  @CommandLine.Spec
  @SuppressWarnings("NullAway.Init")
  CommandLine.Model.CommandSpec command;

  /** Checks the value now, so that an error names the flag. */
  private void set(
      dev.thaw.internal.base.option.Option<?> option, String flag, @Nullable String value) {
    if (value != null) {
      try {
        OptionReader.of(Map.of(flag, value)).find(option.withKey(flag));
      } catch (InvalidInputException e) {
        throw new CommandLine.ParameterException(command.commandLine(), e.getMessage());
      }
      values.put(option.key(), value);
    }
  }

  LoadOptions options() {
    return new LoadOptions(format, encoding, values, skipped);
  }
}
