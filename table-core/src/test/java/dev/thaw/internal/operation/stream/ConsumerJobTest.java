package dev.thaw.internal.operation.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job dies around a checkpoint, and the next one has no state. Lanes are given as steps. */
class ConsumerJobTest {
  @TempDir Path folder;
  private StepPlanner planner = new StepPlanner(History.MAIN, null);
  private Table source;
  private Table copy;

  @BeforeEach
  void createTables() {
    source = newTable("source");
    copy = newTable("copy");
  }

  @Test
  void resumesAtTheCheckpointThatTheSinkCommittedLast() {
    Job job = new Job("first", null, null, copy);
    job.step().checkpoint().complete();
    assertThat(resumedAfter(copy)).isEqualTo(0);
    job.commit(copy);
    assertThat(resumedAfter(copy)).isEqualTo(1);
    job.step().checkpoint().complete();
    assertThat(resumedAfter(copy)).isEqualTo(1);
    job.commit(copy);
    assertThat(resumedAfter(copy)).isEqualTo(2);

    // The next job counts its checkpoints from 1 again.
    Job next = new Job("second", null, null, copy);
    next.step().checkpoint().complete();
    assertThat(resumedAfter(copy)).isEqualTo(2);
    next.commit(copy);
    assertThat(resumedAfter(copy)).isEqualTo(3);
  }

  @Test
  void refusesACommitWhoseLanesWereNeverStoredUnlessAKeyAbsorbsIt() {
    new Job("first", null, null, copy).step().checkpoint().commit(copy);

    assertThatThrownBy(() -> resumedAfter(copy))
        .hasMessageContainingAll("Consumer 'c'", "the sinks have committed", "Restore the job");
    assertThat(resumedBy(settings("next", null, null, true, copy))).isEqualTo(0);
  }

  @Test
  void refusesWhileOnlyOneOfTwoSinksHasCommitted() {
    Table other = newTable("other");
    Job job = new Job("first", null, null, copy, other).step().checkpoint().complete().commit(copy);

    assertThatThrownBy(() -> resumedAfter(copy, other)).hasMessageContaining("cannot tell");
    job.commit(other);
    assertThat(resumedAfter(copy, other)).isEqualTo(1);
  }

  @Test
  void refusesWhereTheSinksRecordMayHaveBeenEvicted() {
    new Job("first", null, null, copy).step().checkpoint().complete();
    Judge.load(copy)
        .updateProperties()
        .set("thaw.sink-records-evicted-through-ms", Long.toString(Long.MAX_VALUE))
        .commit();

    assertThatThrownBy(() -> resumedAfter(copy)).hasMessageContaining("cannot tell");
  }

  @Test
  void refusesAfterARestoreUntilItKnowsWhereTheSinkIs() {
    Job first = new Job("first", null, null, copy).step().checkpoint().complete();
    Job restored = new Job(settings("restored", null, null, false, copy), first);

    assertThatThrownBy(() -> resumedAfter(copy)).hasMessageContaining("cannot tell");
    restored.step().checkpoint().complete().commit(copy);
    assertThat(resumedAfter(copy)).isEqualTo(2);
  }

  @Test
  void refusesWhileAnotherConnectorMayBeCommitting() {
    Job job = new Job("first", "the queue", null).step();
    assertThat(resumedAfter()).as("before any checkpoint").isEqualTo(0);

    job.checkpoint();
    assertThat(resumedBy(job.settings)).as("the same job, restarted").isEqualTo(0);
    assertThatThrownBy(this::resumedAfter).hasMessageContaining("the queue has committed");
    job.complete();
    assertThatThrownBy(this::resumedAfter).hasMessageContaining("the queue has committed");
    job.checkpoint().complete();
    assertThat(resumedAfter()).as("idle for a whole checkpoint").isEqualTo(1);

    long last = TableAccess.handle(source).metadata().history().current().id();
    job.step();
    assertThatThrownBy(this::resumedAfter).hasMessageContaining("'start-snapshot-id'='" + last);
  }

  @ParameterizedTest
  @ValueSource(strings = {"the buffer", ConsumerJob.UNALIGNED})
  void refusesWhereACheckpointMayHoldRows(String holder) {
    Job job = new Job("first", null, holder).step();
    assertThat(resumedAfter()).isEqualTo(0);

    job.checkpoint().complete().checkpoint().complete();
    assertThatThrownBy(this::resumedAfter).hasMessageContaining(holder + " may have kept");
  }

  @Test
  void refusesAtTheEndTooSinceTheJobMayDieBeforeItWritesWhatItHolds() {
    Warehouse.insert(source, Row.of(0L, "a"));
    long end = TableAccess.handle(source).metadata().history().current().id();
    planner = new StepPlanner(History.MAIN, end);

    Job job = new Job("first", null, "the buffer").step().checkpoint().complete();

    assertThat(job.scheduler.hasEnded()).isTrue();
    assertThatThrownBy(this::resumedAfter)
        .hasMessageContainingAll("the buffer may have kept", "'start-snapshot-id'='" + end);
  }

  @Test
  void aJobThatWasTakenOverTakesNoFurtherCheckpoint() {
    Job first = new Job("first", null, null, copy).step();
    new Job("second", null, null, copy);

    // Its sink would commit the step that the second job reads again.
    assertThatThrownBy(first::checkpoint).hasMessageContaining("taken over");
    assertThatThrownBy(first.scheduler::updateConsumer).hasMessageContaining("taken over");
  }

  @Test
  void aJobThatWasTakenOverCannotCommitTheCheckpointThatItHadBegun() {
    Job first = new Job("first", null, null, copy).step().checkpoint().complete();
    Job second = new Job("second", null, null, copy);

    assertThatThrownBy(() -> first.commit(copy)).hasMessageContaining("another job has read again");
    second.step().checkpoint().complete().commit(copy);
    assertThat(resumedAfter(copy)).isEqualTo(1);
  }

  @Test
  void aJobThatWasTakenOverWhileIdleCommitsNothingAfterAFailover() {
    Job first = new Job("first", null, null, copy).step().checkpoint().complete().commit(copy);
    first.checkpoint().complete();
    new Job("second", null, null, copy).step().checkpoint().complete().commit(copy);

    Job restarted = new Job(first.settings, first);
    restarted.sinks.putAll(first.sinks);
    restarted.step().checkpoint().complete();

    assertThatThrownBy(() -> restarted.commit(copy))
        .hasMessageContaining("another job has read again");
  }

  @Test
  void theStateOfAJobThatWasTakenOverDoesNotRestore() {
    Job first = new Job("first", null, null, copy).step().checkpoint().complete().commit(copy);
    Job second = new Job("second", null, null, copy).step().checkpoint().complete().commit(copy);
    TableMetadata written = TableAccess.handle(copy).refresh();

    assertThat(first.sinks.get(copy).conflictWith(written)).contains("taken over");
    assertThat(second.sinks.get(copy).conflictWith(written)).isNull();
  }

  @Test
  void aJobThatRestartsWithoutStateDoesNotBarItself() {
    Job first = new Job("first", null, null, copy);

    new Job(first.settings, null).step().checkpoint().complete().commit(copy);

    assertThat(resumedAfter(copy)).isEqualTo(1);
  }

  @Test
  void aJobDoesNotStartFromAPositionThatTheEarlierJobHasJustCommitted() {
    Job first = new Job("first", null, null, copy).step().checkpoint().complete();
    StepScheduler second = scheduler(settings("second", null, null, false, copy));
    List<Lane> outdated = second.storedLanes();
    first.commit(copy);

    assertThatThrownBy(() -> second.start(outdated, null))
        .hasMessageContaining("Start the job again");
    assertThat(resumedAfter(copy)).isEqualTo(1);
  }

  @Test
  void aRestoreFromOlderStateMovesThePositionBackBeforeItsFirstCheckpoint() {
    Job first = new Job("first", null, null).step().checkpoint().complete();
    Lane saved = first.lane;
    first.step().step().checkpoint().complete();
    assertThat(resumedAfter()).isEqualTo(3);

    first.lane = saved;
    // A sink without transactions now gets the older values of the second step.
    new Job(settings("restored", null, null, false), first).step();

    assertThat(resumedAfter()).isEqualTo(1);
  }

  @Test
  void aRestoreFromWithinTheStoredStepMovesThePositionBackToo() {
    Job first = new Job("first", null, null).step();
    Lane step = first.lane.toward(first.lane.position());
    first.lane = step.advancedTo(9, 1);
    first.checkpoint().complete().lane = step.advancedTo(4, 1);

    new Job(settings("restored", null, null, false), first).scheduler.updateConsumer();

    assertThat(scheduler(settings("next", null, null, false)).storedLanes())
        .containsExactly(first.lane);
  }

  private long resumedAfter(Table... targets) {
    return resumedBy(settings("next", null, null, false, targets));
  }

  private long resumedBy(ConsumerJob job) {
    return scheduler(job).storedLanes().get(0).steps();
  }

  private StepScheduler scheduler(ConsumerJob job) {
    return new StepScheduler(TableAccess.handle(source), planner, job);
  }

  private static ConsumerJob settings(
      String id, String committer, String holder, boolean absorbs, Table... targets) {
    List<ConsumerJob.Sink> sinks =
        Stream.of(targets)
            .map(TableAccess::handle)
            .map(
                table ->
                    new ConsumerJob.Sink(
                        table.metadata().uuid(),
                        id + table.metadata().uuid(),
                        absorbs,
                        () -> {
                          table.refresh();
                          return table;
                        }))
            .toList();
    return new ConsumerJob("c", Duration.ofDays(1), id, sinks, committer, holder, false);
  }

  private Table newTable(String name) {
    return Warehouse.newTable(folder.resolve(name), Warehouse.KEYED, "");
  }

  /** Plays Flink's part for one lane. */
  private final class Job {
    private final ConsumerJob settings;
    private final StepScheduler scheduler;
    private final Map<Table, SinkState> sinks = new HashMap<>();
    private Lane lane;
    private long checkpointId;

    Job(String id, String committer, String holder, Table... targets) {
      this(settings(id, committer, holder, false, targets), null);
    }

    Job(ConsumerJob settings, Job restored) {
      this.settings = settings;
      this.scheduler = scheduler(settings);
      if (restored == null) {
        Query query = Query.scan(Warehouse.KEYED.struct(), Condition.always());
        TableMetadata metadata = TableAccess.handle(source).metadata();
        LaneLayout layout =
            LaneReader.layoutFor(metadata, History.MAIN, LaneLayout.Kind.APPENDS, 1, query);
        lane =
            scheduler.storedLanes().stream()
                .findFirst()
                .orElse(ReadStart.BEGINNING.lanes(layout).get(0));
      } else {
        lane = restored.lane;
        checkpointId = restored.checkpointId;
      }
      scheduler.start(restored == null ? List.of(lane) : List.of(), null);
      scheduler.report(lane, 0);
    }

    Job step() {
      Warehouse.insert(source, Row.of(lane.steps(), "a"));
      scheduler.updateConsumer();
      lane = scheduler.nextSteps(false).get(0).lane().arrived();
      scheduler.report(lane, 0);
      return this;
    }

    Job checkpoint() {
      scheduler.checkpointStarted(++checkpointId);
      scheduler.checkpointReported(checkpointId, List.of(lane));
      return this;
    }

    Job complete() {
      scheduler.checkpointCompleted(checkpointId);
      scheduler.updateConsumer();
      return this;
    }

    Job commit(Table target) {
      TableHandle table = TableAccess.handle(target);
      String uuid = table.metadata().uuid();
      SinkState before =
          sinks.getOrDefault(
              target, SinkState.fresh(settings.id(), uuid, History.MAIN, table.nowMillis()));
      SinkState after = before.afterFlush(settings.id() + uuid + "-run", table.nowMillis());
      sinks.put(target, after);
      WritePlan plan = WritePlan.of(table, table.metadata(), Map.of());
      try (ChangeWriter writer = new ChangeWriter(table.storage(), plan, Workspace.standard())) {
        writer.write(
            ChangeKind.INSERT,
            Row.of(lane.steps(), "a"),
            (row, batch) -> JavaValues.appendRow(plan.schema().struct(), batch, row));
        Flush flush = new Flush(after, before.lastRun(), checkpointId, false, null, writer.flush());
        SinkCommit.commit(new CommitContext(table), flush, false);
      }
      return this;
    }
  }
}
