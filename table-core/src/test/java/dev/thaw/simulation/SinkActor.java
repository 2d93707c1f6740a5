package dev.thaw.simulation;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.cleanup.SinkOrphans;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.row.Change;
import dev.thaw.simulation.Trace.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * A job that writes a replayable input through the sink's writers and committer. It plays Flink's
 * part: checkpoints abort, notices of their completion get lost, and a run that hangs is replaced
 * while it may still commit. A run removes the orphans of those before it.
 */
final class SinkActor {
  private record Pending(Flush flush, Model.Intent intent) {}

  private record Checkpoint(long id, int offset, SinkState state, List<Pending> pending) {}

  private record Written(long checkpointId, int from, int to, WrittenFiles files) {}

  private static final int FAULTY_RUNS = 6;
  private static final int MAX_RUNS = 30;

  private final World world;
  private final Random random;
  private final String name;
  private final List<Change> input;
  private WritePlan plan;
  private Checkpoint completed;
  private long checkpointIds;
  private int runs;
  private int committedOffset;

  SinkActor(World world, String name, int changes, boolean setsRegion) {
    this.world = world;
    this.random = world.random();
    this.name = name;
    this.input = world.newChanges(changes, setsRegion);
  }

  void start() {
    Run run = new Run(++runs);
    world.changerStarts();
    world.scheduler().spawn(random.nextInt(500), run::run);
  }

  void checkComplete() {
    assertEquals(input.size(), committedOffset, name + " has not committed all its input");
  }

  private final class Run {
    private final int number;
    private final String id;
    private final Node node;
    private final List<Written> written = new ArrayList<>();
    private final List<Pending> pending = new ArrayList<>();
    private SinkWriters writers;
    private CommitContext committer;
    private SinkState state;
    private int offset;
    private SinkOrphans orphans;
    private List<String> found;

    Run(int number) {
      this.number = number;
      this.id = name + "%032d".formatted(number);
      this.node = new Node(world, name + "-" + number, number > FAULTY_RUNS);
    }

    void run() {
      node.onHang(
          () -> {
            if (!isReplaced() && random.nextInt(3) == 0) {
              node.note(Event.ZOMBIE, "");
              start();
            }
          });
      ThawException failure = node.attempt(this::restore);
      while (failure == null && !node.isDead() && !isReplaced() && !hasEnded()) {
        world.scheduler().pause(random.nextInt(700));
        failure = node.attempt(this::checkpoint);
      }
      if (!isReplaced() && (failure != null || node.isDead())) {
        boolean outrun =
            failure != null && Races.causeOf(node, failure).getMessage().contains("came first");
        if (failure != null && ((!node.hasFaulted() && !outrun) || number == MAX_RUNS)) {
          throw failure;
        }
        start();
      }
      if (committer != null) {
        var unused = node.attempt(committer::close);
        unused = node.attempt(writers::close);
      }
      world.changerEnds();
    }

    private boolean isReplaced() {
      return number < runs;
    }

    private boolean hasEnded() {
      return offset == input.size() && written.isEmpty() && pending.isEmpty();
    }

    private void restore() {
      Checkpoint restored = completed;
      TableHandle table = TableAccess.handle(node.open());
      // A failover keeps the job's plan, which a restore from a savepoint makes anew.
      if (plan == null || random.nextBoolean()) {
        plan = WritePlan.of(table, table.metadata(), Map.of());
      }
      WritePlan tagged = plan.overriddenBy(SinkTag.ofWriter(name, false).addTo(Map.of()));
      writers = new SinkWriters(world, node, tagged, 1 + random.nextInt(3));
      committer =
          new CommitContext(table, SinkTag.ofRun(id).addTo(Map.of()), world.local().workspace());
      state = SinkState.fresh(id, table.metadata().uuid(), History.MAIN, node.now());
      if (restored != null) {
        String objection = restored.state().conflictWith(table.metadata());
        assertTrue(objection == null || isReplaced(), objection);
        state = restored.state();
        offset = restored.offset();
        restored.pending().forEach(flush -> commit(flush, true));
      }
      orphans = number == 1 ? null : new SinkOrphans(table, plan.dataFolder(), id, state.lastRun());
    }

    private void checkpoint() {
      long checkpointId = ++checkpointIds;
      if (offset < input.size()) {
        int to = Math.min(input.size(), offset + 1 + random.nextInt(6));
        written.add(
            new Written(checkpointId, offset, to, writers.flush(input.subList(offset, to))));
        offset = to;
      }
      if (orphans != null && found == null) {
        found = orphans.find(writers.ids());
      }
      // Others commit while the checkpoint completes.
      world.scheduler().pause(random.nextInt(1_500));
      if (happensRarely()) {
        return;
      }
      written.forEach(this::number);
      written.clear();
      state = state.at(node.now());
      if (happensRarely() || isReplaced()) {
        return;
      }
      completed = new Checkpoint(checkpointId, offset, state, List.copyOf(pending));
      if (orphans != null && found != null) {
        if (orphans.remove(found) > 0) {
          node.note(Event.OWN_ORPHAN_REMOVAL, found);
        }
        orphans = null;
      }
      if (!happensRarely()) {
        pending.forEach(flush -> commit(flush, false));
        pending.clear();
      }
    }

    private boolean happensRarely() {
      return random.nextInt(8) == 0;
    }

    private void number(Written part) {
      String previousRun = state.lastRun();
      state = state.afterFlush(id, node.now());
      Model.Intent intent =
          new Model.Intent(
              "Flush " + state.flushes() + " of " + id,
              before -> {
                assertEquals(committedOffset, part.from(), name + " loses or repeats input");
                committedOffset = part.to();
                return world
                    .scenario()
                    .engine()
                    .written(before, input.subList(part.from(), part.to()));
              });
      pending.add(
          new Pending(
              new Flush(state, previousRun, part.checkpointId(), false, null, part.files()),
              intent));
    }

    private void commit(Pending next, boolean restored) {
      node.intend(next.intent());
      boolean made = SinkCommit.commit(committer, next.flush(), restored) != null;
      node.note(made ? Event.FLUSH : Event.FLUSH_SKIPPED, next.flush().state());
      assertTrue(next.intent().hasLanded(), "A flush is reported as committed, and is not");
    }
  }
}
