package dev.thaw.cli.internal.input.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ColumnProfile;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.internal.base.option.Option;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a CSV file, as text. An empty field and {@code \N} are null unless they are in
 * quotes, or another null literal is given.
 */
public final class NamedCsvRecords extends TextRecords {
  public static final Option<Character> DELIMITER = CsvDialect.DELIMITER;
  public static final Option<Character> ESCAPE = CsvDialect.ESCAPE;
  public static final Option<String> NULL_LITERAL = CsvFields.NULL_LITERAL;

  /** The line of the header, or 0 if there is none. */
  public static final Option<Integer> HEADER_LINE = Option.integer("header-line", 0);

  private record Opened(
      CsvLayout layout, CsvDialect.Records records, CsvRows rows, List<String> names) {}

  private final ValueOptions options;
  private final List<String> tableColumns;
  private final @Nullable String nullLiteral;
  private @Nullable Opened opened;
  private boolean isHeaderQuoted;
  private boolean hasRow;
  private long titles;
  private long emptyRows;
  private long repeatedHeaders;

  private NamedCsvRecords(
      ListedFile file, Charset encoding, ValueOptions options, List<String> tableColumns) {
    super(file, encoding);
    this.options = options;
    this.tableColumns = tableColumns;
    this.nullLiteral = options.find(NULL_LITERAL);
  }

  /** {@code tableColumns} is empty for a table that does not exist yet. */
  public static NamedCsvRecords open(
      ListedFile file, Charset encoding, ValueOptions options, List<String> tableColumns) {
    NamedCsvRecords records = new NamedCsvRecords(file, encoding, options, tableColumns);
    records.open();
    return records;
  }

  @Override
  void start(BufferedReader text) throws IOException {
    CsvLayout layout =
        new CsvHeaderSearch(file, options.find(HEADER_LINE), tableColumns)
            .layout(CsvSample.of(file, text, options));
    CsvDialect.Records records = layout.dialect().read(text);
    CsvRows rows = new CsvRows(records, layout, new ReadRequest(layout.columns(), false), options);
    opened = new Opened(layout, records, rows, layout.columns().getFieldNames());
    for (int left = layout.skipped(); left > 0; left--) {
      List<String> fields = requireNonNull(records.next());
      titles += left > 1 && CsvRows.filledWidth(fields) > 0 ? 1 : 0;
      isHeaderQuoted = records.quoted().get(0);
    }
  }

  @Override
  public List<String> names() {
    return requireNonNull(opened).names();
  }

  /** The names that were made up for columns to which the header gives none. */
  public List<String> unnamed() {
    List<String> header = requireNonNull(opened).layout().header();
    return IntStream.range(0, Math.min(header.size(), names().size()))
        .filter(i -> header.get(i).isBlank())
        .mapToObj(names()::get)
        .toList();
  }

  public char delimiter() {
    return requireNonNull(opened).layout().dialect().delimiter();
  }

  /** Counts the lines so far that were not taken as rows, such as "2 empty rows". */
  public List<String> skipped() {
    return Stream.of(
            Text.count(titles, "title line"),
            Text.count(emptyRows, "empty row"),
            Text.count(repeatedHeaders, "repeated header"))
        .filter(count -> !count.startsWith("0"))
        .toList();
  }

  @Override
  @Nullable ObjectNode read() throws IOException {
    Opened csv = requireNonNull(opened);
    boolean hasHeader = !csv.layout().header().isEmpty();
    for (List<String> fields; (fields = csv.records().next()) != null; ) {
      BitSet quoted = csv.records().quoted();
      if (CsvRows.filledWidth(fields) == 0 && quoted.isEmpty()) {
        // A blank line cannot be a row of several columns.
        emptyRows += fields.size() > 1 || names().size() == 1 ? 1 : 0;
      } else if (hasHeader && quoted.get(0) == isHeaderQuoted && csv.rows().takeAsHeader(fields)) {
        repeatedHeaders++;
      } else {
        checkWidth(csv.rows(), fields);
        ObjectNode row = JsonValues.object();
        int[] positions = csv.rows().positions();
        for (int i = 0; i < positions.length; i++) {
          row.set(names().get(i), value(fields.get(positions[i]), quoted.get(positions[i])));
        }
        return row;
      }
    }
    return null;
  }

  private void checkWidth(CsvRows rows, List<String> fields) {
    try {
      rows.checkWidth(fields);
      hasRow = true;
    } catch (BadValue e) {
      throw hasRow
          ? e
          : new BadValue(
              e.problem() + " If this line is the header, add --header-line " + line() + ".");
    }
  }

  private JsonNode value(String text, boolean isQuoted) {
    if (isQuoted) {
      return TextNode.valueOf(text);
    } else if (nullLiteral == null
        ? text.isEmpty() || text.equals("\\N")
        : text.equals(nullLiteral)) {
      return NullNode.getInstance();
    }
    return nullLiteral == null && text.equals(ColumnProfile.NULL_WORD.asText())
        ? ColumnProfile.NULL_WORD
        : TextNode.valueOf(text);
  }

  @Override
  public long line() {
    return opened == null ? 1 : opened.records().line();
  }
}
