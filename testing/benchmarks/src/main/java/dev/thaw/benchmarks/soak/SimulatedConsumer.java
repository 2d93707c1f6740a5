package dev.thaw.benchmarks.soak;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Change;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a source job with a {@code consumer-id} does. It fails on a change that cannot be right. */
final class SimulatedConsumer {
  private static final StepPlanner PLANNER = new StepPlanner(History.MAIN, null);
  private static final NamedConsumer CONSUMER = new NamedConsumer("soak");
  private static final Query QUERY =
      new Query(Workload.SCHEMA.struct(), Condition.always(), Workload.SCHEMA.keyIds(), true);

  private final TableHandle table;
  private final LaneReader reader;
  private final Model replica;
  private List<Lane> lanes;

  SimulatedConsumer(TableHandle table, int keys, int laneCount) {
    this.replica = new Model(keys);
    this.table = table;
    this.reader = new LaneReader(table, QUERY, QUERY.keyIds(), Workspace.standard());
    this.lanes =
        ReadStart.BEGINNING.lanes(
            LaneReader.layoutFor(
                table.metadata(), History.MAIN, LaneLayout.Kind.KEYED, laneCount, QUERY));
  }

  /** Pins the snapshots since the last call, and reads their changes. */
  void catchUp() {
    List<Position> steps =
        PLANNER.after(table.refresh(), lanes.get(0).position(), Integer.MAX_VALUE);
    Set<Long> pins =
        Stream.concat(lanes.get(0).snapshotIds(), steps.stream().map(Position::snapshotId))
            .collect(Collectors.toSet());
    NamedConsumer.Entry entry =
        new NamedConsumer.Entry("soak", table.nowMillis(), Duration.ofDays(7).toMillis(), lanes);
    CommitLoop.commit(table, base -> CONSUMER.update(base, entry, pins));
    for (Position step : steps) {
      lanes = lanes.stream().map(lane -> read(lane.toward(step))).toList();
    }
  }

  Model replica() {
    return replica;
  }

  private Lane read(Lane lane) {
    reader.read(
        lane,
        (changes, snapshot) -> {
          if (snapshot == null || Differ.keepsRows(snapshot)) {
            throw new IllegalStateException("Maintenance put rows in the changelog: " + snapshot);
          }
          for (int i = 0; i < changes.size(); i++) {
            apply(
                new Change(changes.kinds()[i], JavaValues.row(QUERY.columns(), changes.rows(), i)));
          }
        });
    return lane.arrived();
  }

  private void apply(Change change) {
    if (!(change.kind().adds() ? replica.put(change.row()) : replica.remove(change.row()))) {
      throw new IllegalStateException(
          "The changelog has " + change + ", which does not fit the rows before it");
    }
  }
}
