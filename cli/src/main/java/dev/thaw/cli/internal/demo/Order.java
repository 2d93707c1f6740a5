package dev.thaw.cli.internal.demo;

import static java.util.Objects.requireNonNull;

import dev.thaw.row.Row;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A row of the demo's table. */
record Order(long id, String status, BigDecimal total, LocalDateTime placed) {
  /** Reads the fields of a row by position. */
  static Order of(IntFunction<@Nullable Object> row) {
    return new Order(
        (Long) requireNonNull(row.apply(0)),
        (String) requireNonNull(row.apply(1)),
        (BigDecimal) requireNonNull(row.apply(2)),
        (LocalDateTime) requireNonNull(row.apply(3)));
  }

  Order withStatus(String next) {
    return new Order(id, next, total, placed);
  }

  Row toRow() {
    return Row.of(id, status, total, placed);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "#%d  %-7s  %6s  %s", id, status, total, placed.toLocalDate());
  }
}
