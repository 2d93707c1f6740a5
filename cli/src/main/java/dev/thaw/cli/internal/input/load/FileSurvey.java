package dev.thaw.cli.internal.input.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.NamedCsvRecords;
import dev.thaw.cli.internal.input.format.NamedJsonRecords;
import dev.thaw.cli.internal.input.format.NamedParquetRecords;
import dev.thaw.cli.internal.input.format.NamedRecords;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ColumnNames;
import dev.thaw.cli.internal.input.value.ColumnProfile;
import dev.thaw.cli.internal.input.value.JavaConverters;
import dev.thaw.cli.internal.input.value.NullSpelling;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.utils.PartitionPathUtils;
import org.jspecify.annotations.Nullable;

/** What a first pass over a file has learned: its columns, and how their values are spelled. */
final class FileSurvey {
  private static final int MAX_COLUMNS = 10_000;
  private static final Set<String> NULL_FOLDERS =
      Set.of("__HIVE_DEFAULT_PARTITION__", "__DEFAULT_PARTITION__");

  private final ListedFile file;
  private final LoadFormat format;
  private final Charset encoding;
  private final List<String> tableColumns;
  private final Map<String, ColumnProfile> profiles = new LinkedHashMap<>();
  private final Map<String, Long> firstLines = new HashMap<>();
  private final Map<String, JsonNode> folderValues = new HashMap<>();
  private final Set<String> allNames = new HashSet<>();
  private final List<String> notes = new ArrayList<>();
  private ValueOptions options;
  private Map<String, Type> storedTypes = Map.of();
  private char delimiter = ',';
  private long firstEscapeLine;
  private long rows;

  /** {@code tableColumns} is empty for a table that does not exist yet. */
  FileSurvey(ListedFile file, LoadOptions given, List<String> tableColumns, LoadProgress progress)
      throws IOException {
    this.file = file;
    this.format = given.format() == null ? LoadFormat.of(file) : given.format();
    this.encoding = given.encoding();
    this.tableColumns = tableColumns;
    this.options = given.valuesFor(format);
    try (NamedRecords records = open()) {
      records.names().forEach(name -> profile(name, records));
      if (records instanceof NamedParquetRecords parquet) {
        rows = parquet.rowCount();
        storedTypes = tableColumns.isEmpty() ? parquet.types() : Map.of();
      } else {
        addRows(records, progress);
      }
      if (records instanceof NamedCsvRecords csv) {
        delimiter = csv.delimiter();
        firstEscapeLine = csv.firstEscapeLine();
        csv.unnamed().stream()
            .filter(name -> profileOf(name).isEmpty() && !profileOf(name).has(NullSpelling.WORD))
            .forEach(profiles::remove);
        if (!csv.skipped().isEmpty()) {
          notes.add(file + ": skipped " + String.join(" and ", csv.skipped()) + ".");
        }
      }
    }
    addFolderColumns();
    allNames.addAll(profiles.keySet());
    given.skipped().forEach(profiles::remove);
  }

  NamedRecords open() {
    return switch (format) {
      case CSV -> NamedCsvRecords.open(file, encoding, options, tableColumns);
      case JSON -> NamedJsonRecords.open(file, encoding);
      case PARQUET -> new NamedParquetRecords(file);
    };
  }

  private void addRows(NamedRecords records, LoadProgress progress) {
    String nullLiteral = options.find(NamedCsvRecords.NULL_LITERAL);
    for (ObjectNode record; (record = records.next()) != null; rows++) {
      for (Map.Entry<String, JsonNode> value : record.properties()) {
        ColumnProfile profile = profile(value.getKey(), records);
        if (format == LoadFormat.CSV) {
          profile.addField(value.getValue(), nullLiteral, records.line());
        } else {
          profile.addJson(value.getValue());
        }
      }
      progress.rowRead(records);
    }
  }

  private ColumnProfile profile(String name, NamedRecords records) {
    ColumnProfile profile = profiles.get(name);
    if (profile == null) {
      if (profiles.size() == MAX_COLUMNS) {
        throw records.problem(
            new BadValue(
                "The file has more than "
                    + Text.count(MAX_COLUMNS, "column")
                    + ". Write each row as one object, with the same keys."));
      }
      profile = new ColumnProfile();
      profiles.put(name, profile);
      firstLines.put(name, records.line());
    }
    return profile;
  }

  /** Hive and Spark keep a partition column only in the names of folders, such as region=eu. */
  private void addFolderColumns() {
    for (Path folder = file.path().getParent();
        folder != null && folder.getName().indexOf('=') > 0;
        folder = folder.getParent()) {
      String[] pair = folder.getName().split("=", 2);
      String name = PartitionPathUtils.unescapePathName(pair[0]);
      if (ColumnNames.positions(List.of(name), names())[0] < 0) {
        JsonNode value =
            NULL_FOLDERS.contains(pair[1])
                ? NullNode.getInstance()
                : TextNode.valueOf(PartitionPathUtils.unescapePathName(pair[1]));
        folderValues.put(name, value);
        profiles.computeIfAbsent(name, key -> new ColumnProfile()).addField(value, null, 1);
      }
    }
  }

  /**
   * Decides by which decimal separator each column is read.
   *
   * @param typeOf the type of a column, or null if it is to be inferred
   */
  void settleNumbers(Function<String, @Nullable Type> typeOf) {
    profiles.forEach(
        (name, profile) -> {
          if (typeOf.apply(name) == null && profile.oddText() != null) {
            notes.add(
                "%s: %s is a column of text because of %s."
                    .formatted(file, name, profile.oddText()));
          }
        });
    Map<String, ColumnProfile> numeric = new LinkedHashMap<>(profiles);
    numeric
        .keySet()
        .removeIf(
            name -> {
              Type type = typeOf.apply(name);
              return type == null ? !profileOf(name).isNumeric() : !isNumber(type);
            });
    String ofFile =
        only(
            numeric.values().stream()
                .flatMap(profile -> Stream.ofNullable(profile.shownSeparator(delimiter))));
    numeric.forEach(
        (name, profile) -> {
          if (profile.hasLeadingZeroOrPlus()) {
            notes.add(
                "%s: %s is a column of numbers, so leading zeros and plus signs were not kept."
                    .formatted(file, name));
          }
        });
    String declared = options.find(ValueOptions.DECIMAL_SEPARATOR);
    numeric.forEach(
        (name, profile) ->
            profile.settleSeparator(
                declared, ofFile, delimiter, typeOf.apply(name) != null, file, name));
  }

  private static boolean isNumber(Type type) {
    return type.isFloatingPoint()
        || type.equals(Types.INT)
        || type.equals(Types.LONG)
        || type instanceof DecimalType;
  }

  /** Decides how the file writes its nulls. A spelling where no text can be shows that. */
  void settleNulls(Function<String, Type> typeOf) {
    Predicate<String> isTyped = name -> !typeOf.apply(name).equals(Types.STRING);
    List<String> withWord = namesWith(NullSpelling.WORD);
    List<String> withBackslash = namesWith(NullSpelling.BACKSLASH_N);
    List<String> withEmpty = namesWith(NullSpelling.EMPTY);
    NullSpelling settled = NullSpelling.EMPTY;
    if (withWord.stream().anyMatch(isTyped)) {
      settled = NullSpelling.WORD;
    } else if (withBackslash.stream().anyMatch(isTyped)
        || (!withBackslash.isEmpty() && withEmpty.stream().noneMatch(isTyped))) {
      settled = NullSpelling.BACKSLASH_N;
      if (firstEscapeLine > 0) {
        throw file.problem(
            firstEscapeLine,
            "",
            "A backslash here may be an escape, as in other files that have \\N for a null. Add"
                + " --escape '\\' if MySQL or PostgreSQL wrote it, or --null '\\N' to keep"
                + " backslashes.");
      } else if (withBackslash.stream().noneMatch(isTyped) && !withEmpty.isEmpty()) {
        notes.add(
            "%s: \\N in %s was loaded as null, and an empty field as text. With --null '' it is the reverse."
                .formatted(file, withBackslash));
      }
    }
    for (NullSpelling spelling : List.of(NullSpelling.WORD, NullSpelling.BACKSLASH_N)) {
      if (spelling != settled && !namesWith(spelling).isEmpty()) {
        notes.add(
            "%s: %s in %s was loaded as text. With --null '%2$s' it is a null."
                .formatted(file, spelling.text(), namesWith(spelling)));
      }
    }
    options = options.withDefault(NamedCsvRecords.NULL_LITERAL, settled.text());
  }

  private List<String> namesWith(NullSpelling spelling) {
    return names().stream().filter(name -> profileOf(name).has(spelling)).toList();
  }

  /** Converts the values under a name of the file, by the spellings that the file has shown. */
  JavaConverters.Converter converter(String name, Field column) {
    ColumnProfile profile = profileOf(name);
    Stream<ColumnProfile> witnesses =
        profile.shownDateOrders().isEmpty()
            ? profiles.values().stream().filter(other -> !other.isText())
            : Stream.of(profile);
    ValueOptions settled =
        options
            .withDefault(
                ValueOptions.DATE_ORDER,
                only(witnesses.flatMap(each -> each.shownDateOrders().stream())))
            .withDefault(ValueOptions.DECIMAL_SEPARATOR, profile.separator());
    JavaConverters converters =
        new JavaConverters(settled, text -> NamedJsonRecords.parseNested(file, text));
    JsonNode constant = folderValues.get(name);
    if (constant != null) {
      JavaConverters.Converter converter = converters.ofField(column, null);
      return absent -> converter.convert(constant);
    }
    return format == LoadFormat.CSV
        ? converters.ofField(column, options.find(NamedCsvRecords.NULL_LITERAL))
        : converters.of(column);
  }

  private static @Nullable String only(Stream<String> values) {
    List<String> distinct = values.distinct().toList();
    return distinct.size() == 1 ? distinct.get(0) : null;
  }

  /** Creates an error about a column, at the place where the file first names it. */
  InvalidInputException problem(String name, String problem) {
    long line = firstLines.getOrDefault(name, 0L);
    return line == 0
        ? new InvalidInputException(file + ", column " + name + ": " + problem)
        : file.problem(line, name, problem);
  }

  ListedFile file() {
    return file;
  }

  /** The columns to load. */
  List<String> names() {
    return List.copyOf(profiles.keySet());
  }

  /** The column of each of the file's names that has one among these. */
  Map<String, String> columnsByName(List<String> columns) {
    try {
      return ColumnNames.columnsByName(columns, names());
    } catch (BadValue e) {
      throw new InvalidInputException(file + ": " + e.problem());
    }
  }

  boolean isFromFolder(String name) {
    return folderValues.containsKey(name);
  }

  /** Whether the file has this column, even if it is skipped. */
  boolean has(String name) {
    return allNames.contains(name);
  }

  ColumnProfile profileOf(String name) {
    return Objects.requireNonNull(profiles.get(name));
  }

  /** For a new table, the type that the file declares, if it does. */
  @Nullable Type storedType(String name) {
    return storedTypes.get(name);
  }

  long rows() {
    return rows;
  }

  List<String> notes() {
    return notes;
  }
}
