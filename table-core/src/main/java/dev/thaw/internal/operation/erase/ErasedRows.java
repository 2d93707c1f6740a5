package dev.thaw.internal.operation.erase;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.condition.ColumnPredicate;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.operation.edit.RowPredicate;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Recognises the stored rows to erase, live or not: those that match the condition, and those with
 * an <i>erased key</i>. That is the key of a matching row, unless the key's current row does not
 * match and so stays.
 */
final class ErasedRows {
  private static final int BYTES_PER_KEY = 256;
  private static final Set<Filter.Operator> NAMING =
      Set.of(Filter.Operator.IN, Filter.Operator.STARTS_WITH);

  private final Condition condition;
  // Empty if keys say nothing more than the condition does.
  private final List<Field> key;
  private final long maxKeys;
  private final Set<List<Object>> matchedKeys = new HashSet<>();
  private Set<List<Object>> erasedKeys = Set.of();
  // Passes at least the erased keys.
  private Condition anyErasedKey = Condition.allOf(List.of());

  ErasedRows(Condition condition, Schema schema, long memoryBytes) {
    this.condition = condition;
    this.key =
        schema.keyIds().containsAll(condition.fieldIds())
            ? List.of()
            : schema.keyIds().stream().map(id -> schema.findField(id).orElseThrow()).toList();
    this.maxKeys = memoryBytes / BYTES_PER_KEY;
  }

  Condition condition() {
    return condition;
  }

  /** False only if the file's manifest entry shows that no row matches. */
  boolean mayMatch(ContentFile file, Layout layout) {
    // Thaw's equality deletes store only their key, so they cannot match on any other column.
    return mayPass(condition, file, layout)
        && (file.isData()
            || !FileNames.isOurs(Locations.name(file.location()))
            || condition.holds(test -> file.equalityIds().contains(test.field().id())));
  }

  /** False only if the file's manifest entry shows that no row has an erased key. */
  boolean mayHaveKey(ContentFile file, Layout layout) {
    return !erasedKeys.isEmpty() && mayPass(anyErasedKey, file, layout);
  }

  private static boolean mayPass(Condition test, ContentFile file, Layout layout) {
    return new RowPredicate.Passing(test).onFile(file, layout) != RowPredicate.Verdict.NONE;
  }

  /** The positions of the rows that match. Their keys are noted for {@link #updateKeys}. */
  RoaringBitmap matchesIn(StoredRows file) {
    RoaringBitmap matches = file.passing(condition);
    forEachKey(file, matches, (found, position) -> note(found));
    return matches;
  }

  private void note(List<Object> found) {
    if (matchedKeys.add(found) && matchedKeys.size() > maxKeys) {
      throw new InvalidInputException(
          "The condition matches more than %s keys, which do not fit in memory. Erase them in"
                  .formatted(maxKeys)
              + " several parts, or by a condition on key columns alone.");
    }
  }

  /** The positions of the rows with an erased key. */
  RoaringBitmap keysIn(StoredRows file) {
    RoaringBitmap found = new RoaringBitmap();
    if (!erasedKeys.isEmpty()) {
      forEachKey(
          file,
          file.passing(anyErasedKey),
          (values, position) -> {
            if (erasedKeys.contains(values)) {
              found.add(position);
            }
          });
    }
    return found;
  }

  private void forEachKey(
      StoredRows file, RoaringBitmap rows, BiConsumer<List<Object>, Integer> visitor) {
    if (key.isEmpty() || rows.isEmpty()) {
      return;
    }
    StructType columns = file.columns(keyIds());
    IntIterator positions = rows.getIntIterator();
    file.read(columns, rows)
        .drain(
            batch -> {
              for (int row = 0; row < batch.size(); row++) {
                List<Object> values = keyOf(columns, batch, row);
                int position = positions.next();
                if (values.size() == key.size()) {
                  visitor.accept(values, position);
                }
              }
            });
  }

  private List<Integer> keyIds() {
    return key.stream().map(Field::id).toList();
  }

  /** Leaves out nulls, which a file has if it is older than the key. */
  private List<Object> keyOf(StructType columns, Batch batch, int row) {
    return key.stream()
        .map(field -> Scalars.get(field.type(), Leaf.of(columns, field.id()).in(batch), row))
        .flatMap(Stream::ofNullable)
        .toList();
  }

  /** Decides which of the noted keys are erased, and returns whether that has changed. */
  boolean updateKeys(Differ table) {
    Set<List<Object>> before = erasedKeys;
    erasedKeys = new HashSet<>(matchedKeys);
    erasedKeys.removeAll(staying(matchedKeys, table, table.metadata().history().current()));
    anyErasedKey = anyOf(erasedKeys);
    return !erasedKeys.equals(before);
  }

  /** Whether a snapshot has a live row with an erased key that does not match. */
  boolean hasOtherVersion(Differ table, StoredSnapshot snapshot) {
    return !staying(erasedKeys, table, snapshot).isEmpty();
  }

  private Set<List<Object>> staying(
      Set<List<Object>> keys, Differ table, @Nullable StoredSnapshot snapshot) {
    Set<List<Object>> staying = new HashSet<>();
    if (keys.isEmpty()) {
      return staying;
    }
    StructType columns = columnsIn(table);
    table
        .scan(snapshot, columns, anyOf(keys))
        .drain(
            batch ->
                IntStream.range(0, batch.size())
                    .filter(condition.over(columns, batch).negate())
                    .mapToObj(row -> keyOf(columns, batch, row))
                    .filter(keys::contains)
                    .forEach(staying::add));
    return staying;
  }

  /** How many live rows of a snapshot match. */
  long countLive(Differ table, @Nullable StoredSnapshot snapshot) {
    LongAdder count = new LongAdder();
    table.scan(snapshot, columnsIn(table), condition).drain(batch -> count.add(batch.size()));
    return count.sum();
  }

  private StructType columnsIn(Differ table) {
    List<Integer> ids = Stream.concat(keyIds().stream(), condition.fieldIds().stream()).toList();
    return Projections.only(table.metadata().schema().struct(), ids);
  }

  private Condition anyOf(Set<List<Object>> keys) {
    return Condition.allOf(
        IntStream.range(0, key.size())
            .<Condition>mapToObj(
                i ->
                    new ColumnPredicate(
                        key.get(i),
                        Filter.Operator.IN,
                        keys.stream().map(values -> values.get(i)).distinct().toList(),
                        false))
            .toList());
  }

  /** Whether the condition or an erased key names a value, or every row with it matches. */
  boolean asksFor(Field field, Object value) {
    ValueRange only = ValueRange.only(value);
    return condition.mustMatch(other -> other.id() == field.id() ? only : ValueRange.ANY)
        || Stream.concat(condition.tests(), anyErasedKey.tests())
            .filter(test -> test.field().id() == field.id() && !test.negated())
            .filter(test -> NAMING.contains(test.operator()))
            .anyMatch(test -> test.allows(only));
  }

  /** Whether a live row of the main branch has a value, and does not match. */
  boolean staysWith(Differ table, Field field, Object value) {
    TableMetadata metadata = table.metadata();
    StructType columns = Projections.plus(columnsIn(table), List.of(field.id()), metadata.layout());
    Condition has = new ColumnPredicate(field, Filter.Operator.IN, List.of(value), false);
    try (Cursor<Batch> batches = table.scan(metadata.history().current(), columns, has)) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        if (!IntStream.range(0, batch.size()).allMatch(condition.over(columns, batch))) {
          return true;
        }
      }
    }
    return false;
  }
}
