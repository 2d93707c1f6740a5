package dev.thaw.examples.pgbench;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Replays changes strictly: one row per key, and every retraction equal to the row it retracts. */
final class ChangelogReplay {
  private final Map<Integer, Account> rows = new HashMap<>();
  private final Set<Integer> halfUpdated = new HashSet<>();
  private final Set<Integer> deleted = new HashSet<>();
  private int inserts;
  private int updates;
  private int deletes;
  private int reinserts;

  /** How many changes have come. Re-inserts count as inserts too. */
  record Counts(int inserts, int updates, int deletes, int reinserts) {
    @Override
    public String toString() {
      return "%,d inserts (%,d of deleted keys), %,d updates, %,d deletes"
          .formatted(inserts, reinserts, updates, deletes);
    }
  }

  synchronized void apply(String op, Account row) {
    if (halfUpdated.remove(row.aid()) != op.equals("+U")) {
      throw broken(op, row, "breaks a -U/+U pair");
    }
    boolean adds = op.startsWith("+");
    Account held = adds ? rows.put(row.aid(), row) : rows.remove(row.aid());
    if (!Objects.equals(held, adds ? null : row)) {
      throw broken(
          op,
          row,
          "does not match the current state, which is " + (held == null ? "no row" : held));
    }
    switch (op) {
      case "+I" -> {
        inserts++;
        reinserts += deleted.remove(row.aid()) ? 1 : 0;
      }
      case "-U" -> halfUpdated.add(row.aid());
      case "+U" -> updates++;
      case "-D" -> {
        deletes++;
        deleted.add(row.aid());
      }
      default -> throw broken(op, row, "has an unknown kind");
    }
  }

  synchronized Counts counts() {
    return new Counts(inserts, updates, deletes, reinserts);
  }

  synchronized List<Account> rows() {
    return List.copyOf(rows.values());
  }

  private static ExampleException broken(String op, Account row, String problem) {
    return new ExampleException("The changelog is wrong: " + op + " " + row + " " + problem + ".");
  }
}
