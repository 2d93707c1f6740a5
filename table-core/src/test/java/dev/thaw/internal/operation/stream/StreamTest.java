package dev.thaw.internal.operation.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Snapshot;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Streams without Flink: lanes that follow a planner while Iceberg's library changes the history.
 */
class StreamTest {
  private static final Schema KEYED =
      Schema.builder()
          .required("id", Types.LONG)
          .optional("value", Types.INT)
          .primaryKey("id")
          .build();
  private static final StepPlanner MAIN = new StepPlanner(History.MAIN, null);

  private Table table;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    Catalog catalog = Catalog.open(folder);
    catalog.createDatabase("db", Map.of());
    table =
        catalog.createTable(
            new TableName("db", "t"), KEYED, PartitionSpec.unpartitioned(), Map.of());
  }

  @ParameterizedTest
  @CsvSource({"1, main", "2, main", "3, main", "4, side", "5, side"})
  void pinnedLanesReachTheTableThroughRollbacksExpiryAndInterruptedSteps(long seed, String branch) {
    Random random = new Random(seed);
    StepPlanner planner = new StepPlanner(branch, null);
    NamedConsumer consumer = new NamedConsumer("c");
    write(branch, 0, 0);
    List<Lane> lanes =
        new ArrayList<>(ReadStart.withEarliestRows(history(), planner).lanes(layout(branch, 3)));
    Replay replay = Replay.byFirstColumn();
    for (int round = 0; round < 60; round++) {
      Set<Long> pins = lanes.stream().flatMap(Lane::snapshotIds).collect(Collectors.toSet());
      NamedConsumer.Entry entry =
          new NamedConsumer.Entry("owner", System.currentTimeMillis(), Long.MAX_VALUE, lanes);
      lanes =
          new ArrayList<>(
              consumer
                  .entryIn(
                      CommitLoop.commit(
                          TableAccess.handle(table), base -> consumer.update(base, entry, pins)))
                  .lanes());
      changeHistory(random, branch);
      for (int turn = random.nextInt(4); turn > 0; turn--) {
        int index = random.nextInt(lanes.size());
        lanes.set(index, advance(planner, lanes.get(index), random.nextInt(6), replay));
      }
    }
    for (Lane lane : lanes) {
      Lane at = lane;
      while (at.target() != null || !planner.after(metadata(), at.position(), 1).isEmpty()) {
        at = advance(planner, at, Integer.MAX_VALUE, replay);
      }
    }

    assertThat(replay.rows())
        .containsExactlyInAnyOrderElementsOf(Judge.rows(table, table.snapshot(branch).id()));
  }

  private void changeHistory(Random random, String branch) {
    List<Snapshot> snapshots = table.snapshots();
    long any = snapshots.get(random.nextInt(snapshots.size())).id();
    switch (random.nextInt(8)) {
      case 0 -> Judge.load(table).manageSnapshots().replaceBranch(branch, any).commit();
      case 1 ->
          Judge.load(table)
              .expireSnapshots()
              .expireOlderThan(Long.MAX_VALUE)
              .retainLast(1 + random.nextInt(3))
              .commit();
      default -> {
        try (TableWriter writer = table.newWriter(branch)) {
          for (int i = 0; i < 15; i++) {
            writer.write(
                new Change(
                    random.nextInt(4) == 0 ? ChangeKind.DELETE : ChangeKind.INSERT,
                    Row.of((long) random.nextInt(40), random.nextInt(3))));
          }
          writer.commit();
        }
      }
    }
  }

  /**
   * Emits up to about {@code limit} rows of the lane's step, as a reader does that is then
   * restored.
   */
  private Lane advance(StepPlanner planner, Lane lane, int limit, Replay replay) {
    Lane moving =
        lane.target() != null
            ? lane
            : planner.after(metadata(), lane.position(), 1).stream()
                .map(lane::toward)
                .findFirst()
                .orElse(null);
    if (moving == null) {
      return lane;
    }
    List<Change> changes = read(moving);
    int count = Math.min(limit, changes.size());
    count += count > 0 && changes.get(count - 1).kind() == ChangeKind.UPDATE_BEFORE ? 1 : 0;
    replay.applyAll(changes.subList(0, count));
    return count == changes.size()
        ? moving.arrived()
        : moving.advancedTo(moving.emitted() + count, LaneReader.hashOf(query()));
  }

  @Test
  void passesOnlyThroughTheStatesThatWereEverCurrent() {
    long first = write("main", 1, 1);
    write("side", 2, 2);
    long published = write("side", 3, 3);
    Position start = ReadStart.after(history(), MAIN, history().snapshot(first)).position();

    Judge.load(table).manageSnapshots().fastForwardBranch("main", "side").commit();

    assertThat(MAIN.after(metadata(), start, 10))
        .extracting(Position::snapshotId)
        .containsExactly(published);
  }

  @Test
  void reachesAnEndThatWasNeverCurrent() {
    write("main", 1, 1);
    long hidden = write("side", 2, 2);
    write("side", 3, 3);
    Judge.load(table).manageSnapshots().fastForwardBranch("main", "side").commit();

    assertThat(new StepPlanner("main", hidden).after(metadata(), Position.EMPTY, 10))
        .extracting(Position::snapshotId)
        .hasSize(2)
        .endsWith(hidden);
  }

  @Test
  void deletesEveryRowWhenTheTableIsReplacedByAnEmptyOne() {
    write("main", 1, 1);
    Lane lane =
        ReadStart.after(history(), MAIN, history().current()).lanes(layout("main", 1)).get(0);
    Judge.tables()
        .buildTable(table.location(), IcebergValues.toIceberg(KEYED))
        .replaceTransaction()
        .commitTransaction();

    lane = lane.toward(MAIN.after(metadata(), lane.position(), 1).get(0));
    assertThat(read(lane)).extracting(Change::toString).containsExactly("-D[1, 1]");
    assertThat(MAIN.after(metadata(), lane.target(), 10)).isEmpty();
    long next = write("main", 2, 2);
    assertThat(MAIN.after(metadata(), lane.target(), 10))
        .extracting(Position::snapshotId)
        .containsExactly(next);
  }

  @Test
  void refusesToStartWithChangesWhoseBeforeHasExpired() {
    write("main", 1, 1);
    write("main", 1, 2);
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThatThrownBy(() -> ReadStart.including(metadata(), MAIN, history().current()))
        .hasMessageContaining("INCREMENTAL_FROM_EARLIEST_SNAPSHOT");
    assertThatThrownBy(() -> startAt(0)).hasMessageContaining("has expired");
  }

  @Test
  void findsAStartByTimeFromTheLogAfterARollback() {
    long first = write("main", 1, 1);
    write("main", 1, 2);
    Judge.load(table).manageSnapshots().rollbackTo(first).commit();
    long last = write("main", 1, 3);

    ReadStart start = startAt(history().snapshot(last).timestampMillis());

    assertThat(start.position().snapshotId()).isEqualTo(first);
    assertThat(MAIN.after(metadata(), start.position(), 10))
        .extracting(Position::snapshotId)
        .containsExactly(last);
  }

  @Test
  void stopsAtAWidenedColumnOrAChangedKey() {
    write("main", 1, 1);
    Lane lane = ReadStart.withCurrentRows(history(), MAIN).lanes(layout("main", 1)).get(0);

    Judge.load(table).updateSchema().setIdentifierFields(List.of()).commit();
    assertThatThrownBy(() -> read(lane))
        .hasMessageContainingAll("Table db.t: ", "identify its rows");
    Judge.load(table)
        .updateSchema()
        .updateColumn("value", org.apache.iceberg.types.Types.LongType.get())
        .commit();
    write("main", 2, 2);
    assertThatThrownBy(() -> read(lane.toward(new Position(history().current().id(), -1))))
        .hasMessageContaining("Column 'value' changed its type from int to long");
  }

  @Test
  void pinsSnapshotsOfAVersion1TableThatIcebergThenHonours(@TempDir Path folder) {
    org.apache.iceberg.Table other =
        Judge.tables()
            .buildTable(folder.toString(), IcebergValues.toIceberg(KEYED))
            .withProperty("format-version", "1")
            .create();
    other.newAppend().commit();
    long pinned = other.currentSnapshot().snapshotId();
    other.newAppend().commit();
    table = TableLoader.fromLocation(folder.toString()).load();
    NamedConsumer.Entry entry =
        new NamedConsumer.Entry(
            "owner",
            System.currentTimeMillis(),
            Long.MAX_VALUE,
            ReadStart.BEGINNING.lanes(layout("main", 1)));

    CommitLoop.commit(
        TableAccess.handle(table),
        base -> new NamedConsumer("c").update(base, entry, Set.of(pinned)));
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(table.formatVersion()).isEqualTo(1);
    assertThat(table.snapshots()).extracting(Snapshot::id).contains(pinned);
    table.updateProperties(Map.of(), Set.of("thaw.consumer.c"));
    assertThat(table.snapshot(pinned).refs()).isEmpty();
  }

  private long write(String branch, long id, int value) {
    try (TableWriter writer = table.newWriter(branch)) {
      return writer.insert(Row.of(id, value)).commit().orElseThrow().id();
    }
  }

  private List<Change> read(Lane lane) {
    metadata();
    List<Change> changes = new ArrayList<>();
    new LaneReader(TableAccess.handle(table), query(), KEYED.keyIds(), Workspace.standard())
        .read(
            lane,
            (batch, snapshot) ->
                IntStream.range(0, batch.size())
                    .forEach(
                        row ->
                            changes.add(
                                new Change(
                                    batch.kinds()[row],
                                    JavaValues.row(KEYED.struct(), batch.rows(), row)))));
    return changes;
  }

  private static Query query() {
    return new Query(KEYED.struct(), Condition.always(), KEYED.keyIds(), true);
  }

  private LaneLayout layout(String branch, int lanes) {
    return LaneReader.layoutFor(metadata(), branch, LaneLayout.Kind.KEYED, lanes, query());
  }

  private TableMetadata metadata() {
    return TableAccess.handle(table).refresh();
  }

  private History history() {
    return metadata().history();
  }

  private ReadStart startAt(long millis) {
    return ReadStart.atTime(
        metadata(), MAIN, Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC), false);
  }
}
