package dev.thaw.internal.write.merge;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Type;
import org.jspecify.annotations.Nullable;

/** The first, last, least or greatest of the values. It points at the value and copies nothing. */
final class PickedValue implements Accumulator {
  private final Aggregate function;
  private final ValueOrder order;
  private @Nullable Vector picked;
  private int pickedRow;

  PickedValue(Aggregate function, Type type) {
    this.function = function;
    this.order = ValueOrder.of(type);
  }

  @Override
  public void clear() {
    picked = null;
  }

  @Override
  public boolean add(Vector values, int row) {
    boolean takes =
        picked == null
            || switch (function) {
              case MIN, BOOL_AND -> order.compare(values, row, picked, pickedRow) < 0;
              case MAX, BOOL_OR -> order.compare(values, row, picked, pickedRow) > 0;
              case FIRST_VALUE, FIRST_NON_NULL_VALUE -> false;
              default -> true;
            };
    if (takes) {
      picked = values;
      pickedRow = row;
    }
    return takes;
  }

  boolean is(Vector values, int row) {
    return picked != null && ValueOrder.same(values, row, picked, pickedRow);
  }

  @Override
  public boolean appendTo(Vector out) {
    if (picked != null) {
      out.appendFrom(picked, pickedRow);
    }
    return picked != null;
  }
}
