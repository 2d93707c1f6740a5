package dev.thaw.cli.internal.input.format;

import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ColumnNames;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A CSV record read as column names.
 *
 * @param positions for each column, the field that names it, or -1
 */
record CsvHeader(List<String> columns, List<String> fields, int[] positions) {
  static CsvHeader of(List<String> columns, List<String> fields) {
    return new CsvHeader(columns, fields, ColumnNames.positions(columns, fields));
  }

  int matches() {
    return (int) Arrays.stream(positions).filter(position -> position >= 0).count();
  }

  boolean namesAll() {
    return matches() == columns.size();
  }

  /** Whether it names so many columns that it is unlikely to be a row of data. */
  boolean namesMost() {
    return matches() * 2 >= columns.size() && (matches() > 1 || !namesAnyOutOfPlace());
  }

  boolean namesAnyOutOfPlace() {
    return IntStream.range(0, positions.length)
        .anyMatch(i -> positions[i] >= 0 && positions[i] != i);
  }

  List<String> missing() {
    return IntStream.range(0, positions.length)
        .filter(i -> positions[i] < 0)
        .mapToObj(columns::get)
        .toList();
  }

  /** The positions of a header that names all columns, each once. */
  int[] checkedPositions() {
    for (int column = 0; column < positions.length; column++) {
      String name = fields.get(positions[column]).strip();
      if (fields.stream().map(String::strip).filter(name::equals).count() > 1) {
        throw new BadValue("The header names it twice. Rename one.").in(columns.get(column));
      }
    }
    return positions;
  }

  /** Whether a space follows each delimiter. */
  boolean isSpaced() {
    return fields.size() > 1 && fields.stream().skip(1).allMatch(field -> field.startsWith(" "));
  }
}
