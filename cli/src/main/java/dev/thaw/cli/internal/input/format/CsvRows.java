package dev.thaw.cli.internal.input.format;

import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.cli.internal.output.Text;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The format {@code csv}. */
final class CsvRows implements FileRowReader.Parser {
  private final CsvDialect.Records records;
  private final CsvLayout layout;
  private final List<String> columns;
  private final List<String> selected;
  private final CsvFields converter;
  private final boolean mayHaveHeaders;
  private final Set<String> headerNames;
  private final boolean emptyFieldsAreValues;

  private int toSkip;
  private int[] positions;

  /** How many fields may hold values. Any after them must be empty. */
  private int named;

  /** How many fields each row has, or 0 before the first. */
  private int width;

  CsvRows(CsvDialect.Records records, CsvLayout layout, ReadRequest request, ValueOptions options) {
    this.records = records;
    this.layout = layout;
    this.columns = layout.columns().getFieldNames();
    this.selected = request.columns().getFieldNames();
    this.converter = new CsvFields(request.columns(), options);
    this.mayHaveHeaders = !Boolean.FALSE.equals(options.find(CsvLayout.HEADER));
    this.headerNames =
        Stream.concat(columns.stream(), layout.header().stream())
            .map(Text::looseName)
            .collect(Collectors.toSet());
    this.emptyFieldsAreValues =
        "".equals(options.find(CsvFields.NULL_LITERAL))
            || layout.columns().getChildren().stream().allMatch(CsvFields::hasEmptyValue);
    this.toSkip = layout.skipped();
    this.positions = selectedOf(layout.positions());
    this.named = layout.header().isEmpty() ? columns.size() : filledWidth(layout.header());
  }

  private int[] selectedOf(int[] all) {
    return selected.stream().mapToInt(name -> all[columns.indexOf(name)]).toArray();
  }

  @Override
  public @Nullable RowData next() throws IOException {
    for (List<String> fields = records.next(); fields != null; fields = records.next()) {
      if (toSkip > 0) {
        toSkip--;
      } else if (!isEmptyRow(fields) && !takeAsHeader(fields)) {
        return row(fields);
      }
    }
    return null;
  }

  /** For each column, the field that holds it since the last header. */
  int[] positions() {
    return positions;
  }

  private RowData row(List<String> fields) {
    boolean mayBeHeader = width == 0 && layout.header().isEmpty() && mayHaveHeaders;
    try {
      checkWidth(fields);
      return converter.row(fields, positions);
    } catch (BadValue e) {
      if (!mayBeHeader) {
        throw e;
      }
      BadValue advised =
          new BadValue(e.problem() + " If this line is a header, add 'csv.header'='true'.");
      throw e.column().isEmpty() ? advised : advised.in(e.column());
    }
  }

  /**
   * A trailing delimiter is allowed only if every row has it. In just one row, it may mean that a
   * value contains an unquoted delimiter and the last value is empty.
   */
  void checkWidth(List<String> fields) {
    int expected = width == 0 ? Math.max(named, layout.header().size()) : width;
    boolean fits = width == 0 ? fields.size() >= named : fields.size() == width;
    if (!fits || filledWidth(fields) > named) {
      String delimiter = BadValue.shown(String.valueOf(layout.dialect().delimiter()));
      throw new BadValue(
          "The row has %d fields where %d are expected. Check for a missing value, a %s in a value"
                  .formatted(fields.size(), fits ? named : expected, delimiter)
              + " that lacks quotes, or another "
              + layout.dialect().options().advice("'csv.field-delimiter'.", "--delimiter."));
    }
    width = fields.size();
  }

  private boolean isEmptyRow(List<String> fields) {
    if (filledWidth(fields) > 0) {
      return false;
    } else if (!layout.header().isEmpty() || fields.size() != columns.size()) {
      return true;
    } else if (emptyFieldsAreValues) {
      return false;
    } else if (fields.size() == 1) {
      return true;
    }
    throw new BadValue(
        "The row has only empty fields. Remove it, or add 'csv.null-literal'='' to read it as a"
            + " row of nulls.");
  }

  /** Accepts a repeated header, as found in files that were concatenated. */
  boolean takeAsHeader(List<String> fields) {
    if (!mayHaveHeaders
        || columns.size() < 2
        || !headerNames.contains(Text.looseName(fields.get(0)))) {
      return false;
    }
    CsvHeader header = CsvHeader.of(columns, fields);
    if (!header.namesAll()) {
      return fields.equals(layout.header());
    } else if (layout.header().isEmpty()) {
      throw new BadValue(
          "This line is a header, but the lines above it look like rows. Remove them or it, or"
              + " add 'csv.header'='false' if it is a row of data.");
    }
    positions = selectedOf(header.checkedPositions());
    named = filledWidth(fields);
    width = 0;
    return true;
  }

  /** The number of fields without the empty ones at the end. */
  static int filledWidth(List<String> fields) {
    int width = fields.size();
    while (width > 0 && fields.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }
}
