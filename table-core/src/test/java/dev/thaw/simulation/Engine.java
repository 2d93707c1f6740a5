package dev.thaw.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.thaw.row.Change;
import dev.thaw.row.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The ways to merge a key's changes, as the manual describes them, for rows of (id, region, v). */
enum Engine {
  NO_KEY,
  LAST,
  /** A change that is lost or doubled shows for ever. */
  SUM,
  NEWEST,
  PARTIAL;

  Map<String, String> properties() {
    return switch (this) {
      case NO_KEY, LAST -> Map.of();
      case SUM ->
          Map.of(
              "merge-engine", "aggregation",
              "fields.v.aggregate-function", "sum",
              "fields.region.ignore-retract", "true");
      case NEWEST -> Map.of("sequence.field", "v");
      case PARTIAL ->
          Map.of(
              "merge-engine", "partial-update", "partial-update.remove-record-on-delete", "true");
    };
  }

  /** The contents after one flush. */
  Contents written(Contents before, List<Change> changes) {
    if (this == NO_KEY) {
      return before.withRows(
          Stream.concat(before.rows().stream(), changes.stream().map(Change::row)).toList());
    }
    Map<Long, Row> rows = new TreeMap<>();
    before.rows().forEach(row -> rows.put((long) row.get(0), row));
    Map<Long, Long> newest = new HashMap<>(before.deleted());
    before.rows().forEach(row -> newest.put((long) row.get(0), valueOf(row)));
    Map<Long, Long> deletes = new HashMap<>();
    for (Change change : changes) {
      long id = (long) change.row().get(0);
      long value = valueOf(change.row());
      if (this != NEWEST || value >= newest.getOrDefault(id, Long.MIN_VALUE)) {
        newest.put(id, value);
        Row merged = rows.compute(id, (key, old) -> merged(old, change));
        deletes.compute(id, (key, old) -> this == NEWEST && merged == null ? value : null);
      }
    }
    before.deleted().forEach((id, value) -> deletes.merge(id, value, Math::max));
    return new Contents(new ArrayList<>(rows.values()), deletes);
  }

  private Row merged(Row stored, Change change) {
    Row row = change.row();
    Row old = requireNonNullElse(stored, Row.of(row.get(0), null, null));
    if (this == SUM) {
      return change.kind().adds()
          ? Row.of(row.get(0), row.get(1), valueOf(old) + valueOf(row))
          : Row.of(row.get(0), old.get(1), valueOf(old) - valueOf(row));
    } else if (!change.kind().adds()) {
      return null;
    }
    return this == PARTIAL
        ? Row.of(row.get(0), orElse(row.get(1), old.get(1)), orElse(row.get(2), old.get(2)))
        : row;
  }

  private static Object orElse(Object value, Object otherwise) {
    return value != null ? value : otherwise;
  }

  static long valueOf(Row row) {
    return (long) orElse(row.get(2), 0L);
  }
}
