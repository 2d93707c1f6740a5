package dev.thaw.simulation;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.operation.stream.ConsumerJob;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.operation.stream.StepScheduler;
import dev.thaw.internal.read.diff.IndexedReader;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Inheritance;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.simulation.Trace.Event;
import dev.thaw.testing.Replay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * A job that follows the changelog in lanes, and replays it into checkpointed state. With a {@code
 * consumer-id} it must get through whatever happens; without, expiry may make it start over. It
 * also writes each change to an index that no restore takes back. A restore may add lanes.
 */
final class ConsumerActor {
  private record Progress(List<Lane> lanes, List<Row> rows) {}

  private static final StepPlanner PLANNER = new StepPlanner(History.MAIN, null);
  private static final int FAULTY_RUNS = 8;
  private static final int MAX_RUNS = 60;
  private static final int MAX_LANES = 4;

  private final World world;
  private final Random random;
  private final boolean named;
  private final int laneCount;
  private final Query query;
  private final Map<Object, Row> index = new HashMap<>();
  private Progress completed;
  private boolean pinned;
  private int resyncs;
  private int runs;
  private long checkpointIds;

  ConsumerActor(World world) {
    this.world = world;
    this.random = world.random();
    this.named = random.nextInt(4) > 0;
    this.laneCount = 1 + random.nextInt(2);
    Schema schema = world.scenario().schema();
    this.query = new Query(schema.struct(), Condition.always(), schema.keyIds(), true);
  }

  void start() {
    Run run = new Run(++runs);
    world.scheduler().spawn(random.nextInt(3_000), run::run);
  }

  /** The replayed changelog. */
  List<Row> rows() {
    return completed.rows();
  }

  private final class Run {
    private final int number;
    private final Node node;
    private final Map<Integer, Lane> lanes = new TreeMap<>();
    private List<Row> rows = List.of();
    private TableHandle table;
    private StepScheduler scheduler;
    private LaneReader reader;
    private boolean ended;

    Run(int number) {
      this.number = number;
      this.node = new Node(world, "consumer-" + number, number > FAULTY_RUNS);
    }

    void run() {
      node.onHang(
          () -> {
            if (!isReplaced() && random.nextInt(4) == 0) {
              node.note(Event.ZOMBIE, "");
              start();
            }
          });
      ThawException failure = node.attempt(this::restore);
      while (failure == null && !node.isDead() && !isReplaced() && !ended) {
        failure = node.attempt(this::advance);
      }
      if (reader != null) {
        reader.close();
      }
      if (isReplaced() || (failure == null && !node.isDead())) {
        return;
      } else if (failure != null) {
        judge(failure);
      }
      start();
    }

    private void judge(ThawException failure) {
      String message = Races.causeOf(node, failure).getMessage();
      if (!pinned && message.contains("has expired before the stream was past it")) {
        node.note(Event.RESYNC, "");
        completed = null;
        index.clear();
        resyncs++;
      } else if (number == MAX_RUNS
          || !(node.hasFaulted()
              || message.contains("came first")
              || message.contains("taken over"))) {
        throw failure;
      }
    }

    private boolean isReplaced() {
      return number < runs;
    }

    private void restore() {
      Progress restored = completed;
      NamedConsumer consumer = new NamedConsumer("c" + resyncs);
      table = TableAccess.handle(node.open());
      boolean indexed = random.nextBoolean();
      reader =
          new LaneReader(
              table,
              query,
              query.keyIds(),
              world.local().workspace(),
              () -> new IndexedReader(table, indexed));
      ConsumerJob job =
          new ConsumerJob(consumer.id(), Duration.ofDays(365), "job", List.of(), null, null, false);
      scheduler = new StepScheduler(table, PLANNER, named ? job : null);
      if (restored == null) {
        List<Lane> stored = scheduler.storedLanes();
        restored = new Progress(stored.isEmpty() ? newLanes() : stored, List.of());
        scheduler.start(restored.lanes(), null);
      } else {
        scheduler.start(List.of(), null);
      }
      restored.lanes().forEach(this::move);
      rows = restored.rows();
      if (lanes.size() < MAX_LANES && random.nextInt(3) == 0) {
        scheduler.divide(lanes.size() + 1, query).forEach(this::move);
      }
      // The first snapshot may expire before its tag is set.
      pinned |=
          named
              && !isReplaced()
              && lanes().stream()
                  .flatMap(Lane::snapshotIds)
                  .allMatch(consumer.pinsIn(table.metadata())::contains);
    }

    private List<Lane> newLanes() {
      LaneLayout.Kind kind =
          world.scenario().keyed() ? LaneLayout.Kind.KEYED : LaneLayout.Kind.ROWS;
      return ReadStart.withCurrentRows(table.metadata().history(), PLANNER)
          .lanes(LaneReader.layoutFor(table.metadata(), History.MAIN, kind, laneCount, query));
    }

    private void advance() {
      boolean settled = world.isSettled();
      int version = world.model().version();
      table.refresh();
      scheduler.updateConsumer();
      scheduler.nextSteps(false).forEach(step -> move(step.lane()));
      boolean idle = scheduler.isCaughtUp();
      for (Lane lane : lanes()) {
        if (lane.target() != null && random.nextInt(4) > 0) {
          read(lane);
        }
      }
      boolean current = version == world.model().version();
      ended = idle && settled && current;
      if (ended && named && world.scenario().keyed() && !isReplaced()) {
        assertEquals(Replay.counts(rows), Replay.counts(List.copyOf(index.values())), "The index");
      }
      if (ended || random.nextInt(3) == 0) {
        checkpoint();
      }
      if (idle && current && !world.isSettled()) {
        world.scheduler().await();
      } else if (idle || random.nextInt(8) == 0) {
        world.scheduler().pause(random.nextInt(3_000));
      }
    }

    private void move(Lane lane) {
      lanes.put(lane.index(), lane);
      scheduler.report(lane, 0);
    }

    private List<Lane> lanes() {
      return List.copyOf(lanes.values());
    }

    /** Emits the rest of the lane's step, or only a part of it. */
    private void read(Lane lane) {
      List<Change> changes = new ArrayList<>();
      reader.read(
          lane,
          (batch, snapshot) -> {
            for (int i = 0; i < batch.size(); i++) {
              changes.add(
                  new Change(batch.kinds()[i], JavaValues.row(query.columns(), batch.rows(), i)));
            }
          });
      int count = random.nextInt(4) > 0 ? changes.size() : random.nextInt(changes.size() + 1);
      count += count > 0 && changes.get(count - 1).kind() == ChangeKind.UPDATE_BEFORE ? 1 : 0;
      node.note(
          lane.isInsideStep() ? Event.STEP_RESUMED : Event.STEP, List.of(lane, changes, count));
      if (!isReplaced()) {
        for (Change change : changes.subList(0, count)) {
          index.compute(
              change.row().get(0), (key, old) -> change.kind().adds() ? change.row() : null);
        }
      }
      Replay replay = world.scenario().keyed() ? Replay.byFirstColumn() : Replay.asMultiset();
      rows = replay.starting(rows).applyAll(changes.subList(0, count)).rows();
      if (count < changes.size()) {
        move(lane.advancedTo(lane.emitted() + count, LaneReader.hashOf(query)));
      } else {
        move(lane.arrived());
        checkArrival(lane);
      }
    }

    private void checkArrival(Lane lane) {
      Inheritance.Part part =
          lane.inherited() == null ? lane.parts().get(0) : lane.inherited().reading();
      long snapshotId = lane.target().snapshotId();
      assertEquals(
          Replay.counts(rowsIn(part, world.model().rowsOf(snapshotId))),
          Replay.counts(rowsIn(part, rows)),
          "The changelog up to snapshot " + snapshotId);
    }

    private List<Row> rowsIn(Inheritance.Part part, List<Row> all) {
      KeyCodec codec = new KeyCodec(query.columns(), part.origin().layout().hashIds());
      return all.stream()
          .filter(
              row -> {
                Batch batch = Batch.empty(query.columns());
                JavaValues.appendRow(query.columns(), batch, row);
                int slice = KeyHash.slice(codec.over(batch).keyOf(0, new ByteBuilder()));
                return part.overlaps(slice, slice);
              })
          .toList();
    }

    /** It may abort, or complete without the enumerator being told. */
    private void checkpoint() {
      long id = ++checkpointIds;
      boolean completes = ended || random.nextInt(6) > 0;
      if (completes && !isReplaced()) {
        completed = new Progress(lanes(), rows);
      }
      scheduler.checkpointReported(id, lanes());
      if (!completes) {
        scheduler.checkpointAborted(id);
      } else if (named && !isReplaced() && random.nextInt(6) > 0) {
        scheduler.checkpointCompleted(id);
      }
    }
  }
}
