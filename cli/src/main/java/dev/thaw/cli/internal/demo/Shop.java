package dev.thaw.cli.internal.demo;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Generates changes to orders, and tracks which orders should exist. */
final class Shop {
  /** An insert has no {@code before}, a delete no {@code after}. */
  record Event(@Nullable Order before, @Nullable Order after) {
    @Override
    public String toString() {
      return before == null
          ? "insert " + after
          : after == null ? "delete " + before : "update " + after;
    }
  }

  private static final LocalDateTime OPENING = LocalDateTime.of(2025, 3, 1, 9, 0);
  private static final List<String> STATUSES = List.of("paid", "packed", "shipped");
  private static final int DAYS = 3;

  private final Random random = new Random(1);
  private final NavigableMap<Long, Order> orders = new TreeMap<>();
  private long lastId;

  Map<Long, Order> orders() {
    return Collections.unmodifiableMap(orders);
  }

  Event place() {
    long id = ++lastId;
    BigDecimal total = BigDecimal.valueOf(500 + random.nextInt(20_000), 2);
    Order order = new Order(id, "new", total, OPENING.plusDays((id - 1) % DAYS));
    orders.put(id, order);
    return new Event(null, order);
  }

  Event update(long id, String status) {
    Order before = requireNonNull(orders.get(id));
    Order after = before.withStatus(status);
    orders.put(id, after);
    return new Event(before, after);
  }

  Event cancel(long id) {
    return new Event(requireNonNull(orders.remove(id)), null);
  }

  Event anyChange() {
    Long id = orders.ceilingKey(random.nextLong(lastId + 1));
    int dice = random.nextInt(10);
    return id == null || dice < 4
        ? place()
        : dice < 9 ? update(id, STATUSES.get(random.nextInt(STATUSES.size()))) : cancel(id);
  }
}
