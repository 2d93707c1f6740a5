package dev.thaw.internal.operation.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsumerUpdaterTest {
  private static final StepPlanner MAIN = new StepPlanner(History.MAIN, null);
  private static final NamedConsumer CONSUMER = new NamedConsumer("c");

  @TempDir Path folder;

  @Test
  void aStuckReaderTenThousandSnapshotsBehindHasSmallStateAndFewPins() throws IOException {
    TableHandle table = TableAccess.handle(tableWithSnapshots(10_000));
    ConsumerUpdater updater = updaterOf(table);
    LanePositions positions = new LanePositions();
    firstLanes(table).forEach(lane -> positions.put(lane, 0));
    updater.claim(positions.lanes());

    for (long checkpoint = 0; checkpoint < 3; checkpoint++) {
      while (stepIfAllowed(table, updater, positions)) {
        assertThat(positions.lanes().get(1).steps()).isLessThan(40);
      }
      updater.checkpointReported(checkpoint, positions.lanes());
      updater.checkpointCompleted(checkpoint);
    }

    assertThat(positions.lanes()).extracting(Lane::steps).containsExactly(0L, 32L);
    assertThat(CONSUMER.pinsIn(table.metadata())).hasSizeBetween(2, 50);
    assertThat(table.metadata().properties().get(CONSUMER.property())).hasSizeLessThan(2_000);
  }

  @Test
  void lanesWaitForACheckpointRatherThanPinWithoutBound() throws IOException {
    TableHandle table = TableAccess.handle(tableWithSnapshots(2));
    ConsumerUpdater updater = updaterOf(table);
    List<Lane> first = firstLanes(table);
    updater.claim(first);
    LanePositions positions = new LanePositions();
    first.forEach(
        lane -> positions.put(Lane.at(lane.layout(), lane.index(), lane.position(), 1024), 0));
    Lane step =
        new StepAligner(MAIN, table.metadata(), positions.lanes(), Map.of())
            .nextStep(positions.lanes().get(1));
    updater.sync(positions, List.of(step));
    assertThat(updater.allows(step, 1024)).isFalse();

    updater.checkpointReported(1, positions.lanes());
    updater.checkpointCompleted(1);

    assertThat(updater.allows(step, 1024)).isTrue();
  }

  @Test
  void storesNoPositionWhoseRowsTheSinkMayNotHaveCommitted() throws IOException {
    TableHandle table = TableAccess.handle(tableWithSnapshots(2));
    ConsumerUpdater updater = new ConsumerUpdater(table, MAIN, job("a committer"));
    List<Lane> first = firstLanes(table);
    updater.claim(first);
    LanePositions positions = new LanePositions();
    first.forEach(lane -> positions.put(lane.toward(new Position(2L, -1)).arrived(), 0));

    // The second checkpoint started before the sink could hear of the first.
    updater.checkpointReported(1, positions.lanes());
    updater.checkpointReported(2, positions.lanes());
    updater.checkpointCompleted(1);
    updater.checkpointCompleted(2);
    updater.sync(positions, List.of());
    assertThat(updater.storedLanes()).isEqualTo(first);
    assertThat(CONSUMER.pinsIn(table.metadata())).containsExactlyInAnyOrder(1L, 2L);

    updater.checkpointReported(3, positions.lanes());
    updater.checkpointCompleted(3);
    updater.sync(positions, List.of());
    assertThat(updater.storedLanes()).isEqualTo(positions.lanes());
    assertThat(CONSUMER.pinsIn(table.metadata())).containsExactly(2L);
  }

  @Test
  void aRunThatWasHeldUpWhileItClaimedReleasesNothingOfItsSuccessors() throws IOException {
    Table created = tableWithSnapshots(60);
    TableHandle table = TableAccess.handle(created);
    ConsumerUpdater successor = updaterOf(table);
    LanePositions positions = new LanePositions();
    firstLanes(table).forEach(lane -> positions.put(lane, 0));
    successor.claim(positions.lanes());
    TableHandle stale = TableAccess.handle(Warehouse.reopen(created, Storage.local()));
    assertThat(stepIfAllowed(table, successor, positions)).isTrue();
    Set<Long> pins = CONSUMER.pinsIn(table.metadata());

    updaterOf(stale).claim(List.of());

    assertThat(CONSUMER.pinsIn(table.refresh())).hasSizeGreaterThan(1).isEqualTo(pins);
  }

  @Test
  void aRunWithoutStateThatWasHeldUpDoesNotMoveItsSuccessorsPosition() throws IOException {
    TableHandle table = TableAccess.handle(tableWithSnapshots(3));
    List<Lane> outdated = firstLanes(table);
    List<Lane> reached =
        outdated.stream().map(lane -> lane.toward(new Position(2L, -1)).arrived()).toList();
    updaterOf(table).claim(reached);

    assertThatThrownBy(() -> updaterOf(table).claim(outdated)).hasMessageContaining("taken over");
    assertThat(updaterOf(table).storedLanes()).isEqualTo(reached);
  }

  @Test
  void failsRatherThanWaitForAStepThatAnErasureHasExpired() throws IOException {
    Table created = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Warehouse.insert(created, Row.of(1L, "a"));
    Warehouse.insert(created, Row.of(2L, "secret"));
    TableHandle table = TableAccess.handle(created);
    ConsumerUpdater updater = updaterOf(table);
    LanePositions positions = new LanePositions();
    firstLanes(table).forEach(lane -> positions.put(lane, 0));
    updater.claim(positions.lanes());
    updater.sync(
        positions,
        List.of(
            new StepAligner(MAIN, table.metadata(), positions.lanes(), Map.of())
                .nextStep(positions.lanes().get(1))));

    assertThat(
            created.cleanup().newErasure(Filter.equal("id", 2L)).force(true).commit().consumers())
        .containsExactly("c");
    assertThatThrownBy(() -> stepIfAllowed(table, updater, positions))
        .hasMessageContaining("has expired");
  }

  /** Moves the second lane, while the first stays where it is. */
  private static boolean stepIfAllowed(
      TableHandle table, ConsumerUpdater updater, LanePositions positions) {
    Lane step =
        new StepAligner(MAIN, table.metadata(), positions.lanes(), updater.waypointsFor(positions))
            .nextStep(positions.lanes().get(1));
    updater.sync(positions, List.of(step));
    boolean allowed = updater.allows(step, 0);
    if (allowed) {
      positions.put(step.arrived(), 0);
    }
    return allowed;
  }

  private static ConsumerUpdater updaterOf(TableHandle table) {
    return new ConsumerUpdater(table, MAIN, job(null));
  }

  private static ConsumerJob job(String committer) {
    return new ConsumerJob("c", Duration.ofDays(1), "job", List.of(), committer, null, false);
  }

  private static List<Lane> firstLanes(TableHandle table) {
    Query query = new Query(Warehouse.KEYED.struct(), Condition.always(), List.of(1), true);
    History history = table.metadata().history();
    return ReadStart.after(
            history,
            MAIN,
            Collections.min(history.snapshots().values(), StoredSnapshot.COMMIT_ORDER))
        .lanes(
            LaneReader.layoutFor(table.metadata(), History.MAIN, LaneLayout.Kind.KEYED, 2, query));
  }

  /** Copies of one snapshot, with the ids from 1. */
  private Table tableWithSnapshots(int count) throws IOException {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Warehouse.insert(table, Row.of(1L, "a"));
    return Edits.metadata(
        table,
        json -> {
          ObjectNode first = (ObjectNode) json.get("snapshots").get(0);
          ArrayNode snapshots = json.putArray("snapshots");
          ArrayNode log = json.putArray("snapshot-log");
          for (long id = 1; id <= count; id++) {
            long millis = first.get("timestamp-ms").asLong() - count + id;
            snapshots.add(
                first
                    .deepCopy()
                    .put("snapshot-id", id)
                    .put("parent-snapshot-id", id - 1)
                    .put("sequence-number", id)
                    .put("timestamp-ms", millis));
            log.addObject().put("timestamp-ms", millis).put("snapshot-id", id);
          }
          json.put("current-snapshot-id", count).put("last-sequence-number", count).remove("refs");
        });
  }
}
