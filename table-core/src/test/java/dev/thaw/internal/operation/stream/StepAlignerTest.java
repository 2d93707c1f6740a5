package dev.thaw.internal.operation.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneJson;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two lanes, of which the second is ahead, on a history of five commits. */
class StepAlignerTest {
  private static final StepPlanner MAIN = new StepPlanner(History.MAIN, null);

  private Table table;
  private List<Position> positions;

  @BeforeEach
  void commitFiveTimes(@TempDir Path folder) {
    ForeignTable other =
        ForeignTable.create(
            folder,
            Schema.builder().required("id", Types.LONG).optional("v", Types.INT).build(),
            "");
    LongStream.range(0, 5).forEach(id -> other.append(Row.of(id, 0)));
    table = other.thaw();
    positions = MAIN.after(metadata(), Position.EMPTY, 5);
  }

  @ParameterizedTest
  @EnumSource(names = {"APPENDS", "ROWS"})
  void aLaneBehindTakesEveryStepThatIsRetained(LaneLayout.Kind kind) {
    assertThat(nextStep(laneAfter(1, kind), laneAfter(4, kind)).arrived())
        .isEqualTo(laneAfter(2, kind));
  }

  @ParameterizedTest
  @EnumSource(names = {"APPENDS", "ROWS"})
  void aLaneOneStepBehindPassesWhereTheOtherIsThoughTheRouteNoLongerDoes(LaneLayout.Kind kind) {
    expire(4);

    assertThat(nextStep(laneAfter(2, kind), laneAfter(3, kind)).arrived())
        .isEqualTo(laneAfter(3, kind));
  }

  @Test
  void aLaneThatCrossesAGapTakesOverTheCountOfTheOneAheadAlsoAfterARestore() {
    Lane ahead = laneAfter(4, LaneLayout.Kind.ROWS);
    expire(2);

    Lane crossing = nextStep(laneAfter(1, LaneLayout.Kind.ROWS), ahead);

    Lane restored = LaneJson.readLanes(LaneJson.write(crossing.layout(), List.of(crossing))).get(0);
    assertThat(restored.arrived()).isEqualTo(ahead);
  }

  @Test
  void aLaneDoesNotCrossAGapOnceAColumnThatChoosesLanesWasDropped() {
    expire(2);
    Judge.load(table).updateSchema().deleteColumn("id").commit();

    assertThatThrownBy(
            () -> nextStep(laneAfter(1, LaneLayout.Kind.ROWS), laneAfter(4, LaneLayout.Kind.ROWS)))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("To resync");
  }

  @Test
  void aRangeOfAppendsFailsIfItHasLostAStepSinceItBegan() {
    StepPlanner range = new StepPlanner(History.MAIN, positions.get(4).snapshotId());
    Lane lane = laneAfter(1, LaneLayout.Kind.APPENDS);
    assertThat(endingAfter(range, 5).nextStep(lane)).isEqualTo(lane.toward(positions.get(1)));

    expire(3);

    assertThatThrownBy(() -> endingAfter(range, 5).nextStep(lane))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("To resync");
  }

  private Lane nextStep(Lane behind, Lane ahead) {
    return new StepAligner(MAIN, metadata(), List.of(behind, ahead), Map.of()).nextStep(behind);
  }

  private Lane laneAfter(int steps, LaneLayout.Kind kind) {
    LaneLayout layout = new LaneLayout("uuid", History.MAIN, kind, 2, List.of(1), "1");
    return Lane.at(layout, 0, positions.get(steps - 1), steps);
  }

  private void expire(int commit) {
    Judge.load(table)
        .expireSnapshots()
        .expireSnapshotId(positions.get(commit - 1).snapshotId())
        .commit();
  }

  private TableMetadata metadata() {
    return TableAccess.handle(table).refresh();
  }

  private StepAligner endingAfter(StepPlanner range, long steps) {
    Position end = new Position(range.endSnapshotId(), -1);
    return new StepAligner(range, metadata(), List.of(), Map.of(steps, end));
  }
}
