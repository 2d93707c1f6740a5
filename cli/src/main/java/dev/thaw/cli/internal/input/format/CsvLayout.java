package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.internal.base.option.Option;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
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

  private static final int SAMPLE_CHARS = 1 << 17;
  private static final int SAMPLE_RECORDS = 30;

  private record Line(long number, List<String> fields) {
    long filled() {
      return fields.stream().filter(field -> !field.isBlank()).count();
    }
  }

  /** The first records of the file, as one dialect divides them. */
  private record Sample(CsvDialect dialect, List<Line> lines) {
    static Sample of(CsvDialect dialect, String text) throws IOException {
      List<Line> lines = new ArrayList<>();
      try (CsvDialect.Records records = dialect.read(new StringReader(text))) {
        List<String> fields;
        while (lines.size() < SAMPLE_RECORDS && (fields = records.next()) != null) {
          lines.add(new Line(records.line(), fields));
        }
      } catch (JsonProcessingException e) {
        // The dialect is wrong, or the sample ends inside quotes. A real error shows up later.
      }
      return new Sample(dialect, lines);
    }

    /** The index of the first record that is not empty, or -1. */
    int first() {
      return IntStream.range(0, lines.size())
          .filter(i -> lines.get(i).filled() > 0)
          .findFirst()
          .orElse(-1);
    }

    int width() {
      return first() < 0 ? 0 : lines.get(first()).fields().size();
    }
  }

  /** Detects the layout from the start of the text, and resets the reader. */
  static CsvLayout of(ListedFile file, BufferedReader text, RowType columns, ValueOptions options)
      throws IOException {
    char[] buffer = new char[(int) Math.min(SAMPLE_CHARS, file.size() * 100)];
    text.mark(buffer.length + 1);
    String start = new String(buffer, 0, IOUtils.read(text, buffer));
    text.reset();
    List<Sample> samples = new ArrayList<>();
    for (CsvDialect dialect : CsvDialect.candidates(options)) {
      samples.add(Sample.of(dialect, start));
    }
    Boolean declared = options.find(HEADER);
    if (!Boolean.FALSE.equals(declared) && columns.getFieldCount() > 0) {
      for (Sample sample : samples) {
        CsvLayout named = byName(file, sample, columns);
        if (named != null) {
          return named;
        }
      }
    }
    Sample sample = likeliest(samples, columns);
    int[] inOrder = IntStream.range(0, columns.getFieldCount()).toArray();
    if (sample.first() < 0 || Boolean.FALSE.equals(declared)) {
      return new CsvLayout(sample.dialect(), columns, 0, List.of(), inOrder);
    }
    Line first = sample.lines().get(sample.first());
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
  private static @Nullable CsvLayout byName(ListedFile file, Sample sample, RowType columns) {
    for (int i = 0; i < sample.lines().size(); i++) {
      Line line = sample.lines().get(i);
      CsvHeader header = CsvHeader.of(columns.getFieldNames(), line.fields());
      if (header.namesAll()) {
        CsvDialect dialect = sample.dialect();
        if (header.isSpaced() && dialect.options().find(CsvDialect.TRIM) == null) {
          dialect = new CsvDialect(dialect.options(), dialect.delimiter(), true);
        }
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

  private static boolean mayBeData(Line line, RowType columns, ValueOptions options) {
    // A title line has one field, and a line of export metadata two: a name and a value.
    return line.filled() >= Math.max(3, columns.getFieldCount())
        || (line.filled() > 0
            && line.fields().size() == columns.getFieldCount()
            && new CsvFields(columns, options).fit(line.fields()));
  }

  /**
   * Prefers the delimiter that gives one field for each column, and then the one that gives most.
   */
  private static Sample likeliest(List<Sample> samples, RowType columns) {
    boolean hasLists =
        columns.getChildren().stream().anyMatch(type -> type.is(LogicalTypeFamily.CONSTRUCTED));
    Sample widest = samples.get(0);
    for (Sample sample : samples) {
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
