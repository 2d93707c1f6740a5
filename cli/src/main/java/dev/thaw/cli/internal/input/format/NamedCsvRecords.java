package dev.thaw.cli.internal.input.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ColumnProfile;
import dev.thaw.cli.internal.input.value.NullSpelling;
import dev.thaw.cli.internal.input.value.ValueOptions;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.internal.base.option.Option;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a CSV file, as text. The null literal is null unless it is in quotes. If none is
 * given, each {@link NullSpelling} is left undecided.
 */
public final class NamedCsvRecords extends TextRecords {
  public static final Option<Character> DELIMITER = CsvDialect.DELIMITER;
  public static final Option<Character> ESCAPE = CsvDialect.ESCAPE;
  public static final Option<String> NULL_LITERAL = CsvFields.NULL_LITERAL;

  /** The line of the header, or 0 if there is none. */
  public static final Option<Integer> HEADER_LINE = Option.integer("header-line", 0);

  private record Opened(
      CsvLayout layout, CsvDialect.Records records, CsvRows rows, List<String> names) {}

  private static final Pattern ESCAPE_SEQUENCE = Pattern.compile("\\\\([\\\\0nrt\"]|\\z)");

  private final ValueOptions options;
  private final List<String> tableColumns;
  private final @Nullable String nullLiteral;
  private final boolean hasBackslashEscapes;
  private @Nullable Opened opened;
  private @Nullable ObjectNode lastRow;
  private long firstEscapeLine;
  private boolean isHeaderQuoted;
  private long titles;
  private long emptyRows;
  private long repeatedHeaders;

  private NamedCsvRecords(
      ListedFile file, Charset encoding, ValueOptions options, List<String> tableColumns) {
    super(file, encoding);
    this.options = options;
    this.tableColumns = tableColumns;
    this.nullLiteral = options.find(NULL_LITERAL);
    this.hasBackslashEscapes = Objects.equals(options.find(ESCAPE), '\\');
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
    CsvDialect.Records records =
        layout.dialect().read(hasBackslashEscapes ? new BackslashReader(file, text) : text);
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

  /** The first line so far that would be read differently with a backslash as escape, or 0. */
  public long firstEscapeLine() {
    return firstEscapeLine;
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
      if (hasHeader) {
        removeByteOrderMark(csv.layout().header().get(0), fields, quoted);
      }
      if (CsvRows.filledWidth(fields) == 0 && quoted.isEmpty()) {
        // A blank line cannot be a row of several columns.
        emptyRows += fields.size() > 1 || names().size() == 1 ? 1 : 0;
      } else if (hasHeader && quoted.get(0) == isHeaderQuoted && csv.rows().takeAsHeader(fields)) {
        checkRepeatedHeader(csv, fields);
        repeatedHeaders++;
      } else {
        checkWidth(csv.rows(), fields);
        // This is how thaw scan writes a row of nulls. It says nothing about the other rows.
        boolean isAllNull =
            (nullLiteral == null || nullLiteral.isEmpty())
                && quoted.isEmpty()
                && fields.get(0).equals(NullSpelling.BACKSLASH_N.text())
                && fields.stream().skip(1).allMatch(String::isEmpty);
        ObjectNode row = JsonValues.object();
        int[] positions = csv.rows().positions();
        for (int i = 0; i < positions.length; i++) {
          int at = positions[i];
          row.set(
              names().get(i),
              isAllNull ? NullNode.getInstance() : value(fields.get(at), quoted.get(at)));
        }
        lastRow = row;
        return row;
      }
    }
    return null;
  }

  /** Concatenated files can have one before a header, where it hides the first name's quotes. */
  private void removeByteOrderMark(String firstName, List<String> fields, BitSet quoted) {
    String first = fields.get(0);
    if (!quoted.get(0)
        && first.startsWith("\uFEFF")
        && first.substring(1).equals(isHeaderQuoted ? '"' + firstName + '"' : firstName)) {
      fields.set(0, firstName);
      quoted.set(0, isHeaderQuoted);
    }
  }

  /** Among rows of text, only an exact copy of the header is sure to be no row. */
  private void checkRepeatedHeader(Opened csv, List<String> header) {
    if (header.equals(csv.layout().header())) {
      return;
    }
    Set<Integer> used = Arrays.stream(csv.rows().positions()).boxed().collect(Collectors.toSet());
    for (int i = 0; i < header.size(); i++) {
      if (!used.contains(i) && !header.get(i).isBlank()) {
        throw new BadValue("The first header lacks this column. Split the file at this line.")
            .in(header.get(i).strip());
      }
    }
    if (lastRow == null
        || lastRow.valueStream().map(JsonNode::asText).noneMatch(ColumnProfile::looksTyped)) {
      throw new BadValue(
          "This line may be a row or another header. Split the file here if it is a header, or else"
              + " "
              + (isHeaderQuoted
                  ? "remove the quotes of its first value."
                  : "put its first value in quotes."));
    }
  }

  private void checkWidth(CsvRows rows, List<String> fields) {
    try {
      rows.checkWidth(fields);
    } catch (BadValue e) {
      throw lastRow != null
          ? e
          : new BadValue(
              e.problem() + " If this line is the header, add --header-line " + line() + ".");
    }
  }

  private JsonNode value(String field, boolean isQuoted) {
    String text = field;
    if (hasBackslashEscapes) {
      if (field.equals(NullSpelling.BACKSLASH_N.text())) {
        // Its backslash was escaped.
        return TextNode.valueOf(field);
      }
      text = BackslashReader.decoded(field);
    } else if (firstEscapeLine == 0
        && text.indexOf('\\') >= 0
        && ESCAPE_SEQUENCE.matcher(text).find()) {
      firstEscapeLine = line();
    }
    if (isQuoted) {
      return TextNode.valueOf(text);
    } else if (nullLiteral == null) {
      return NullSpelling.node(text);
    }
    return text.equals(nullLiteral) ? NullNode.getInstance() : TextNode.valueOf(text);
  }

  @Override
  public long line() {
    return opened == null ? 1 : opened.records().line();
  }
}
