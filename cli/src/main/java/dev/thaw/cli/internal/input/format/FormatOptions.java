package dev.thaw.cli.internal.input.format;

import static dev.thaw.cli.internal.input.value.ValueOptions.DATE_ORDER;
import static dev.thaw.cli.internal.input.value.ValueOptions.DECIMAL_ENCODING;
import static dev.thaw.cli.internal.input.value.ValueOptions.DECIMAL_SEPARATOR;
import static dev.thaw.cli.internal.input.value.ValueOptions.FAIL_ON_MISSING;
import static dev.thaw.cli.internal.input.value.ValueOptions.IGNORE_ERRORS;
import static dev.thaw.cli.internal.input.value.ValueOptions.TIME_UNIT;

import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** The options of the formats that are read here: Flink's, for reading and writing, and our own. */
public final class FormatOptions {
  private static final List<String> SHARED =
      List.of(IGNORE_ERRORS, DATE_ORDER, DECIMAL_SEPARATOR, TIME_UNIT);
  private static final List<String> JSON =
      List.of(
          "timestamp-format.standard",
          "map-null-key.mode",
          "map-null-key.literal",
          "encode.decimal-as-plain-number",
          "encode.ignore-null-fields");
  private static final Map<String, List<String>> BY_FORMAT =
      Map.of(
          "json",
          with(JSON, FAIL_ON_MISSING, "decode.json-parser.enabled"),
          "debezium-json",
          with(JSON, "schema-include", DECIMAL_ENCODING),
          "csv",
          List.of(
              CsvDialect.DELIMITER,
              CsvDialect.QUOTE,
              CsvDialect.NO_QUOTE,
              CsvDialect.ESCAPE,
              CsvDialect.COMMENTS,
              CsvDialect.TRIM,
              CsvFields.NULL_LITERAL,
              CsvFields.ELEMENT_DELIMITER,
              CsvLayout.HEADER,
              "write-bigdecimal-in-scientific-notation"));

  private FormatOptions() {}

  private static List<String> with(List<String> options, String... more) {
    return Stream.concat(options.stream(), Stream.of(more)).toList();
  }

  /** Whether the format's values are read here, and not by Flink. */
  public static boolean isOwn(String format) {
    return BY_FORMAT.containsKey(format);
  }

  /** Refuses an option of the format that is unknown or has a value that it cannot have. */
  public static void check(ValueOptions options, RowType columns) {
    List<String> names = new ArrayList<>(SHARED);
    names.addAll(BY_FORMAT.getOrDefault(options.format(), List.of()));
    List<String> keys =
        options.options().given().keySet().stream()
            .filter(key -> key.startsWith(options.key("")))
            .toList();
    if (keys.stream().anyMatch(key -> key.startsWith(options.key(TIME_UNIT + ".")))) {
      addFields(TIME_UNIT, columns, names);
    }
    List<String> known = names.stream().map(options::key).toList();
    keys.forEach(key -> OptionValues.checkKey(key, known));
    if (options.flag(CsvDialect.NO_QUOTE) && options.get(CsvDialect.QUOTE) != null) {
      throw exclusive(options, CsvDialect.NO_QUOTE, CsvDialect.QUOTE);
    } else if (options.flag(IGNORE_ERRORS) && options.flag(FAIL_ON_MISSING)) {
      throw exclusive(options, IGNORE_ERRORS, FAIL_ON_MISSING);
    }
    options.oneOf("timestamp-format.standard", "SQL", "ISO-8601");
  }

  private static InvalidInputException exclusive(ValueOptions options, String one, String other) {
    return new InvalidInputException(
        "'%s' and '%s' exclude each other. Give one of them."
            .formatted(options.key(one), options.key(other)));
  }

  private static void addFields(String prefix, LogicalType type, List<String> names) {
    if (type instanceof RowType row) {
      for (RowType.RowField field : row.getFields()) {
        names.add(prefix + "." + field.getName());
        addFields(prefix + "." + field.getName(), field.getType(), names);
      }
    } else {
      type.getChildren().forEach(child -> addFields(prefix, child, names));
    }
  }

  /** Refuses an option that Flink's writer would ignore, leaving files that do not match it. */
  public static void checkWritable(ValueOptions options) {
    Map.of(CsvLayout.HEADER, "true", DECIMAL_SEPARATOR, ",", DECIMAL_ENCODING, "base64")
        .forEach(
            (option, value) -> {
              if (value.equalsIgnoreCase(options.get(option))) {
                throw new InvalidInputException(
                    options.setting(option, value)
                        + " is for reading only. Write through a table that does not have it.");
              }
            });
  }
}
