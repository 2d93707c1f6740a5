package dev.thaw.internal.data.value;

import org.jspecify.annotations.Nullable;

/**
 * Statistics of one column in a set of rows. Where one is unknown, any value is possible.
 *
 * @param lower a scalar at or below every value that is neither null nor NaN
 * @param upper a scalar at or above every such value
 * @param mayHaveValue whether a value that is neither null nor NaN may be present
 */
public record ValueRange(
    @Nullable Object lower,
    @Nullable Object upper,
    boolean mayHaveValue,
    boolean mayHaveNull,
    boolean mayHaveNaN) {
  public static final ValueRange ANY = new ValueRange(null, null, true, true, true);

  public ValueRange {
    // Old writers put NaN in bounds, which makes them useless.
    if (Scalars.isNaN(lower) || Scalars.isNaN(upper)) {
      lower = null;
      upper = null;
    }
  }

  public static ValueRange only(@Nullable Object scalar) {
    boolean nan = Scalars.isNaN(scalar);
    return new ValueRange(scalar, scalar, scalar != null && !nan, scalar == null, nan);
  }

  /** For a part of some rows, given the range of all of them. */
  public ValueRange within(ValueRange whole) {
    return mayHaveNaN && !whole.mayHaveNaN
        ? new ValueRange(lower, upper, mayHaveValue, mayHaveNull, false)
        : this;
  }

  /** Whether the two ranges may have a value in common. Null counts as a value. */
  public boolean overlaps(ValueRange other) {
    return (mayHaveNull && other.mayHaveNull)
        || (mayHaveNaN && other.mayHaveNaN)
        || (mayHaveValue && other.mayHaveValue && !isBelow(other) && !other.isBelow(this));
  }

  private boolean isBelow(ValueRange other) {
    // Writers disagree on whether a bound is -0.0 or 0.0.
    if (upper instanceof Double high && other.lower instanceof Double low) {
      return high < low;
    }
    return upper != null && other.lower != null && Scalars.compare(upper, other.lower) < 0;
  }
}
