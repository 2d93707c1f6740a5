package dev.thaw.internal.operation.stream;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneJson;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Replay;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Streams that are restored with more lanes, wherever their lanes happen to be. */
class RescaleTest {
  private static final StepPlanner MAIN = new StepPlanner(History.MAIN, null);
  private static final NamedConsumer CONSUMER = new NamedConsumer("c");

  @TempDir Path folder;
  private Table table;
  private TableHandle handle;
  private Query query;
  private @Nullable Condition wider;
  private LaneLayout.Kind kind;
  private StepScheduler scheduler;
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Change> emitted = new ArrayList<>();
  private long checkpoints;

  @ParameterizedTest
  @CsvSource({"KEYED, id v", "KEYED, v", "ROWS, id v", "APPENDS, id v"})
  void givesEachKeysChangesAsOneLaneWould(LaneLayout.Kind readAs, String columns) {
    for (int seed = 0; seed < (Boolean.getBoolean("thaw.long") ? 60 : 4); seed++) {
      Random random = new Random(seed);
      create(readAs, columns);
      write(random);
      Lane whole = firstLanes(1).get(0);
      boolean named = seed % 2 == 0;
      start(firstLanes(1 + random.nextInt(3)), named);
      for (int round = 0; round < 12; round++) {
        if (random.nextInt(3) == 0) {
          write(random);
        }
        for (int turn = random.nextInt(8); turn > 0; turn--) {
          advance(random.nextInt(lanes.size()), random.nextBoolean() ? 1000 : random.nextInt(10));
        }
        if (random.nextInt(3) == 0) {
          restore(lanes.size() + random.nextInt(3), named);
        }
      }
      catchUp();

      assertThat(lanes).as("seed " + seed).allMatch(lane -> lane.inherited() == null);
      assertThat(byKey(emitted)).as("seed " + seed).isEqualTo(byKey(readToEnd(whole)));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYED", "ROWS", "APPENDS"})
  void finishesStepsWithTheWiderConditionThatCountedTheirRows(LaneLayout.Kind readAs) {
    for (int seed = 0; seed < (Boolean.getBoolean("thaw.long") ? 60 : 4); seed++) {
      Random random = new Random(seed);
      create(readAs, "id v");
      wider = Condition.bind(Filter.less("id", 110L), Warehouse.KEYED);
      query = query.where(wider);
      write(random);
      Lane whole = firstLanes(1).get(0);
      start(firstLanes(1 + random.nextInt(3)), false);
      for (int round = 0; round < 8; round++) {
        write(random);
        for (int turn = 0; turn < 4; turn++) {
          advance(random.nextInt(lanes.size()), random.nextInt(3) == 0 ? 1000 : random.nextInt(10));
        }
        if (round == seed % 4) {
          Filter narrower = Filter.less("id", 110L).and(Filter.greater("id", 40L));
          query = query.where(Condition.bind(narrower, Warehouse.KEYED));
        }
        restore(lanes.size() + random.nextInt(2), false);
      }
      catchUp();
      emitted.removeIf(change -> (Long) change.row().get(0) <= 40);
      // Later steps are read with the narrower condition.
      write(random);
      catchUp();

      assertThat(byKey(emitted)).as("seed " + seed).isEqualTo(byKey(readToEnd(whole)));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYED", "APPENDS"})
  void everyNewLaneTakesPartInWhatIsLeftOfTheFirstScan(LaneLayout.Kind readAs) {
    create(readAs, "id v");
    Warehouse.insert(table, rows(0, 5000, 0));
    start(firstLanes(1), true);
    advance(0, 100);

    for (int count : List.of(2, 3, 7)) {
      restore(count, true);
      assertThat(lanes).hasSize(count);
      for (int index = 0; index < count; index++) {
        int before = emitted.size();
        advance(index, 50);
        assertThat(emitted).hasSize(before + 50);
      }
    }
    catchUp();

    assertThat(Replay.byFirstColumn().applyAll(emitted).rows()).hasSize(5000);
  }

  @Test
  void aConsumerKeepsWhatItsPartsNeedAndResumesInsideThemWithoutState() {
    create(LaneLayout.Kind.KEYED, "id v");
    Warehouse.insert(table, rows(0, 300, 0));
    start(firstLanes(2), true);
    IntStream.range(1, 4).forEach(version -> Warehouse.insert(table, rows(0, 300, version)));
    IntStream.range(0, 3).forEach(step -> advance(1, 1000));
    advance(1, 10);
    advance(0, 10);
    restore(3, true);
    advance(1, 10);
    checkpoint();
    Judge.load(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();

    assertThat(CONSUMER.entryIn(handle.refresh()).lanes()).isEqualTo(lanes);
    scheduler = new StepScheduler(handle, MAIN, job());
    List<Lane> stored = scheduler.storedLanes();
    scheduler.start(stored, null);
    adopt(StepScheduler.divided(stored, 4, query));
    catchUp();

    assertThat(emitted).hasSize(300 + 3 * 2 * 300);
    assertThat(Replay.byFirstColumn().applyAll(emitted).rows())
        .containsExactlyInAnyOrderElementsOf(rows(0, 300, 3));
    assertThat(CONSUMER.pinsIn(handle.refresh())).hasSize(1);
  }

  @Test
  void aPartPassesOverARepeatedKeyAsItsOriginWould() {
    create(LaneLayout.Kind.KEYED, "id v");
    Warehouse.insert(table, rows(0, 100, 0));
    start(firstLanes(2), false);
    ForeignTable other = ForeignTable.of(table);
    AppendFiles append = other.iceberg().newAppend();
    other.dataFiles(rows(0, 100, 1)).forEach(append::appendFile);
    other.commit(append);
    Warehouse.insert(table, rows(0, 100, 2));
    advance(0, 1000);
    advance(0, 10);
    advance(1, 10);

    restore(3, false);
    catchUp();

    assertThat(Replay.byFirstColumn().applyAll(emitted).rows())
        .containsExactlyInAnyOrderElementsOf(rows(0, 100, 2));
  }

  @Test
  void refusesAnotherQueryInsideAnInheritedStep() {
    create(LaneLayout.Kind.KEYED, "id v");
    Warehouse.insert(table, rows(0, 100, 0));
    start(firstLanes(1), false);
    advance(0, 10);
    restore(2, false);

    query = new Query(query.columns(), query.condition(), query.keyIds(), false);

    assertThatThrownBy(() -> advance(1, 1)).hasMessageContaining("in the middle of a snapshot");
  }

  @Test
  void appendsAreGivenOnceIfTheFilterChangesWhenOnlySomeLanesHaveTakenTheirPart() {
    create(LaneLayout.Kind.APPENDS, "id v");
    Warehouse.insert(table, rows(0, 1, 0));
    start(firstLanes(2), false);
    IntStream.range(1, 7).forEach(file -> Warehouse.insert(table, rows(0, 100, file)));
    IntStream.range(0, 7).forEach(step -> advance(0, 1000));
    restore(4, false);
    IntStream.range(0, 7).forEach(step -> advance(2, 1000));

    Condition from = Condition.bind(Filter.greater("id", 0L), Warehouse.KEYLESS);
    query = Query.scan(query.columns(), from);
    catchUp();

    assertThat(emitted)
        .doesNotHaveDuplicates()
        .filteredOn(change -> !change.row().get(0).equals(0L))
        .hasSize(6 * 99);
  }

  @Test
  void keepsItsLanesInsideAStepWhoseHashedColumnsAreNotSelected() {
    create(LaneLayout.Kind.ROWS, "id v");
    Warehouse.insert(table, rows(0, 100, 0));
    start(firstLanes(2), false);
    query = Query.scan(Query.columnsOf(Warehouse.KEYED, List.of("v")), Condition.always());
    advance(0, 10);

    restore(3, false);
    assertThat(lanes).hasSize(2);

    advance(0, 1000);
    restore(3, false);
    catchUp();
    assertThat(lanes).hasSize(3);
    assertThat(emitted).hasSize(100).doesNotHaveDuplicates();
  }

  private void create(LaneLayout.Kind readAs, String columns) {
    kind = readAs;
    table =
        Warehouse.newTable(
            folder, kind == LaneLayout.Kind.APPENDS ? Warehouse.KEYLESS : Warehouse.KEYED, "");
    handle = TableAccess.handle(table);
    query =
        new Query(
            Query.columnsOf(Warehouse.KEYED, List.of(columns.split(" "))),
            Condition.always(),
            kind == LaneLayout.Kind.KEYED ? Warehouse.KEYED.keyIds() : List.of(),
            true);
    emitted.clear();
  }

  /** Each value begins with its key. */
  private static List<Row> rows(long from, long to, int version) {
    return LongStream.range(from, to).mapToObj(id -> Row.of(id, id + ":" + version)).toList();
  }

  private void write(Random random) {
    try (TableWriter writer = table.newWriter()) {
      for (Row row : rows(0, 120, random.nextInt())) {
        if (random.nextInt(5) == 0 && kind != LaneLayout.Kind.APPENDS) {
          writer.delete(row);
        } else if (random.nextBoolean()) {
          writer.insert(row);
        }
      }
      writer.commit();
    }
  }

  /** Without a key, only the changes of one row have an order. */
  private Map<String, List<Change>> byKey(List<Change> changes) {
    int value = query.columns().size() - 1;
    return changes.stream()
        .collect(
            groupingBy(
                change ->
                    kind == LaneLayout.Kind.KEYED
                        ? change.row().get(value).toString().split(":", 2)[0]
                        : change.row().toString()));
  }

  private List<Lane> firstLanes(int count) {
    TableMetadata metadata = handle.refresh();
    return ReadStart.withCurrentRows(metadata.history(), MAIN)
        .lanes(LaneReader.layoutFor(metadata, History.MAIN, kind, count, query));
  }

  private static ConsumerJob job() {
    return new ConsumerJob(CONSUMER.id(), Duration.ofDays(1), "job", List.of(), null, null, false);
  }

  private void start(List<Lane> first, boolean named) {
    scheduler = new StepScheduler(handle, MAIN, named ? job() : null);
    scheduler.start(first, null);
    adopt(first);
  }

  private void restore(int laneCount, boolean named) {
    checkpoint();
    scheduler = new StepScheduler(handle, MAIN, named ? job() : null);
    scheduler.start(List.of(), null);
    adopt(LaneJson.readLanes(Json.parse(LaneJson.write(lanes).toString())));
    adopt(scheduler.divide(laneCount, query));
  }

  private void adopt(List<Lane> all) {
    lanes.clear();
    lanes.addAll(all);
    all.forEach(this::move);
  }

  private void move(Lane lane) {
    lanes.set(lane.index(), lane);
    scheduler.report(lane, 0);
  }

  private void checkpoint() {
    scheduler.checkpointReported(++checkpoints, List.copyOf(lanes));
    scheduler.checkpointCompleted(checkpoints);
    scheduler.updateConsumer();
  }

  private void catchUp() {
    do {
      IntStream.range(0, lanes.size()).forEach(index -> advance(index, Integer.MAX_VALUE));
    } while (!scheduler.isCaughtUp());
    checkpoint();
  }

  /** Emits up to about {@code limit} rows of a lane's step. */
  private void advance(int index, int limit) {
    handle.refresh();
    scheduler.updateConsumer();
    scheduler.nextSteps(false).forEach(step -> move(step.lane()));
    if (lanes.get(index).target() == null) {
      return;
    }
    Lane lane;
    try (LaneReader reader = reader()) {
      lane = reader.withUniqueKeys(lanes.get(index), MAIN, query.keyIds());
    }
    List<Change> changes = read(lane);
    int count = Math.min(limit, changes.size());
    count += count > 0 && changes.get(count - 1).kind() == ChangeKind.UPDATE_BEFORE ? 1 : 0;
    emitted.addAll(changes.subList(0, count));
    move(
        count == changes.size()
            ? lane.arrived()
            : lane.advancedTo(lane.emitted() + count, LaneReader.hashOf(query)));
  }

  private List<Change> readToEnd(Lane first) {
    List<Change> changes = new ArrayList<>(read(first));
    Lane lane = first.arrived();
    for (Position next : MAIN.after(handle.refresh(), lane.position(), Integer.MAX_VALUE)) {
      changes.addAll(read(lane.toward(next)));
      lane = lane.toward(next).arrived();
    }
    return changes;
  }

  private List<Change> read(Lane lane) {
    List<Change> changes = new ArrayList<>();
    try (LaneReader reader = reader()) {
      reader.read(
          lane,
          (batch, snapshot) -> {
            for (int row = 0; row < batch.size(); row++) {
              changes.add(
                  new Change(
                      batch.kinds()[row], JavaValues.row(query.columns(), batch.rows(), row)));
            }
          });
    }
    return changes;
  }

  private LaneReader reader() {
    LaneReader reader = new LaneReader(handle, query, query.keyIds(), Workspace.standard());
    return wider == null ? reader : reader.resuming(wider);
  }
}
