package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.row.ChangeKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/**
 * Prints aligned columns. It buffers a page of rows to measure them, and repeats the header when a
 * page needs wider columns. No value is truncated.
 */
final class TablePrinter implements Printer {
  private static final int PAGE_ROWS = 1000;
  private static final int PAGE_CHARS = 1 << 20;

  /** A longer value overflows its column instead of widening it for every row. */
  private static final int MAX_WIDTH = 60;

  private final List<String> header = new ArrayList<>();
  private final boolean changes;
  private final Output out;
  private final int[] widths;
  private final boolean[] numeric;
  private final List<List<String>> page = new ArrayList<>();
  private long pageChars;
  private boolean started;

  TablePrinter(List<String> columns, boolean changes, Output out) {
    if (changes) {
      header.add("op");
    }
    columns.forEach(name -> header.add(Text.withoutControls(name)));
    this.changes = changes;
    this.out = out;
    this.widths = header.stream().mapToInt(Text::width).toArray();
    this.numeric = new boolean[widths.length];
  }

  @Override
  public void print(ChangeKind kind, ObjectNode row) {
    List<String> cells = new ArrayList<>(widths.length);
    if (changes) {
      cells.add(kind.symbol());
    }
    for (JsonNode value : row) {
      numeric[cells.size()] |= value.isNumber();
      String cell = value.isNull() ? "NULL" : Text.withoutControls(JsonValues.toBareText(value));
      pageChars += cell.length();
      cells.add(cell);
    }
    page.add(cells);
    if (page.size() == PAGE_ROWS || pageChars > PAGE_CHARS) {
      printPage();
    }
  }

  @Override
  public void flush() {
    printPage();
    out.flush();
  }

  private void printPage() {
    if (widen() || !started) {
      if (started) {
        out.line("");
      }
      out.line(out.screen().styled(Screen.Style.BOLD, aligned(header)));
      List<String> rules = Arrays.stream(widths).mapToObj("-"::repeat).toList();
      out.line(out.screen().styled(Screen.Style.DIM, aligned(rules)));
      started = true;
    }
    page.forEach(this::printLine);
    page.clear();
    pageChars = 0;
  }

  /** Widens the columns to fit the page. Returns whether that moves any of them. */
  private boolean widen() {
    boolean moved = false;
    for (List<String> cells : page) {
      for (int i = 0; i < widths.length; i++) {
        int width = Math.min(MAX_WIDTH, Text.width(cells.get(i)));
        if (width > widths[i]) {
          widths[i] = width;
          moved |= numeric[i] || i < widths.length - 1;
        }
      }
    }
    return moved;
  }

  private void printLine(List<String> cells) {
    String line = aligned(cells);
    out.line(changes ? out.screen().styled(styleOf(cells.get(0)), line) : line);
  }

  private static Screen.Style styleOf(String op) {
    return switch (op) {
      case "+I" -> Screen.Style.GREEN;
      case "-U" -> Screen.Style.DIM;
      case "+U" -> Screen.Style.YELLOW;
      default -> Screen.Style.RED;
    };
  }

  private String aligned(List<String> cells) {
    StringJoiner line = new StringJoiner("  ");
    for (int i = 0; i < widths.length; i++) {
      String cell = cells.get(i);
      String padding = " ".repeat(Math.max(0, widths[i] - Text.width(cell)));
      line.add(numeric[i] ? padding + cell : i == widths.length - 1 ? cell : cell + padding);
    }
    return line.toString();
  }
}
