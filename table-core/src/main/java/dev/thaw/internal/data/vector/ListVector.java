package dev.thaw.internal.data.vector;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Lists, as ranges of one vector of elements. A null list has no elements. */
public final class ListVector extends Vector {
  private final Vector elements;
  private int[] offsets;

  ListVector(Vector elements, int capacity) {
    this.elements = elements;
    this.offsets = new int[capacity + 1];
  }

  public Vector elements() {
    return elements;
  }

  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  /** Adds a list of the next {@code length} elements, which the caller appends. */
  public void endList(int length) {
    if (size + 2 > offsets.length) {
      offsets = Arrays.copyOf(offsets, grown(offsets.length, size + 2));
    }
    offsets[size + 1] = offsets[size] + length;
    size++;
  }

  @Override
  public void clear() {
    super.clear();
    elements.clear();
  }

  @Override
  public long usedBytes() {
    return elements.usedBytes() + (long) Integer.BYTES * size;
  }

  @Override
  Vector select(int[] rows, int count) {
    int[] kept =
        Arrays.stream(rows, 0, count)
            .flatMap(row -> IntStream.range(start(row), end(row)))
            .toArray();
    ListVector selected = new ListVector(elements.select(kept, kept.length), count);
    for (int i = 0; i < count; i++) {
      selected.endList(end(rows[i]) - start(rows[i]));
    }
    return selected.withNullsOf(this, rows);
  }

  @Override
  void appendPlaceholder() {
    endList(0);
  }

  @Override
  void appendValueFrom(Vector source, int row) {
    ListVector list = (ListVector) source;
    for (int i = list.start(row); i < list.end(row); i++) {
      elements.appendFrom(list.elements, i);
    }
    endList(list.end(row) - list.start(row));
  }
}
