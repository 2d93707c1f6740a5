package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What all values of one column in one file have in common. It keeps none of them. */
public final class ColumnProfile {
  /** An object with more keys is taken for a dictionary, and kept as JSON text. */
  private static final int MAX_FIELDS = 500;

  /** After so many fields of plain text, the rest of a CSV column is not looked at. */
  private static final int MAX_TEXTS = 100;

  private enum Kind {
    BOOLEAN,
    NUMBER,
    DATE,
    TIME_OF_DAY,
    OBJECT,
    ARRAY,
    TEXT
  }

  private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
  private final NumberProfile numbers = new NumberProfile();
  private final TimeProfile times = new TimeProfile();
  private final Map<String, ColumnProfile> fields = new LinkedHashMap<>();
  private @Nullable ColumnProfile elements;
  private @Nullable String separator;

  // Of a CSV column.
  private final Set<NullSpelling> nulls = EnumSet.noneOf(NullSpelling.class);
  private long typed;
  private int texts;
  private @Nullable String firstText;

  /** Whether a CSV field is a number, a boolean, a date or a time. */
  public static boolean looksTyped(String text) {
    ColumnProfile profile = new ColumnProfile();
    profile.addText(text, 0);
    return !profile.isEmpty()
        && !profile.kinds.contains(Kind.TEXT)
        && (profile.kinds.contains(Kind.BOOLEAN) || StringUtils.containsAny(text, "0123456789"));
  }

  /**
   * Adds a CSV field. {@code nullLiteral} is the text that stands for no value, if there is one.
   */
  public void addField(JsonNode field, @Nullable String nullLiteral, long line) {
    NullSpelling spelling = NullSpelling.of(field);
    if (spelling != null) {
      nulls.add(spelling);
    } else if (texts < MAX_TEXTS && !JavaConverters.isAbsentField(field, nullLiteral)) {
      Kind kind = addText(field.asText(), line);
      if (kind != Kind.TEXT) {
        typed++;
      } else if (texts++ == 0) {
        firstText = BadValue.shown(field.asText()) + " on line " + line;
      }
    }
  }

  private Kind addText(String padded, long line) {
    String text = padded.strip();
    Kind kind;
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      kind = Kind.BOOLEAN;
    } else {
      kind = !kinds.contains(Kind.DATE) && numbers.add(text, line) ? Kind.NUMBER : addString(text);
    }
    kinds.add(kind);
    return kind;
  }

  private Kind addString(String text) {
    return times.add(text)
        ? Kind.DATE
        : TimeProfile.isTimeOfDay(text) ? Kind.TIME_OF_DAY : Kind.TEXT;
  }

  /** Adds a value of JSON. A string of digits stays a string. */
  public void addJson(JsonNode value) {
    if (value.isNull() || kinds.contains(Kind.TEXT)) {
      return;
    } else if (value.isObject()) {
      kinds.add(Kind.OBJECT);
      value.forEachEntry(
          (key, member) -> fields.computeIfAbsent(key, k -> new ColumnProfile()).addJson(member));
      if (fields.size() > MAX_FIELDS || fields.containsKey("")) {
        kinds.add(Kind.TEXT);
        fields.clear();
      }
    } else if (value.isArray()) {
      kinds.add(Kind.ARRAY);
      elements = elements == null ? new ColumnProfile() : elements;
      value.forEach(elements::addJson);
    } else if (value.isBoolean()) {
      kinds.add(Kind.BOOLEAN);
    } else if (value.isNumber()) {
      kinds.add(Kind.NUMBER);
      numbers.addJson(value);
    } else if (Set.of("NaN", "Infinity", "-Infinity").contains(value.asText())) {
      // JSON has no numbers for these.
      addText(value.asText(), 0);
    } else {
      kinds.add(addString(value.asText()));
    }
  }

  public boolean isEmpty() {
    return kinds.isEmpty();
  }

  public boolean isText() {
    return kinds.contains(Kind.TEXT);
  }

  /** The first text and its line, if it is an exception among numbers, dates or the like. */
  public @Nullable String oddText() {
    return typed >= texts ? firstText : null;
  }

  public boolean hasLeadingZeroOrPlus() {
    return numbers.hasLeadingZeroOrPlus();
  }

  public boolean has(NullSpelling spelling) {
    return nulls.contains(spelling);
  }

  /** The orders of day and month that the dates show, at any depth. */
  public Set<String> shownDateOrders() {
    Set<String> orders = times.shownOrders();
    Stream.concat(fields.values().stream(), Stream.ofNullable(elements))
        .forEach(part -> orders.addAll(part.shownDateOrders()));
    return orders;
  }

  /** Whether all values are numbers, rather than codes made of digits. */
  public boolean isNumeric() {
    return kinds.equals(Set.of(Kind.NUMBER)) && !numbers.areCodes();
  }

  /** The decimal separator that the numbers show, or null. */
  public @Nullable String shownSeparator(char delimiter) {
    return isNumeric() ? numbers.shownSeparator(delimiter) : null;
  }

  /**
   * Decides by which decimal separator the numbers are read.
   *
   * @param declared the user's choice, if any
   * @param ofFile the one that the file's columns agree on, if any
   * @param isNumeric whether the column is known to have a type of number
   */
  public void settleSeparator(
      @Nullable String declared,
      @Nullable String ofFile,
      char delimiter,
      boolean isNumeric,
      ListedFile file,
      String column) {
    separator =
        declared != null ? declared : numbers.separator(ofFile, delimiter, isNumeric, file, column);
  }

  public @Nullable String separator() {
    return separator;
  }

  /** The type that holds every value of a column in these files unchanged. That may be text. */
  public static Type typeOf(List<ColumnProfile> files) {
    Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    files.forEach(file -> kinds.addAll(file.kinds));
    return switch (kinds.size() == 1 ? kinds.iterator().next() : Kind.TEXT) {
      case BOOLEAN -> Types.BOOLEAN;
      case NUMBER -> numberType(files);
      case DATE -> timeType(files);
      case TIME_OF_DAY -> Types.TIME;
      case OBJECT -> structType(files);
      case ARRAY ->
          Types.list(
              typeOf(files.stream().flatMap(file -> Stream.ofNullable(file.elements)).toList()));
      case TEXT -> Types.STRING;
    };
  }

  /** As {@link #typeOf}, but text if two keys such as 1.1 and 1.10 could be one number. */
  public static Type typeOfKey(List<ColumnProfile> files) {
    Digits all =
        files.stream()
            .flatMap(file -> Stream.ofNullable(file.numbers.digits(file.separator)))
            .reduce(Digits.NONE, Digits::and);
    return all.leastScale() < all.scale() ? Types.STRING : typeOf(files);
  }

  private static Type numberType(List<ColumnProfile> files) {
    Digits all = Digits.NONE;
    for (ColumnProfile file : files) {
      Digits digits = file.numbers.digits(file.separator);
      if (digits == null || !(file.isEmpty() || file.isNumeric())) {
        return Types.STRING;
      }
      all = all.and(digits);
    }
    return all.type();
  }

  private static Type timeType(List<ColumnProfile> files) {
    TimeProfile all = new TimeProfile();
    files.forEach(file -> all.addAll(file.times));
    boolean mixesOrders = files.stream().anyMatch(file -> file.shownDateOrders().size() > 1);
    return mixesOrders ? Types.STRING : all.type();
  }

  private static Type structType(List<ColumnProfile> files) {
    Map<String, List<ColumnProfile>> members = new LinkedHashMap<>();
    for (ColumnProfile file : files) {
      file.fields.forEach(
          (key, member) -> members.computeIfAbsent(key, k -> new ArrayList<>()).add(member));
    }
    List<Field> fields = new ArrayList<>();
    members.forEach((key, profiles) -> fields.add(Field.optional(key, typeOf(profiles))));
    return fields.isEmpty() ? Types.STRING : new StructType(fields);
  }
}
