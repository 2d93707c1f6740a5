package dev.thaw.cli.internal.input.load;

import dev.thaw.cli.internal.input.format.NamedParquetRecords;
import dev.thaw.cli.internal.input.value.ColumnNames;
import dev.thaw.cli.internal.input.value.ColumnProfile;
import dev.thaw.error.InvalidInputException;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Infers the columns of a new table from its files. */
final class NewColumns {
  /** One file's part of a column. */
  private record Source(FileSurvey file, String name) {
    ColumnProfile profile() {
      return file.profileOf(name);
    }

    InvalidInputException problem(String problem) {
      return file.problem(name, problem);
    }
  }

  private final Map<String, List<Source>> sources = new LinkedHashMap<>();
  private final List<FileSurvey> files;

  /** A column takes its name and place from the first file that has it. */
  NewColumns(List<FileSurvey> files) {
    this.files = files;
    for (FileSurvey file : files) {
      Map<String, String> known = file.columnsByName(List.copyOf(sources.keySet()));
      if (known.isEmpty() && !sources.isEmpty() && !file.names().isEmpty()) {
        throw new InvalidInputException(
            "%s has %s, and none of the earlier files' columns %s. Load it into another table."
                .formatted(file.file(), file.names(), sources.keySet()));
      }
      for (String name : file.names()) {
        sources
            .computeIfAbsent(known.getOrDefault(name, name), column -> new ArrayList<>())
            .add(new Source(file, name));
      }
    }
  }

  /** {@code types} has the types that the user chose. */
  Schema schema(Map<String, Type> types, List<String> key) {
    if (sources.isEmpty()) {
      throw new InvalidInputException("The files have no columns, so no table was created.");
    }
    Map<String, Type> chosen = new HashMap<>();
    types.forEach((name, type) -> chosen.put(column(name, "--type"), type));
    List<String> keyColumns = key.stream().map(name -> column(name, "--key")).toList();
    for (FileSurvey file : files) {
      Map<String, String> columns = file.columnsByName(List.copyOf(sources.keySet()));
      file.settleNumbers(name -> chosen.get(columns.get(name)));
    }
    Schema.Builder schema = Schema.builder();
    sources.forEach(
        (name, parts) -> {
          Type type =
              chosen.containsKey(name)
                  ? chosen.get(name)
                  : typeOf(parts, keyColumns.contains(name));
          schema.column(Field.optional(name, type).withRequired(keyColumns.contains(name)));
        });
    return schema.primaryKey(keyColumns.toArray(String[]::new)).build();
  }

  private String column(String name, String flag) {
    List<String> columns = List.copyOf(sources.keySet());
    int position = ColumnNames.positions(List.of(name), columns)[0];
    if (position < 0) {
      throw new InvalidInputException(
          "%s names '%s', but the files have the columns %s. Name one of those."
              .formatted(flag, name, columns));
    }
    return columns.get(position);
  }

  private Type typeOf(List<Source> parts, boolean isKey) {
    List<ColumnProfile> inText =
        parts.stream().map(Source::profile).filter(profile -> !profile.isEmpty()).toList();
    Type type =
        inText.isEmpty()
            ? Types.UNKNOWN
            : isKey ? ColumnProfile.typeOfKey(inText) : ColumnProfile.typeOf(inText);
    for (Source part : parts) {
      Type stored = Objects.requireNonNullElse(part.file().storedType(part.name()), Types.UNKNOWN);
      Type both = wider(type, stored);
      if (both == null) {
        throw part.problem(
            "It is %s here, but %s in another file. Choose its type with --type."
                .formatted(stored, type));
      }
      type = both;
    }
    if (type.equals(Types.UNKNOWN) && files.stream().allMatch(file -> file.rows() == 0)) {
      throw parts
          .get(0)
          .problem(
              "No row shows its type, so no table was created. Give each column's type with"
                  + " --type.");
    }
    return withoutUnknown(type);
  }

  /** Null if neither type holds the other's values. */
  private static @Nullable Type wider(Type one, Type other) {
    if (one.equals(other)
        || other.widensTo(one)
        || NamedParquetRecords.inMicros(one).equals(other)) {
      return one;
    } else if (one.widensTo(other) || NamedParquetRecords.inMicros(other).equals(one)) {
      return other;
    }
    return null;
  }

  /** Only format version 3 has a type for a column that is always null. */
  private static Type withoutUnknown(Type type) {
    return type.equals(Types.UNKNOWN)
        ? Types.STRING
        : type.withFields(
            type.fields().stream()
                .map(part -> part.withType(withoutUnknown(part.type())))
                .toList());
  }
}
