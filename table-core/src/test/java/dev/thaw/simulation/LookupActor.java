package dev.thaw.simulation;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.operation.lookup.TableLookup;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.simulation.Trace.Event;
import dev.thaw.testing.Replay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** A lookup join by id or by region. Each probe must find exactly the rows of its snapshot. */
final class LookupActor {
  private final World world;
  private final Random random;
  private final int column;
  private final TableLookup.Plan plan;
  private final Batch probe;
  private final List<TableLookup> subtasks = new ArrayList<>();
  private Node node;

  LookupActor(World world) {
    this.world = world;
    this.random = world.random();
    this.column = random.nextInt(2);
    Schema schema = world.scenario().schema();
    this.plan =
        TableLookup.Plan.of(
            world.model().metadata(),
            new TableLookup.Newest(History.MAIN, Duration.ofSeconds(1), 0),
            Query.scan(schema.struct(), Condition.always()),
            Query.columnsOf(schema, List.of(schema.columns().get(column).name())),
            Map.of(),
            schema.keyIds());
    this.probe = Batch.empty(plan.key());
  }

  void start(int probes) {
    world
        .scheduler()
        .spawn(
            0,
            () -> {
              for (int i = 0; i < probes; i++) {
                world.scheduler().pause(random.nextInt(1_500));
                runProbe();
              }
              close();
            });
  }

  private void runProbe() {
    if (node == null || node.isDead()) {
      close();
      node = new Node(world, "lookup", false);
    }
    ThawException failure = node.attempt(this::find);
    if (failure != null) {
      Races.check(node, failure);
    }
  }

  private void open() {
    TableHandle table = TableAccess.handle(node.open());
    int count = 1 + random.nextInt(2);
    for (int i = 0; i < count; i++) {
      // Its clock stands still, or it would poll on a thread that the scheduler does not know.
      subtasks.add(
          new TableLookup(table, plan, world.local().workspace(), probe, i, count, () -> 0));
    }
  }

  private void find() {
    if (subtasks.isEmpty()) {
      open();
    }
    Object key = world.newRow(world.anyOf(Scenario.REGIONS)).get(column);
    probe.clear();
    JavaValues.appendRow(plan.key(), probe, Row.of(key));
    // Flink shuffles only some inputs.
    TableLookup lookup =
        random.nextInt(8) == 0
            ? world.anyOf(subtasks)
            : subtasks.get(plan.subtaskOf(probe).applyAsInt(subtasks.size()));
    boolean polls = random.nextInt(4) > 0;
    int since = world.model().version();
    int count = lookup.find(polls);
    List<Row> found = new ArrayList<>();
    lookup
        .rows()
        .drain(
            batch ->
                IntStream.range(0, batch.size())
                    .forEach(row -> found.add(JavaValues.row(plan.query().columns(), batch, row))));
    StoredSnapshot snapshot = lookup.snapshot();
    List<Row> rows = snapshot == null ? List.of() : world.model().rowsOf(snapshot.id());
    node.note(Event.LOOKUP, List.of(key, count));
    assertEquals(
        Replay.counts(rows.stream().filter(row -> key.equals(row.get(column))).toList()),
        Replay.counts(found),
        "The rows of " + key);
    assertEquals(found.size(), count);
    assertTrue(!polls || world.model().hasHeld(rows, since), "A lookup sees an old snapshot");
  }

  private void close() {
    subtasks.forEach(TableLookup::close);
    subtasks.clear();
  }
}
