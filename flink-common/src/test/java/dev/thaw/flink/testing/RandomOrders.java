package dev.thaw.flink.testing;

import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.Replay;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.flink.types.RowKind;

/** Seeded changes to a keyed {@link OrderTables} table, and the rows that they must leave. */
public final class RandomOrders {
  private static final List<String> REGIONS = Arrays.asList("eu", "us", "asia", null);

  private final Random random;
  private final int keys;
  private final Map<Long, Row> model = new HashMap<>();

  public RandomOrders(long seed, int keys) {
    this.random = new Random(seed);
    this.keys = keys;
  }

  public void feed(Feed feed, int count) {
    generate(count, change -> feed.add(RowKind.valueOf(change.kind().name()), change.row()));
  }

  /** Returns the snapshot's id. */
  public long commit(Table table, int count) {
    try (TableWriter writer = table.newWriter()) {
      generate(count, writer::write);
      return writer.commit().orElseThrow().id();
    }
  }

  private void generate(int count, Consumer<Change> output) {
    for (int i = 0; i < count; i++) {
      long id = random.nextInt(keys);
      Row old = model.remove(id);
      if (random.nextInt(4) == 0) {
        output.accept(new Change(ChangeKind.DELETE, Row.of(id, null, null)));
        continue;
      } else if (old != null && random.nextBoolean()) {
        output.accept(new Change(ChangeKind.UPDATE_BEFORE, old));
      }
      Row row = Row.of(id, REGIONS.get(random.nextInt(REGIONS.size())), random.nextInt(1000));
      output.accept(new Change(old == null ? ChangeKind.INSERT : ChangeKind.UPDATE_AFTER, row));
      model.put(id, row);
    }
  }

  public Map<Row, Long> rows() {
    return Replay.counts(model.values());
  }
}
