package dev.thaw.cli.internal.input.format;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.CsvSample.Line;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.ColumnProfile;
import dev.thaw.error.InvalidInputException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the delimiter and the header of a CSV file whose columns are not declared.
 *
 * @param headerLine the line that the user gave, 0 for no header, or null to search
 * @param tableColumns empty for a table that does not exist yet
 */
record CsvHeaderSearch(ListedFile file, @Nullable Integer headerLine, List<String> tableColumns) {
  /** A title has one field, and a line of export metadata two: a name and a value. */
  private static final int MAX_TITLE_FIELDS = 2;

  /** Returns a layout whose columns are the file's, all of them text. */
  CsvLayout layout(List<CsvSample> samples) {
    CsvSample sample = likeliest(samples);
    List<Line> lines = body(sample);
    if (lines.isEmpty()) {
      if (headerLine != null && headerLine > 0) {
        throw noHeaderOnLine();
      }
      // With no columns, a row beyond the sample is refused.
      return layout(sample.dialect(), 0, List.of(), headerLine == null ? List.of() : tableColumns);
    } else if (headerLine != null && headerLine == 0) {
      List<String> unnamed = Collections.nCopies(lines.get(0).fields().size(), "");
      return layout(
          sample.dialect(), 0, List.of(), tableColumns.isEmpty() ? names(unnamed) : tableColumns);
    } else if (headerLine != null && lines.get(0).number() != headerLine) {
      throw noHeaderOnLine();
    }
    Line header = headerLine == null ? checked(header(lines)) : lines.get(0);
    List<String> names = names(header.fields().subList(0, CsvRows.filledWidth(header.fields())));
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw file.problem(header.number(), name, "The header names it twice. Rename one.");
      }
    }
    CsvDialect dialect = sample.dialect().after(CsvHeader.of(names, header.fields()));
    return layout(dialect, sample.lines().indexOf(header) + 1, header.fields(), names);
  }

  private InvalidInputException noHeaderOnLine() {
    return new InvalidInputException(
        "%s has no header on line %d, or too many lines above it. Correct --header-line, or remove those lines."
            .formatted(file, headerLine));
  }

  private static CsvLayout layout(
      CsvDialect dialect, int skipped, List<String> header, List<String> names) {
    RowType columns =
        new RowType(
            names.stream()
                .map(name -> new RowType.RowField(name, VarCharType.STRING_TYPE))
                .toList());
    return new CsvLayout(
        dialect, columns, skipped, header, IntStream.range(0, names.size()).toArray());
  }

  private static List<String> names(List<String> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> fields.get(i).isBlank() ? "column_" + (i + 1) : fields.get(i).strip())
        .toList();
  }

  /** The lines that are not empty, from the given header on. */
  private List<Line> body(CsvSample sample) {
    return sample.lines().stream()
        .filter(line -> line.filled() > 0 && (headerLine == null || line.number() >= headerLine))
        .toList();
  }

  /** Prefers a delimiter that gives the table's columns, and then one that divides lines evenly. */
  private CsvSample likeliest(List<CsvSample> samples) {
    Comparator<List<Line>> byFit =
        Comparator.<List<Line>, Boolean>comparing(
                lines ->
                    !lines.isEmpty() && !tableColumns.isEmpty() && ofTable(lines.get(0)).namesAll())
            .thenComparingDouble(
                lines ->
                    usualWidth(lines) < 2
                        ? 0
                        : (double) count(lines, usualWidth(lines)) / lines.size())
            .thenComparingInt(lines -> lines.isEmpty() ? 0 : lines.get(0).fields().size())
            .thenComparingInt(CsvHeaderSearch::usualWidth);
    CsvSample best = Collections.max(samples, Comparator.comparing(this::body, byFit));
    List<CsvSample> even = samples.stream().filter(sample -> isEven(body(sample))).toList();
    if (even.size() > 1 && (body(best).isEmpty() || ofTable(body(best).get(0)).matches() == 0)) {
      throw new InvalidInputException(
          "%s can be divided at '%s' or at '%s'. Name one with --delimiter."
              .formatted(
                  file, even.get(0).dialect().delimiter(), even.get(1).dialect().delimiter()));
    }
    return best;
  }

  /** Whether all lines have the same number of fields, and none was divided within quotes. */
  private static boolean isEven(List<Line> lines) {
    return usualWidth(lines) > 1
        && count(lines, usualWidth(lines)) == lines.size()
        && lines.get(0).fields().stream().noneMatch(field -> field.contains("\""));
  }

  private static int usualWidth(List<Line> lines) {
    return lines.stream()
        .map(line -> line.fields().size())
        .max(
            Comparator.<Integer>comparingLong(width -> count(lines, width))
                .thenComparingInt(width -> width))
        .orElse(0);
  }

  private static long count(List<Line> lines, int width) {
    return lines.stream().filter(line -> line.fields().size() == width).count();
  }

  private CsvHeader ofTable(Line line) {
    return CsvHeader.of(tableColumns, line.fields());
  }

  /** The first line, unless there is evidence that it is a title. */
  private Line header(List<Line> lines) {
    int usual = usualWidth(lines);
    int widest =
        lines.stream().mapToInt(line -> CsvRows.filledWidth(line.fields())).max().orElse(0);
    if (ofTable(lines.get(0)).matches() > 0 && ofTable(lines.get(0)).namesMost()) {
      return lines.get(0);
    }
    for (int at = 0; at < lines.size(); at++) {
      Line line = lines.get(at);
      int filled = CsvRows.filledWidth(line.fields());
      boolean isComment = line.fields().get(0).startsWith("#") && line.fields().size() != usual;
      boolean isAboveGap = at + 1 < lines.size() && lines.get(at + 1).number() > line.number() + 1;
      boolean isShort = filled < Math.min(widest, usual) || (isAboveGap && looksLikeRow(line));
      if (!isComment && !(isShort && filled <= MAX_TITLE_FIELDS)) {
        return at == 0 || isHeaderBelowTitles(lines, at) ? line : lines.get(0);
      }
    }
    return lines.get(0);
  }

  private boolean isHeaderBelowTitles(List<Line> lines, int at) {
    Line header = lines.get(at);
    if (ofTable(header).matches() > 0 && ofTable(header).namesMost()) {
      return true;
    } else if (looksLikeRow(header)) {
      return false;
    }
    List<Line> below = lines.subList(at + 1, lines.size());
    boolean isAboveRows = most(below, CsvHeaderSearch::looksLikeRow);
    boolean isBelowGap = header.number() > lines.get(at - 1).number() + 1;
    return lines.subList(0, at).stream()
        .allMatch(
            title -> {
              // Else the "header" may be a row with a stray note beside it.
              int width = CsvRows.filledWidth(title.fields());
              boolean standsOut =
                  isAboveRows || most(below, line -> CsvRows.filledWidth(line.fields()) > width);
              // A bare word may head one column, whose values contain the delimiter.
              boolean isTitle =
                  title.filled() == 1
                      ? isAboveRows || title.fields().size() > 1
                      : isAboveRows && looksLikeRow(title);
              return title.fields().get(0).startsWith("#")
                  || (standsOut && (isBelowGap || isTitle));
            });
  }

  private static boolean most(List<Line> lines, Predicate<Line> test) {
    return lines.stream().filter(test).count() * 2 > lines.size();
  }

  /**
   * Whether it has a number, a boolean or a date, other than the run of years that heads a pivot
   * table.
   */
  private static boolean looksLikeRow(Line line) {
    List<String> typed =
        line.fields().stream().filter(ColumnProfile::looksTyped).map(String::strip).toList();
    boolean areYears =
        typed.size() > 1
            && typed.stream().allMatch(text -> text.matches("(19|20)\\d\\d"))
            && IntStream.range(1, typed.size())
                .allMatch(
                    i -> Integer.parseInt(typed.get(i)) == Integer.parseInt(typed.get(i - 1)) + 1);
    return !typed.isEmpty() && !areYears;
  }

  /** Taking a row for the header would lose it. */
  private Line checked(Line header) {
    if (ofTable(header).matches() > 0 || (tableColumns.isEmpty() && !looksLikeRow(header))) {
      return header;
    }
    throw file.problem(
        header.number(),
        "",
        BadValue.shown(String.join(", ", header.fields()))
            + (tableColumns.isEmpty()
                ? " looks like a row, not a header."
                : " names none of the columns " + tableColumns + ".")
            + " Add --no-header if the file has none, or give the header's line with"
            + " --header-line.");
  }
}
