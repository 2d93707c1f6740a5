package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.row.ChangeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Prints a header and rows as RFC 4180 has them. A null is an empty field, and an empty text is
 * {@code ""}. Text is quoted wherever {@code thaw load} would otherwise read something else.
 */
final class CsvPrinter implements Printer {
  private static final Pattern NEEDS_QUOTES =
      Pattern.compile(
          "[,;\\t|\"\\r\\n\\uFEFF]|^[\\x00-\\x20\\p{Z}]|[\\x00-\\x20\\p{Z}]\\z|^(NULL|\\\\N|)\\z");

  private final Set<String> names;
  private final boolean changes;
  private final Output out;

  CsvPrinter(List<String> header, boolean changes, Output out) {
    this.names = header.stream().map(Text::looseName).collect(Collectors.toSet());
    this.changes = changes;
    this.out = out;
    out.line(header.stream().map(CsvPrinter::field).collect(Collectors.joining(",")));
  }

  @Override
  public void print(ChangeKind kind, ObjectNode row) {
    List<String> fields = new ArrayList<>();
    if (changes) {
      fields.add(kind.symbol());
    }
    for (JsonNode value : row) {
      String text = JsonValues.toBareText(value);
      // Without quotes, the row might pass for a repeated header.
      boolean isName = fields.isEmpty() && names.contains(Text.looseName(text));
      fields.add(value.isNull() ? "" : isName ? quoted(text) : field(text));
    }
    if (fields.stream().allMatch(String::isEmpty)) {
      // A line without any value would be skipped as an empty one.
      fields.set(0, "\\N");
    }
    out.line(String.join(",", fields));
  }

  private static String field(String text) {
    return NEEDS_QUOTES.matcher(text).find() ? quoted(text) : text;
  }

  private static String quoted(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }

  @Override
  public void flush() {
    out.flush();
  }
}
