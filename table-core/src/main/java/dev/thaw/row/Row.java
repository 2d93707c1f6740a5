package dev.thaw.row;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row of Java values in column order.
 *
 * <p>Values are {@code Boolean}, {@code Integer}, {@code Long}, {@code Float}, {@code Double},
 * {@code BigDecimal}, {@code LocalDate}, {@code LocalTime}, {@code LocalDateTime} (timestamp),
 * {@code Instant} (timestamptz), {@code String}, {@code UUID}, {@code ByteBuffer} (fixed and
 * binary), {@code Row} (struct), {@code List}, {@code Map}, or null.
 */
public final class Row {
  private final @Nullable Object[] values;

  private Row(@Nullable Object[] values) {
    this.values = values;
  }

  public static Row of(@Nullable Object... values) {
    return new Row(values.clone());
  }

  public int size() {
    return values.length;
  }

  public @Nullable Object get(int position) {
    return values[position];
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row && Arrays.equals(values, row.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
