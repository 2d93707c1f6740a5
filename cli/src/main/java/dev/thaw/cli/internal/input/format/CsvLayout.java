package dev.thaw.cli.internal.input.format;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.internal.base.option.Option;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The delimiter and header of a CSV file, as detected from its start.
 *
 * @param skipped the number of records up to and including the header
 * @param header the header's fields, or empty
 * @param positions for each column, the field that holds it
 */
record CsvLayout(
    CsvDialect dialect, RowType columns, int skipped, List<String> header, int[] positions) {
  static final Option<Boolean> HEADER = Option.flag("header");

  /** Detects the layout from the start of the text, and resets the reader. */
  static CsvLayout of(ListedFile file, BufferedReader text, RowType columns, ValueOptions options)
      throws IOException {
    List<CsvSample> samples = CsvSample.of(file, text, options);
    Boolean declared = options.find(HEADER);
    if (!Boolean.FALSE.equals(declared) && columns.getFieldCount() > 0) {
      for (CsvSample sample : samples) {
        CsvLayout named = byName(file, sample, columns);
        if (named != null) {
          return named;
        }
      }
    }
    CsvSample sample = likeliest(samples, columns);
    int[] inOrder = IntStream.range(0, columns.getFieldCount()).toArray();
    if (sample.first() < 0 || Boolean.FALSE.equals(declared)) {
      return new CsvLayout(sample.dialect(), columns, 0, List.of(), inOrder);
    }
    CsvSample.Line first = sample.lines().get(sample.first());
    CsvHeader header = CsvHeader.of(columns.getFieldNames(), first.fields());
    boolean isInOrder = first.filled() == inOrder.length && !header.namesAnyOutOfPlace();
    if (declared != null && isInOrder) {
      return new CsvLayout(sample.dialect(), columns, sample.first() + 1, first.fields(), inOrder);
    } else if (declared != null || (header.matches() > 0 && header.namesMost())) {
      String problem =
          "The header %s does not name the columns %s. Declare the columns as the file names them"
                  .formatted(first.fields(), header.missing())
              + (isInOrder ? ", or add 'csv.header'='true' to take them by position." : ".")
              + " If the line is a row of data, add 'csv.header'='false'.";
      throw file.problem(first.number(), "", problem);
    }
    return new CsvLayout(sample.dialect(), columns, 0, List.of(), inOrder);
  }

  /** Looks for a header that names every column and has no data above it. */
  private static @Nullable CsvLayout byName(ListedFile file, CsvSample sample, RowType columns) {
    for (int i = 0; i < sample.lines().size(); i++) {
      CsvSample.Line line = sample.lines().get(i);
      CsvHeader header = CsvHeader.of(columns.getFieldNames(), line.fields());
      if (header.namesAll()) {
        CsvDialect dialect = sample.dialect().after(header);
        try {
          return new CsvLayout(dialect, columns, i + 1, line.fields(), header.checkedPositions());
        } catch (BadValue e) {
          throw file.problem(line.number(), e.column(), e.problem());
        }
      } else if (mayBeData(line, columns, sample.dialect().options())) {
        return null;
      }
    }
    return null;
  }

  private static boolean mayBeData(CsvSample.Line line, RowType columns, ValueOptions options) {
    // A title line has one field, and a line of export metadata two: a name and a value.
    return line.filled() >= Math.max(3, columns.getFieldCount())
        || (line.filled() > 0
            && line.fields().size() == columns.getFieldCount()
            && new CsvFields(columns, options).fit(line.fields()));
  }

  /**
   * Prefers the delimiter that gives one field for each column, and then the one that gives most.
   */
  private static CsvSample likeliest(List<CsvSample> samples, RowType columns) {
    boolean hasLists =
        columns.getChildren().stream().anyMatch(type -> type.is(LogicalTypeFamily.CONSTRUCTED));
    CsvSample widest = samples.get(0);
    for (CsvSample sample : samples) {
      // A semicolon also separates the elements of an array.
      if (hasLists && sample.dialect().delimiter() == ';') {
        continue;
      }
      if (sample.width() == columns.getFieldCount()) {
        return sample;
      } else if (sample.width() > widest.width()) {
        widest = sample;
      }
    }
    return widest;
  }
}
