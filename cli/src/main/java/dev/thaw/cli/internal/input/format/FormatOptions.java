package dev.thaw.cli.internal.input.format;

import static dev.thaw.cli.internal.input.value.ValueOptions.DATE_ORDER;
import static dev.thaw.cli.internal.input.value.ValueOptions.DECIMAL_ENCODING;
import static dev.thaw.cli.internal.input.value.ValueOptions.DECIMAL_SEPARATOR;
import static dev.thaw.cli.internal.input.value.ValueOptions.FAIL_ON_MISSING;
import static dev.thaw.cli.internal.input.value.ValueOptions.IGNORE_ERRORS;

import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.base.option.Option;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Checks the options of the formats that Thaw reads itself: Flink's options and Thaw's own. */
public final class FormatOptions {
  private static final Option<String> TIMESTAMP_FORMAT =
      Option.choice("timestamp-format.standard", "SQL", "ISO-8601");
  private static final List<Option<?>> SHARED =
      List.of(IGNORE_ERRORS, DATE_ORDER, DECIMAL_SEPARATOR, ValueOptions.UNIT);
  private static final Map<String, List<Option<?>>> BY_FORMAT =
      Map.of(
          "json",
              List.of(TIMESTAMP_FORMAT, FAIL_ON_MISSING, Option.text("decode.json-parser.enabled")),
          "debezium-json",
              List.of(TIMESTAMP_FORMAT, DECIMAL_ENCODING, Option.text("schema-include")),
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
                  Option.text("write-bigdecimal-in-scientific-notation")));

  /** Only Flink's writer reads these. */
  private static final List<String> JSON_WRITER =
      List.of(
          "map-null-key.mode",
          "map-null-key.literal",
          "encode.decimal-as-plain-number",
          "encode.ignore-null-fields");

  private FormatOptions() {}

  /** Whether the format's values are read here, and not by Flink. */
  public static boolean isOwn(String format) {
    return BY_FORMAT.containsKey(format);
  }

  /** Refuses unknown options of the format, and options that contradict each other. */
  public static void check(ValueOptions options, RowType columns) {
    List<String> names = new ArrayList<>(options.format().equals("csv") ? List.of() : JSON_WRITER);
    names.addAll(Option.namesOf(SHARED));
    names.addAll(Option.namesOf(BY_FORMAT.getOrDefault(options.format(), List.of())));
    List<String> keys =
        options.given().keySet().stream().filter(key -> key.startsWith(options.key(""))).toList();
    String unit = ValueOptions.UNIT.key();
    if (keys.stream().anyMatch(key -> key.startsWith(options.key(unit + ".")))) {
      addFields(unit, columns, names);
    }
    List<String> known = names.stream().map(options::key).toList();
    keys.forEach(key -> OptionValues.checkKey(key, known));
    if (options.flag(CsvDialect.NO_QUOTE) && options.find(CsvDialect.QUOTE) != null) {
      throw exclusive(options, CsvDialect.NO_QUOTE, CsvDialect.QUOTE);
    } else if (options.flag(IGNORE_ERRORS) && options.flag(FAIL_ON_MISSING)) {
      throw exclusive(options, IGNORE_ERRORS, FAIL_ON_MISSING);
    }
    options.find(TIMESTAMP_FORMAT);
  }

  private static InvalidInputException exclusive(
      ValueOptions options, Option<?> one, Option<?> other) {
    return new InvalidInputException(
        "'%s' and '%s' exclude each other. Give one of them."
            .formatted(options.key(one.key()), options.key(other.key())));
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
    refuseForWriting(options, CsvLayout.HEADER, true);
    refuseForWriting(options, DECIMAL_SEPARATOR, ",");
    refuseForWriting(options, DECIMAL_ENCODING, "base64");
  }

  private static <T> void refuseForWriting(ValueOptions options, Option<T> option, T value) {
    if (value.equals(options.find(option))) {
      throw new InvalidInputException(
          options.setting(option, value.toString())
              + " is for reading only. Write through a table that does not have it.");
    }
  }
}
