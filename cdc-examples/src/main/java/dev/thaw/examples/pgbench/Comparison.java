package dev.thaw.examples.pgbench;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows at the end of a run, in each place. A run may have no index. */
record Comparison(
    List<Account> postgres,
    List<Account> table,
    List<Account> changelog,
    @Nullable List<Account> index) {
  private static final int SHOWN = 5;

  Comparison withIndex(List<Account> documents) {
    return new Comparison(postgres, table, changelog, documents);
  }

  boolean agrees() {
    return differences(postgres, table).isEmpty()
        && differences(postgres, changelog).isEmpty()
        && (index == null || differences(postgres, index).isEmpty());
  }

  /**
   * For each row whose counts differ: its count in {@code actual} minus that in {@code expected}.
   */
  static Map<Account, Integer> differences(List<Account> expected, List<Account> actual) {
    Map<Account, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    return surplus;
  }

  String report() {
    return "%-20s %9s %15s %15s\n".formatted("", "rows", "sum(abalance)", "differing rows")
        + section("PostgreSQL", postgres)
        + section("Iceberg table", table)
        + section("Replayed changelog", changelog)
        + (index == null ? "" : section("Elasticsearch", index))
        + (agrees()
            ? "All " + (index == null ? "three" : "four") + " hold the same rows."
            : "MISMATCH: the rows differ.");
  }

  private String section(String name, List<Account> rows) {
    Map<Account, Integer> differences = differences(postgres, rows);
    long balance =
        rows.stream().mapToLong(row -> Objects.requireNonNullElse(row.abalance(), 0)).sum();
    return "%-20s %,9d %,15d %,15d\n".formatted(name, rows.size(), balance, differences.size())
        + differences.entrySet().stream()
            .sorted(Comparator.comparingInt(entry -> entry.getKey().aid()))
            .limit(SHOWN)
            .map(
                entry ->
                    (entry.getValue() > 0 ? "  extra   " : "  missing ") + entry.getKey() + "\n")
            .collect(Collectors.joining());
  }
}
