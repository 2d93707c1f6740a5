package dev.thaw.internal.operation.lookup;

import static dev.thaw.testing.Warehouse.KEYED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.StorageException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.write.flush.WriterAssigner;
import dev.thaw.io.FileStatus;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.table.Table;
import dev.thaw.testing.Compactions;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.RandomHistory;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class TableLookupTest {
  private static final Duration INTERVAL = Duration.ofMillis(10);
  private static final TableLookup.Version NEWEST = new TableLookup.Newest("main", INTERVAL, 2);

  @TempDir Path folder;
  @TempDir Path disk;
  private final AtomicLong clock = new AtomicLong();
  private final List<TableLookup> opened = new ArrayList<>();

  @AfterEach
  void closeLookups() {
    opened.forEach(TableLookup::close);
  }

  @ParameterizedTest
  @CsvSource({
    "1,'',2,equality",
    "2,'truncate(1, v)',3,equality",
    "3,'bucket(2, id)',2,position",
    "4,'',3,position"
  })
  void findsWhatIcebergReadsAfterEveryCommit(
      int seed, String partitioning, String version, String deletes) {
    Random random = new Random(seed);
    Table table = RandomHistory.newTable(folder, partitioning, version, deletes);
    List<Subtask> byId = subtasks(table, plan(table, "id"), 3);
    List<Subtask> byValue = subtasks(table, plan(table, "v"), 2);
    Subtask filtered =
        new Subtask(table, plan(table, NEWEST, Filter.equal("v", "bc1"), "id"), 0, 1);
    assertThat(routed(byId, 1L)).isEmpty();
    for (int round = 0; round < 5; round++) {
      new RandomHistory(table, random).commit(1 + random.nextInt(7));
      passInterval();
      List<Row> rows = Judge.rows(table);
      for (long id = 0; id < RandomHistory.KEYS; id++) {
        List<Row> expected = with(rows, 0, id);
        assertThat(routed(byId, id)).isEqualTo(expected);
        assertThat(filtered.find(id)).isEqualTo(with(expected, 1, "bc1"));
      }
      for (String value : List.of("abc0", "abc1", "bc1", "bc2", "c0", "c2", "none")) {
        assertThat(routed(byValue, value))
            .containsExactlyInAnyOrderElementsOf(with(rows, 1, value));
      }
    }
    assertThat(byId.stream().mapToInt(each -> each.lookup.heldSlices()).sum()).isEqualTo(128);
  }

  @Test
  void aSubtaskWidensForAKeyOutsideItsShareAndNarrowsAgain() {
    Table table = keyed();
    Warehouse.insert(table, LongStream.range(0, 50).mapToObj(id -> Row.of(id, "a")).toList());
    for (int number : List.of(0, 77, 199)) {
      Subtask subtask = new Subtask(table, plan(table, "id"), number, 200);
      for (long id = 0; id < 50; id++) {
        assertThat(subtask.find(id)).containsExactly(Row.of(id, "a"));
      }
    }
    Subtask half = new Subtask(table, plan(table, "id"), 0, 2);
    long own = LongStream.range(0, 50).filter(id -> half.owner(id, 2) == 0).findFirst().orElse(0);
    long other = LongStream.range(0, 50).filter(id -> half.owner(id, 2) == 1).findFirst().orElse(0);
    assertThat(half.find(other)).hasSize(1);
    assertThat(half.lookup.heldSlices()).isEqualTo(128);
    half.set(own);
    assertThat(
            IntStream.range(0, SubtaskIndex.OWN_KEYS_TO_NARROW)
                .map(unused -> half.lookup.find(false))
                .sum())
        .isEqualTo(SubtaskIndex.OWN_KEYS_TO_NARROW);
    assertThat(half.lookup.heldSlices()).isEqualTo(64);
    assertThat(half.find(other)).hasSize(1);
  }

  @Test
  void repeatedProbesStayRightWhenTheirAnswersOutgrowTheBudget() {
    Table table = keyed();
    // Some rows are larger than a page, and all together than the budget.
    List<Row> rows =
        LongStream.range(0, 60).mapToObj(id -> Row.of(id, "x".repeat((int) id * 5000))).toList();
    Warehouse.insert(table, rows);
    Subtask subtask = new Subtask(table, plan(table, "id"), 0, 1);
    Random random = new Random(1);
    for (int probe = 0; probe < 400; probe++) {
      long id = random.nextInt(probe % 2 == 0 ? 5 : 70);
      assertThat(subtask.find(id)).isEqualTo(with(rows, 0, id));
    }
  }

  @Test
  void aKeyThatIncludesThePrimaryKeyGoesWhereTheSinkSendsIt() {
    Table table = keyed();
    Subtask subtask = new Subtask(table, plan(table, "v", "id"), 0, 1);
    WriterAssigner writers = new WriterAssigner(KEYED, metadata(table).layout().spec(0));
    for (long id = 0; id < 100; id++) {
      subtask.set("a", id);
      int slice =
          writers.assign(
              Row.of(id),
              (row, batch) -> JavaValues.appendRow(writers.columns(), batch, row),
              KeyHash.SLICES);
      assertThat(subtask.plan.subtaskOf(subtask.probe).applyAsInt(3))
          .isEqualTo(KeyHash.shardOf(slice, 3));
    }
  }

  @Test
  void aProbeSeesACommitAfterTheIntervalOrWhenItAsks() {
    Table table = keyed();
    long first = Warehouse.insert(table, Row.of(1L, "a"));
    Subtask subtask = new Subtask(table, plan(table, "id"), 0, 1);
    Subtask fixed =
        new Subtask(table, plan(table, new TableLookup.Fixed(first), Filter.all(), "id"), 0, 1);
    assertThat(subtask.find(1L)).containsExactly(Row.of(1L, "a"));
    Batch kept = subtask.lookup.firstRows();
    Warehouse.insert(table, Row.of(1L, "b"));
    assertThat(subtask.find(1L)).containsExactly(Row.of(1L, "a"));
    passInterval();
    assertThat(subtask.find(1L)).containsExactly(Row.of(1L, "b"));
    Warehouse.insert(table, Row.of(2L, "c"));
    subtask.set(2L);
    assertThat(subtask.lookup.find(false)).isZero();
    assertThat(subtask.lookup.find(true)).isOne();
    assertThat(fixed.find(1L)).containsExactly(Row.of(1L, "a"));
    assertThat(JavaValues.row(KEYED.struct(), kept, 0)).isEqualTo(Row.of(1L, "a"));
  }

  /** A catalog whose polls can be held up or failed. */
  private static final class Polled extends WatchedStorage {
    final AtomicInteger failures = new AtomicInteger();
    final Semaphore started = new Semaphore(0);
    volatile @Nullable Semaphore gate;

    @Override
    public @Nullable FileStatus status(String location) {
      poll();
      return super.status(location);
    }

    @Override
    public List<FileStatus> list(String folder) {
      poll();
      return super.list(folder);
    }

    private void poll() {
      Semaphore closed = gate;
      if (closed != null) {
        started.release();
        closed.acquireUninterruptibly();
      }
      if (failures.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
        throw new StorageException("read", "the catalog", new IOException());
      }
    }
  }

  @Test
  void aSlowPollHoldsUpOnlyProbesPastTheInterval() {
    Table table = keyed();
    Warehouse.insert(table, Row.of(1L, "a"));
    Polled storage = new Polled();
    Subtask subtask = new Subtask(Warehouse.reopen(table, storage), plan(table, "id"), 0, 1);
    subtask.find(1L);
    Warehouse.insert(table, Row.of(1L, "b"));
    Semaphore gate = new Semaphore(0);
    storage.gate = gate;
    clock.addAndGet(INTERVAL.toNanos() * 3 / 4);
    assertThat(subtask.find(1L)).containsExactly(Row.of(1L, "a"));
    storage.started.acquireUninterruptibly();
    assertThat(subtask.find(1L)).containsExactly(Row.of(1L, "a"));
    passInterval();
    gate.release(1000);
    assertThat(subtask.find(1L)).containsExactly(Row.of(1L, "b"));
  }

  @Test
  void aFailingCatalogNeverCausesStaleRows() {
    Table table = keyed();
    Warehouse.insert(table, Row.of(1L, "a"));
    Polled storage = new Polled();
    Subtask subtask = new Subtask(Warehouse.reopen(table, storage), plan(table, "id"), 0, 1);
    subtask.find(1L);
    Warehouse.insert(table, Row.of(1L, "b"));
    storage.failures.set(2);
    passInterval();
    assertThat(subtask.find(1L)).containsExactly(Row.of(1L, "b"));
    storage.failures.set(6);
    passInterval();
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> subtask.find(1L)).isInstanceOf(StorageException.class);
    }
  }

  @Test
  void movesOnWhenAFileHasExpiredBeforeItIsFirstNeeded() {
    Table table = keyed();
    Warehouse.insert(table, Row.of(1L, "a"));
    long second = Warehouse.insert(table, Row.of(2L, "b"));
    Subtask subtask = new Subtask(table, plan(table, "id"), 0, 1);
    Subtask fixed =
        new Subtask(table, plan(table, new TableLookup.Fixed(second), Filter.all(), "id"), 0, 1);
    assertThat(subtask.find(1L)).isEqualTo(fixed.find(1L)).hasSize(1);
    Compactions.rewrite(table).commit();
    table.cleanup().newExpiry().olderThan(Instant.now().plusSeconds(1)).retainLast(1).commit();
    assertThat(subtask.find(2L)).containsExactly(Row.of(2L, "b"));
    assertThatThrownBy(() -> fixed.find(2L))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining(Long.toString(second));
  }

  @Test
  void refusesARepeatedPrimaryKeyAmongItsRowsUntilItIsRepaired() {
    Table table = keyed();
    Warehouse.insert(table, Row.of(1L, "a"), Row.of(2L, "b"), Row.of(3L, "b"));
    ForeignTable.of(table).append(Row.of(1L, "a"));
    Subtask byId = new Subtask(table, plan(table, "id"), 0, 1);
    Subtask byValue = new Subtask(table, plan(table, "v"), 0, 1);
    assertThatThrownBy(() -> byValue.find("a"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("same primary key", "(v=a)", "$rows");
    assertThatThrownBy(() -> byId.find(1L)).hasMessageContaining("(id=1)");
    assertThat(byId.find(2L)).hasSize(1);
    assertThat(byValue.find("b")).hasSize(2);
    Warehouse.insert(table, Row.of(1L, "c"));
    assertThat(byId.find(1L)).containsExactly(Row.of(1L, "c"));
  }

  @Test
  void givesMoreRowsOfAKeyThanABatchHoldsAndNoneForNull() {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "");
    List<Row> rows = LongStream.range(0, 6000).mapToObj(id -> Row.of(id / 2, "a")).toList();
    Warehouse.insert(table, rows.subList(0, 3000));
    Warehouse.insert(table, rows.subList(3000, 6000));
    Warehouse.insert(table, Row.of(1L, null));
    Subtask subtask = new Subtask(table, plan(table, "v"), 0, 1);
    assertThat(subtask.find("a").stream().map(row -> (Long) row.get(0)).sorted())
        .isEqualTo(rows.stream().map(row -> row.get(0)).toList());
    assertThat(subtask.lookup.firstRows().size()).isLessThanOrEqualTo(Batch.MAX_ROWS);
    assertThat(subtask.find((Object) null)).isEmpty();
  }

  @Test
  void equalityDeletesStayExactUnderARoundedKey() {
    Schema schema = Schema.builder().required("t", Types.TIME).primaryKey("t").build();
    Table table = Warehouse.newTable(folder, schema, "");
    Row early = Row.of(LocalTime.NOON.plusNanos(1_000));
    Row late = Row.of(LocalTime.NOON.plusNanos(999_000));
    Warehouse.insert(table, early, late, Row.of(LocalTime.NOON.plusNanos(1_000_000)));
    TableLookup.Plan plan =
        TableLookup.Plan.of(
            metadata(table),
            NEWEST,
            Query.scan(schema.struct(), Condition.always()),
            schema.struct(),
            Map.of(1, 1000L),
            List.of());
    Subtask subtask = new Subtask(table, plan, 1, 2);
    assertThat(subtask.find(LocalTime.NOON)).containsExactlyInAnyOrder(early, late);
    Warehouse.delete(table, early, Row.of(LocalTime.NOON));
    passInterval();
    assertThat(subtask.find(LocalTime.NOON)).containsExactly(late);
  }

  @Test
  void followsHarmlessSchemaChangesAndRefusesADroppedColumnOrTable() {
    Table table = keyed();
    Warehouse.insert(table, Row.of(1L, "a"));
    TableLookup.Plan plan = plan(table, "id");
    Subtask subtask = new Subtask(table, plan, 0, 1);
    Judge.load(table).updateSchema().renameColumn("v", "w").commit();
    ForeignTable.of(table).append(Row.of(2L, "b"));
    assertThat(subtask.find(2L)).containsExactly(Row.of(2L, "b"));
    Judge.load(table).updateSchema().deleteColumn("w").commit();
    ForeignTable.of(table).append(Row.of(3L));
    passInterval();
    assertThatThrownBy(() -> subtask.find(1L)).hasMessageContaining("Column 'v' was dropped");
    try (Catalog catalog = Catalog.open(folder)) {
      catalog.dropTable(new TableName("db", "t0"));
    }
    assertThatThrownBy(() -> subtask.find(1L)).isInstanceOf(NotFoundException.class);
    Subtask restarted = new Subtask(keyed(), plan, 0, 1);
    assertThatThrownBy(() -> restarted.find(1L)).hasMessageContaining("UUID changed");
  }

  private Table keyed() {
    return Warehouse.newTable(folder, KEYED, "");
  }

  private void passInterval() {
    clock.addAndGet(INTERVAL.toNanos());
  }

  private static List<Row> with(List<Row> rows, int column, Object value) {
    return rows.stream().filter(row -> value.equals(row.get(column))).toList();
  }

  private static TableMetadata metadata(Table table) {
    return TableAccess.handle(table).refresh();
  }

  private static TableLookup.Plan plan(Table table, String... key) {
    return plan(table, NEWEST, Filter.all(), key);
  }

  private static TableLookup.Plan plan(
      Table table, TableLookup.Version version, Filter filter, String... key) {
    Schema schema = metadata(table).schema();
    return TableLookup.Plan.of(
        metadata(table),
        version,
        Query.scan(schema.struct(), Condition.bind(filter, schema)),
        Query.columnsOf(schema, List.of(key)),
        Map.of(),
        schema.keyIds());
  }

  private List<Subtask> subtasks(Table table, TableLookup.Plan plan, int count) {
    return IntStream.range(0, count).mapToObj(i -> new Subtask(table, plan, i, count)).toList();
  }

  private static List<Row> routed(List<Subtask> subtasks, Object key) {
    return subtasks.get(subtasks.get(0).owner(key, subtasks.size())).find(key);
  }

  private final class Subtask {
    final TableLookup.Plan plan;
    final Batch probe;
    final TableLookup lookup;

    Subtask(Table table, TableLookup.Plan plan, int index, int count) {
      this.plan = plan;
      this.probe = Batch.empty(plan.key());
      Workspace workspace = new Workspace(1 << 20, disk);
      this.lookup =
          new TableLookup(
              TableAccess.handle(table), plan, workspace, probe, index, count, clock::get);
      opened.add(lookup);
    }

    void set(Object... key) {
      probe.clear();
      JavaValues.appendRow(plan.key(), probe, Row.of(key));
    }

    int owner(Object key, int count) {
      set(key);
      return plan.subtaskOf(probe).applyAsInt(count);
    }

    List<Row> find(Object... key) {
      set(key);
      int count = lookup.find(false);
      StructType columns = plan.query().columns();
      List<Row> rows = new ArrayList<>();
      lookup
          .rows()
          .drain(
              batch ->
                  IntStream.range(0, batch.size())
                      .forEach(row -> rows.add(JavaValues.row(columns, batch, row))));
      assertThat(rows).hasSize(count);
      return rows;
    }
  }
}
