package dev.thaw.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.common.internal.row.RowDataViews;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Schema;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * Times small commits of random keys, and one lane's read of them, on a table that was loaded
 * before. The sink's compaction runs in between, untimed.
 */
final class Follow {
  private static final int WARM_COMMITS = 40;
  private static final int TIMED_COMMITS = 64;
  private static final int CHANGES_PER_COMMIT = 10_000;
  private static final int DELETE_ONE_IN = 20;
  private static final int GONE = -1;
  private static final StepPlanner PLANNER = new StepPlanner(History.MAIN, null);

  private final Orders orders;
  private final Path warehouse;
  private final TableHandle table;
  private final long loaded;
  private final Query query;
  private final RowDataViews views;
  private final Random random = new Random(1);
  // The number of each key's latest change, for keys that have changed since the load.
  private final Int2IntOpenHashMap latest = new Int2IntOpenHashMap();
  private int nextChange;
  private long unreadChecksum;

  Follow(Step step, Path warehouse) {
    this.orders = step.orders();
    this.warehouse = warehouse;
    table = DirectWriter.open(warehouse);
    loaded = requireNonNull(table.metadata().history().current()).id();
    TableAccess.table(table).alter().setProperty("write.upsert.deletes", step.options()).commit();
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
    Lane lane =
        ReadStart.withCurrentRows(table.metadata().history(), PLANNER)
            .lanes(
                LaneReader.layoutFor(
                    table.metadata(), History.MAIN, LaneLayout.Kind.KEYED, 1, query))
            .get(0)
            .arrived();
    SinkJob job =
        new SinkJob(
            requireNonNull(table.metadata().uuid()),
            History.MAIN,
            Map.of(),
            table.metadata().lastSequenceNumber());
    AutoCompactor compactor =
        new AutoCompactor(table, job, 0, 1, Workspace.standard(), result -> {});
    long writeNanos = 0;
    long readNanos = 0;
    try (DirectWriter writer = new DirectWriter(warehouse);
        LaneReader reader = new LaneReader(table, query, query.keyIds(), Workspace.standard())) {
      for (int commit = -WARM_COMMITS; commit < TIMED_COMMITS; commit++) {
        List<RowData> changes = nextChanges();
        long start = System.nanoTime();
        changes.forEach(
            row ->
                writer.write(
                    row.getRowKind() == RowKind.DELETE
                        ? ChangeKind.DELETE
                        : ChangeKind.UPDATE_AFTER,
                    row));
        writer.commit();
        long written = System.nanoTime();
        for (Position next : PLANNER.after(table.refresh(), lane.position(), Integer.MAX_VALUE)) {
          lane = lane.toward(next);
          reader.read(lane, (batch, snapshot) -> replay(batch));
          lane = lane.arrived();
        }
        writeNanos += commit < 0 ? 0 : written - start;
        readNanos += commit < 0 ? 0 : System.nanoTime() - written;
        compactor.poll();
        if (unreadChecksum != 0) {
          throw new IllegalStateException("The changelog differs from the generator's changes");
        }
      }
    }
    TableAccess.table(table).alter().removeProperty("write.upsert.deletes").commit();
    TableAccess.table(table).refs().rollBackTo(loaded);
    return Map.of(
        Figure.MILLIS,
        readNanos / 1e6 / TIMED_COMMITS,
        Figure.WRITE_MILLIS,
        writeNanos / 1e6 / TIMED_COMMITS);
  }

  private List<RowData> nextChanges() {
    List<RowData> changes = new ArrayList<>();
    int count = Math.min(CHANGES_PER_COMMIT, orders.keys() / 200);
    for (int key : random.ints(0, orders.keys()).distinct().limit(count).toArray()) {
      boolean deletes = random.nextInt(DELETE_ONE_IN) == 0;
      int before = latest.getOrDefault(key, key);
      int after = nextChange++;
      changes.add(orders.row(key, after));
      changes.get(changes.size() - 1).setRowKind(deletes ? RowKind.DELETE : RowKind.UPDATE_AFTER);
      latest.put(key, deletes ? GONE : after);
      unreadChecksum += deletes ? 0 : Orders.hashOf(orders.row(key, after), key);
      if (before != GONE && (deletes || query.beforeImages())) {
        unreadChecksum -= Orders.hashOf(orders.row(key, before), key);
      }
    }
    return changes;
  }

  private void replay(ChangeBatch changes) {
    IntFunction<RowData> rows = views.over(changes.rows());
    for (int i = 0; i < changes.size(); i++) {
      long hash = Orders.hashOf(rows.apply(i), orders.keyIn(rows.apply(i)));
      unreadChecksum += changes.kinds()[i].adds() ? -hash : hash;
    }
  }
}
