package dev.thaw.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.common.internal.row.RowDataViews;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Schema;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import org.apache.flink.table.data.RowData;

/** Times one lane's read of small commits of random keys, on a table that was loaded before. */
final class Follow {
  private static final int WARM_COMMITS = 100;
  private static final int TIMED_COMMITS = 100;
  private static final int CHANGES_PER_COMMIT = 1000;
  private static final int DELETE_ONE_IN = 20;
  private static final int GONE = -1;
  private static final StepPlanner PLANNER = new StepPlanner(History.MAIN, null);

  private final Orders orders;
  private final Path warehouse;
  private final TableHandle table;
  private final Query query;
  private final RowDataViews views;
  private final Random random = new Random(1);
  // The number of each key's latest change, for keys that have changed since the load.
  private final Map<Integer, Integer> latest = new HashMap<>();
  private int nextChange;
  private long unreadChecksum;

  Follow(Step step, Path warehouse) {
    this.orders = step.orders();
    this.warehouse = warehouse;
    table = DirectWriter.open(warehouse);
    Schema schema = table.metadata().schema();
    query =
        new Query(
            schema.struct(),
            Condition.always(),
            schema.keyIds(),
            step.task() == Step.Task.FOLLOW_BEFORE_IMAGES);
    views = RowDataViews.of(schema.struct(), FlinkTypes.toFlink(schema.struct()));
    nextChange = orders.changes();
  }

  Map<Figure, Double> run() {
    long loaded = requireNonNull(table.metadata().history().current()).id();
    Lane lane =
        ReadStart.withCurrentRows(table.metadata().history(), PLANNER)
            .lanes(
                LaneReader.layoutFor(
                    table.metadata(), History.MAIN, LaneLayout.Kind.KEYED, 1, query))
            .get(0)
            .arrived();
    long nanos = 0;
    try (DirectWriter writer = new DirectWriter(warehouse);
        LaneReader reader = new LaneReader(table, query, query.keyIds(), Workspace.standard())) {
      for (int commit = -WARM_COMMITS; commit < TIMED_COMMITS; commit++) {
        commit(writer);
        long start = System.nanoTime();
        lane = lane.toward(PLANNER.after(table.refresh(), lane.position(), 1).get(0));
        reader.read(lane, (changes, snapshot) -> replay(changes));
        lane = lane.arrived();
        nanos += commit < 0 ? 0 : System.nanoTime() - start;
        if (unreadChecksum != 0) {
          throw new IllegalStateException("The changelog differs from the generator's changes");
        }
      }
    }
    TableAccess.table(table).refs().rollBackTo(loaded);
    return Map.of(Figure.MILLIS, nanos / 1e6 / TIMED_COMMITS);
  }

  private void commit(DirectWriter writer) {
    for (int key : random.ints(0, orders.keys()).distinct().limit(CHANGES_PER_COMMIT).toArray()) {
      boolean deletes = random.nextInt(DELETE_ONE_IN) == 0;
      int before = latest.getOrDefault(key, key);
      int after = nextChange++;
      writer.write(deletes ? ChangeKind.DELETE : ChangeKind.UPDATE_AFTER, orders.row(key, after));
      latest.put(key, deletes ? GONE : after);
      unreadChecksum += deletes ? 0 : Orders.hashOf(orders.row(key, after), key);
      if (before != GONE && (deletes || query.beforeImages())) {
        unreadChecksum -= Orders.hashOf(orders.row(key, before), key);
      }
    }
    writer.commit();
  }

  private void replay(ChangeBatch changes) {
    IntFunction<RowData> rows = views.over(changes.rows());
    for (int i = 0; i < changes.size(); i++) {
      long hash = Orders.hashOf(rows.apply(i), orders.keyIn(rows.apply(i)));
      unreadChecksum += changes.kinds()[i].adds() ? -hash : hash;
    }
  }
}
