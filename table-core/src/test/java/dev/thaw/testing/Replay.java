package dev.thaw.testing;

import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Applies a changelog strictly: whatever a correct one cannot contain fails at once. */
public final class Replay {
  private final Function<Row, Object> keyOf;
  private final Map<Object, List<Row>> live = new HashMap<>();
  private final Set<Object> halfUpdated = new HashSet<>();
  private final boolean unique;

  private Replay(Function<Row, Object> keyOf, boolean unique) {
    this.keyOf = keyOf;
    this.unique = unique;
  }

  /** For a table whose first column is its key: one row per key, and each -U followed by its +U. */
  public static Replay byFirstColumn() {
    return new Replay(row -> row.get(0), true);
  }

  /** For any table: a row is only retracted while it is there. */
  public static Replay asMultiset() {
    return new Replay(row -> row, false);
  }

  public Replay starting(Collection<Row> rows) {
    rows.forEach(row -> apply(new Change(ChangeKind.INSERT, row)));
    return this;
  }

  public Replay applyAll(Collection<Change> changes) {
    changes.forEach(this::apply);
    return this;
  }

  public void apply(Change change) {
    Object key = keyOf.apply(change.row());
    List<Row> rows = live.computeIfAbsent(key, unused -> new ArrayList<>());
    if (unique) {
      require(
          halfUpdated.remove(key) == (change.kind() == ChangeKind.UPDATE_AFTER),
          change,
          "breaks an update pair");
      require(rows.isEmpty() == change.kind().adds(), change, "meets " + rows);
      if (change.kind() == ChangeKind.UPDATE_BEFORE) {
        halfUpdated.add(key);
      }
    }
    require(
        change.kind().adds() ? rows.add(change.row()) : rows.remove(change.row()),
        change,
        "retracts a row that is not there");
  }

  public List<Row> rows() {
    return live.values().stream().flatMap(List::stream).toList();
  }

  /** How often each row occurs, for comparing large lists in any order. */
  public static Map<Row, Long> counts(Collection<Row> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }

  private static void require(boolean holds, Change change, String problem) {
    if (!holds) {
      throw new AssertionError(change + " " + problem);
    }
  }
}
