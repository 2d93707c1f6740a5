package dev.thaw.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.row.ChangeKind;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Applies a changelog to a table of rows in memory, and draws its current contents. */
public final class LiveTable implements Printer {
  private static final int MAX_ROWS = 100_000;

  private final List<String> columns;
  private final NavigableMap<Long, ObjectNode> rowsByPlace = new TreeMap<>();
  private final Map<ObjectNode, NavigableSet<Long>> placesByRow = new HashMap<>();
  private long nextPlace;
  private @Nullable Long vacated;
  private boolean forgotRows;

  public LiveTable(List<String> columns) {
    this.columns = columns;
  }

  /** An updated row keeps its place. */
  @Override
  public synchronized void print(ChangeKind kind, ObjectNode row) {
    if (kind == ChangeKind.UPDATE_BEFORE || kind == ChangeKind.DELETE) {
      vacated = remove(row);
      return;
    }
    long place = kind == ChangeKind.UPDATE_AFTER && vacated != null ? vacated : nextPlace++;
    vacated = null;
    rowsByPlace.put(place, row);
    placesByRow.computeIfAbsent(row, key -> new TreeSet<>()).add(place);
    if (rowsByPlace.size() > MAX_ROWS) {
      remove(rowsByPlace.firstEntry().getValue());
      forgotRows = true;
    }
  }

  private @Nullable Long remove(ObjectNode row) {
    NavigableSet<Long> places = placesByRow.get(row);
    if (places == null) {
      return null;
    }
    Long place = places.pollFirst();
    rowsByPlace.remove(place);
    if (places.isEmpty()) {
      placesByRow.remove(row);
    }
    return place;
  }

  @Override
  public void flush() {}

  /** Returns the header and the newest rows, in at most {@code height} lines. */
  public synchronized List<String> lines(int height, Screen screen) {
    int headerAndNote = 3;
    List<ObjectNode> shown =
        new ArrayList<>(
            rowsByPlace.descendingMap().values().stream()
                .limit(Math.max(0, height - headerAndNote))
                .toList());
    Collections.reverse(shown);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Output out = new Output(text, new Screen(OutputStream.nullOutputStream(), screen.isColoured()));
    Printer table = new TablePrinter(columns, false, out);
    shown.forEach(row -> table.print(ChangeKind.INSERT, row));
    table.flush();
    if (shown.size() < rowsByPlace.size()) {
      String total = (forgotRows ? "at least " : "") + Text.count(rowsByPlace.size(), "row");
      out.line("The last " + shown.size() + " of " + total + ".");
      out.flush();
    }
    return text.toString(UTF_8).lines().toList();
  }
}
