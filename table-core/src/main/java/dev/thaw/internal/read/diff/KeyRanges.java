package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Value ranges that cover any number of keys in bounded memory. With few keys, each has its own
 * range. With more, consecutive keys share one, which keeps the ranges narrow for sorted files.
 */
final class KeyRanges {
  private static final int MAX_GROUPS = 128;

  private final List<Leaf> columns;
  // For each group of keys, one range per column.
  private final List<ValueRange[]> groups = new ArrayList<>();
  private long keysPerGroup = 1;
  private long keyCount;

  KeyRanges(List<Leaf> columns) {
    this.columns = columns;
  }

  void add(Batch batch, int row) {
    ValueRange[] key = new ValueRange[columns.size()];
    for (int i = 0; i < key.length; i++) {
      key[i] = ValueRange.only(Scalars.get(columns.get(i).type(), columns.get(i).in(batch), row));
    }
    if (keyCount++ % keysPerGroup != 0) {
      widen(groups.get(groups.size() - 1), key);
      return;
    } else if (groups.size() == MAX_GROUPS) {
      joinNeighbours();
    }
    groups.add(key);
  }

  boolean isEmpty() {
    return groups.isEmpty();
  }

  /** False only if rows with these bounds hold none of the keys. */
  boolean mightMatch(Function<Field, ValueRange> bounds) {
    List<ValueRange> others = columns.stream().map(Leaf::field).map(bounds).toList();
    return groups.stream()
        .anyMatch(
            group ->
                IntStream.range(0, group.length).allMatch(i -> group[i].overlaps(others.get(i))));
  }

  private void joinNeighbours() {
    for (int i = 0; i < MAX_GROUPS / 2; i++) {
      widen(groups.get(2 * i), groups.get(2 * i + 1));
      groups.set(i, groups.get(2 * i));
    }
    groups.subList(MAX_GROUPS / 2, MAX_GROUPS).clear();
    keysPerGroup *= 2;
  }

  /** A null bound here means only nulls and NaNs, not an unknown one. */
  private static void widen(ValueRange[] group, ValueRange[] more) {
    for (int i = 0; i < group.length; i++) {
      group[i] =
          new ValueRange(
              Scalars.min(group[i].lower(), more[i].lower()),
              Scalars.max(group[i].upper(), more[i].upper()),
              group[i].mayHaveValue() || more[i].mayHaveValue(),
              group[i].mayHaveNull() || more[i].mayHaveNull(),
              group[i].mayHaveNaN() || more[i].mayHaveNaN());
    }
  }
}
