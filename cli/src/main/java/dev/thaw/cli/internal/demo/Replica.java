package dev.thaw.cli.internal.demo;

import dev.thaw.row.ChangeKind;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The orders rebuilt from a changelog. It refuses a change that does not fit its current rows. */
final class Replica {
  private final Map<Long, Order> orders = new HashMap<>();

  Map<Long, Order> orders() {
    return Collections.unmodifiableMap(orders);
  }

  void apply(ChangeKind kind, Order order) {
    Order had = kind.adds() ? orders.put(order.id(), order) : orders.remove(order.id());
    if (!Objects.equals(had, kind.adds() ? null : order)) {
      throw new IllegalStateException(
          "Mismatch: the changelog gave %s %s where it had built %s."
              .formatted(kind.symbol(), order, had));
    }
  }

  /** Fails unless it holds exactly these orders. */
  void checkEquals(String owner, Collection<Order> expected) {
    Set<Order> others = new HashSet<>(orders.values());
    for (Order order : expected) {
      if (!others.remove(order)) {
        throw new IllegalStateException(
            "Mismatch: " + owner + " has " + order + " more often than the replayed changelog.");
      }
    }
    if (!others.isEmpty()) {
      throw new IllegalStateException(
          "Mismatch: the replayed changelog has %s, which %s lacks."
              .formatted(others.iterator().next(), owner));
    }
  }
}
