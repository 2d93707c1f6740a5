package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Runs each kind of {@link Edit} in turn on {@link ModelTest}'s table, and on its model. */
final class RandomStatements {
  static final int KINDS = 4;

  private final Table table;
  private final Random random;
  private final Supplier<Row> rows;
  private int turn;

  RandomStatements(Table table, Random random, Supplier<Row> rows) {
    this.table = table;
    this.random = random;
    this.rows = rows;
    this.turn = random.nextInt(KINDS);
  }

  void runNext(Map<Long, Row> model) {
    String mode = random.nextBoolean() ? "copy-on-write" : "merge-on-read";
    Edit edit =
        table
            .edit()
            .with("write.delete.mode", mode)
            .with("write.update.mode", mode)
            .with("write.merge.mode", mode);
    switch (turn++ % KINDS) {
      case 0 -> delete(edit, model);
      case 1 -> update(edit, model);
      case 2 -> merge(edit, model);
      default -> overwrite(edit, model);
    }
  }

  private void delete(Edit edit, Map<Long, Row> model) {
    double limit = random.nextInt(2);
    edit.delete(Filter.lessOrEqual("score", limit));
    model.values().removeIf(row -> row.get(2) instanceof Double score && score <= limit);
  }

  /** Rows move to another partition. */
  private void update(Edit edit, Map<Long, Row> model) {
    long from = random.nextInt(400);
    UnaryOperator<Row> change =
        row -> Row.of(row.get(0), "eu".equals(row.get(1)) ? "us" : "eu", 4.0, row.get(3));
    edit.update(Filter.greaterOrEqual("id", from), change);
    model.replaceAll((id, row) -> id >= from ? change.apply(row) : row);
  }

  private void merge(Edit edit, Map<Long, Row> model) {
    Map<Long, Row> source = someRows();
    BiFunction<Row, Row, Optional<Row>> matched =
        (target, row) ->
            row.get(1) == null
                ? Optional.empty()
                : Optional.of(Row.of(row.get(0), row.get(1), target.get(2), row.get(3)));
    edit.merge(source.values(), List.of("id"), matched, Optional::of);
    source.forEach(
        (id, row) ->
            model.compute(
                id,
                (key, target) -> target == null ? row : matched.apply(target, row).orElse(null)));
  }

  /** The new rows' keys may live in other regions. */
  private void overwrite(Edit edit, Map<Long, Row> model) {
    Map<Long, Row> fresh = someRows();
    fresh.values().removeIf(row -> !"us".equals(row.get(1)));
    edit.overwrite(Filter.equal("region", "us"), fresh.values());
    model.values().removeIf(row -> "us".equals(row.get(1)));
    model.putAll(fresh);
  }

  private Map<Long, Row> someRows() {
    Map<Long, Row> byId = new TreeMap<>();
    Stream.generate(rows)
        .limit(1 + random.nextInt(100))
        .forEach(row -> byId.put((Long) row.get(0), row));
    return byId;
  }
}
