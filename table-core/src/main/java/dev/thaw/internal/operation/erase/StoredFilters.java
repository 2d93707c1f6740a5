package dev.thaw.internal.operation.erase;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.MissingFileException;
import dev.thaw.internal.data.condition.ColumnPredicate;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.edit.OverwriteSummary;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.schema.Field;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the snapshots whose summary has an overwrite's filter that spells out something of the
 * erased rows, under any operator. That is a value which the erasure asks for, or one which an
 * erased row has and no row that stays.
 */
final class StoredFilters {
  private record Value(int fieldId, Object scalar) {}

  private final ErasedRows rows;
  // Kept over all rounds, since the files that show it are deleted.
  private final Set<Value> onlyOfErasedRows = new HashSet<>();

  StoredFilters(ErasedRows rows) {
    this.rows = rows;
  }

  /** Looks for the values of a version's filters in the data files that hold erased rows. */
  void update(Differ table, TableFiles files, Collection<ContentFile> affectedData) {
    Layout layout = files.layout();
    Map<Field, Set<Object>> wanted = new HashMap<>();
    table.metadata().history().snapshots().values().stream()
        .flatMap(snapshot -> testsOf(snapshot, layout))
        .forEach(
            test ->
                wanted.computeIfAbsent(test.field(), f -> new HashSet<>()).addAll(test.literals()));
    if (wanted.isEmpty()) {
      return;
    }
    Set<Map.Entry<Field, Object>> found = new HashSet<>();
    for (ContentFile file : affectedData) {
      try (StoredRows stored = StoredRows.of(files, file)) {
        RoaringBitmap erased = RoaringBitmap.or(rows.matchesIn(stored), rows.keysIn(stored));
        wanted.forEach(
            (field, literals) ->
                stored.forEachValue(
                    field,
                    erased,
                    value -> {
                      if (literals.contains(value)) {
                        found.add(Map.entry(field, value));
                      }
                    }));
      } catch (MissingFileException deletedSince) {
        // It was searched in the round that found it.
      }
    }
    found.stream()
        .filter(value -> !rows.staysWith(table, value.getKey(), value.getValue()))
        .forEach(value -> onlyOfErasedRows.add(new Value(value.getKey().id(), value.getValue())));
  }

  boolean isAffected(StoredSnapshot snapshot, Layout layout) {
    return testsOf(snapshot, layout)
        .anyMatch(
            test ->
                test.literals().stream()
                    .anyMatch(
                        literal ->
                            rows.asksFor(test.field(), literal)
                                || onlyOfErasedRows.contains(
                                    new Value(test.field().id(), literal))));
  }

  /** The tests with values, each of its field's latest type. The field may have been dropped. */
  private static Stream<ColumnPredicate> testsOf(StoredSnapshot snapshot, Layout layout) {
    Condition written = OverwriteSummary.filterOf(snapshot, layout.schemaOf(snapshot));
    if (written == null) {
      return Stream.empty();
    }
    return written.fieldIds().stream()
        .flatMap(
            id ->
                layout.schemaWith(id).stream()
                    .flatMap(
                        schema ->
                            requireNonNull(OverwriteSummary.filterOf(snapshot, schema)).tests())
                    .filter(test -> test.field().id() == id && !test.literals().isEmpty()));
  }
}
