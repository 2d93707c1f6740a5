package dev.thaw.internal.format.parquet.write;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The repetition and definition levels of some rows at one depth of a nested column. The arrays are
 * never modified, so sibling fields share them.
 *
 * @param slots each entry's position in the vector at this depth, or {@link #NONE} below a null or
 *     an empty list
 */
record NestedEntries(int[] slots, int[] repetitions, int[] definitions) {
  static final int NONE = -1;

  static NestedEntries ofRows(int from, int to) {
    int[] zeros = new int[to - from];
    return new NestedEntries(IntStream.range(from, to).toArray(), zeros, zeros);
  }

  int count() {
    return slots.length;
  }

  /** Descends into a field. Values that are not null gain a definition level. */
  NestedEntries into(Field field, Vector vector) {
    if (field.required()) {
      if (vector.hasNulls()
          && Arrays.stream(slots).anyMatch(slot -> slot != NONE && vector.isNull(slot))) {
        throw new InvalidInputException(
            "Required field '" + field.name() + "' was given a null. Give it a value.");
      }
      return this;
    }
    NestedEntries inner = new NestedEntries(slots.clone(), repetitions, definitions.clone());
    for (int i = 0; i < slots.length; i++) {
      if (slots[i] == NONE || vector.isNull(slots[i])) {
        inner.slots[i] = NONE;
      } else {
        inner.definitions[i]++;
      }
    }
    return inner;
  }

  /** Descends from lists to their elements. */
  NestedEntries intoElements(ListVector lists, int repetition) {
    int total = 0;
    for (int slot : slots) {
      total += slot == NONE ? 1 : Math.max(1, lists.end(slot) - lists.start(slot));
    }
    NestedEntries inner = new NestedEntries(new int[total], new int[total], new int[total]);
    int at = 0;
    for (int i = 0; i < slots.length; i++) {
      int slot = slots[i];
      if (slot == NONE || lists.start(slot) == lists.end(slot)) {
        inner.set(at++, NONE, repetitions[i], definitions[i]);
      } else {
        inner.set(at++, lists.start(slot), repetitions[i], definitions[i] + 1);
        for (int element = lists.start(slot) + 1; element < lists.end(slot); element++) {
          inner.set(at++, element, repetition, definitions[i] + 1);
        }
      }
    }
    return inner;
  }

  private void set(int at, int slot, int repetition, int definition) {
    slots[at] = slot;
    repetitions[at] = repetition;
    definitions[at] = definition;
  }
}
