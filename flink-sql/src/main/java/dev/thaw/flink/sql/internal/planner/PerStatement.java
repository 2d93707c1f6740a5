package dev.thaw.flink.sql.internal.planner;

import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.flink.configuration.ReadableConfig;

/** A value that all parts of a statement share while it is optimized. */
final class PerStatement<T> {
  private final Map<ReadableConfig, Map.Entry<Long, T>> bySession = new WeakHashMap<>();
  private final Supplier<T> initial;

  PerStatement(Supplier<T> initial) {
    this.initial = initial;
  }

  synchronized T of(ReadableConfig session) {
    long start = StatementScans.startOf(session);
    Map.Entry<Long, T> statement = bySession.get(session);
    if (statement == null || statement.getKey() != start) {
      statement = Map.entry(start, initial.get());
      bySession.put(session, statement);
    }
    return statement.getValue();
  }
}
