package dev.thaw.cli.internal.input.load;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.format.NamedRecords;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.JavaConverters;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts the records of one file to a table's rows. */
final class FileRows {
  private final FileSurvey file;
  private final List<Field> columns;
  private final boolean mergesColumns;

  // For each column, the file's name for it and its converter, or null if the file lacks it.
  private final @Nullable String[] names;
  private final JavaConverters.@Nullable Converter[] converters;
  private final @Nullable Object[] defaults;

  /** Refuses a file that has a column which the table lacks, or that lacks a required one. */
  FileRows(FileSurvey file, List<Field> columns, boolean settlesNumbers, boolean mergesColumns) {
    this.mergesColumns = mergesColumns;
    this.file = file;
    this.columns = columns;
    this.names = new String[columns.size()];
    this.converters = new JavaConverters.Converter[columns.size()];
    this.defaults = columns.stream().map(DefaultValues::onWrite).toArray();
    List<String> columnNames = columns.stream().map(Field::name).toList();
    Map<String, String> columnsByName = file.columnsByName(columnNames);
    Map<String, Type> types = new HashMap<>();
    for (String name : file.names()) {
      int position = columnNames.indexOf(columnsByName.getOrDefault(name, ""));
      if (position < 0) {
        throw file.problem(
            name,
            ("The table has no such column, only %s. Add it with ALTER TABLE, or leave it out with"
                    + " --skip-columns.")
                .formatted(columnNames));
      }
      names[position] = name;
      types.put(name, columns.get(position).type());
    }
    if (settlesNumbers) {
      file.settleNumbers(types::get);
    }
    file.settleNulls(name -> Objects.requireNonNull(types.get(name)));
    for (int i = 0; i < names.length; i++) {
      Field column = columns.get(i);
      if (names[i] != null) {
        converters[i] = file.converter(names[i], column);
      } else if (column.required() && defaults[i] == null && file.rows() > 0) {
        throw new InvalidInputException(
            "%s lacks the column '%s', which is NOT NULL or is part of the key. It has %s."
                .formatted(file.file(), column.name(), file.names()));
      }
    }
  }

  /** The table's columns that the file has, or that it lacks. */
  List<String> columns(boolean inFile) {
    return IntStream.range(0, names.length)
        .filter(i -> (names[i] != null) == inFile)
        .mapToObj(i -> columns.get(i).name())
        .toList();
  }

  FileSurvey survey() {
    return file;
  }

  void forEach(Consumer<Row> action, LoadProgress progress) throws IOException {
    progress.start(file.file());
    long rows = 0;
    try (NamedRecords records = file.open()) {
      for (ObjectNode record; (record = records.next()) != null; rows++) {
        action.accept(row(record, records));
        progress.rowRead(records);
      }
    }
    File now = new File(file.file().path().getPath());
    if (rows != file.rows()
        || now.length() != file.file().size()
        || now.lastModified() != file.file().modified()) {
      throw new InvalidInputException(
          file.file() + " changed while it was read. Load it when it is complete.");
    }
  }

  private Row row(ObjectNode record, NamedRecords records) {
    @Nullable Object[] values = defaults.clone();
    for (int i = 0; i < values.length; i++) {
      String name = names[i];
      JavaConverters.Converter converter = converters[i];
      if (name != null && converter != null) {
        try {
          if (mergesColumns
              && defaults[i] != null
              && record.path(name).isMissingNode()
              && !file.isFromFolder(name)) {
            throw new BadValue(
                "The row lacks it, and its default would be merged into the stored value. Load the"
                    + " rows that lack it from a file of their own.");
          }
          values[i] = converter.convert(record.path(name));
        } catch (BadValue e) {
          throw records.problem(e.in(name));
        }
      }
    }
    return Row.of(values);
  }
}
