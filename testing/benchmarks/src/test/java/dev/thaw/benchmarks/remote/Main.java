package dev.thaw.benchmarks.remote;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.task.StorageThreads;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.operation.stream.ConsumerJob;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.operation.stream.StepScheduler;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.TableView;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.CountingStore;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Prints the wall time and the requests of each workload, which has a table of its own. */
public final class Main {
  private static final int DAYS = 365;
  private static final int KEYS = 100 * DAYS;
  private static final Schema ORDERS =
      Schema.builder()
          .required("id", Types.STRING)
          .required("day", Types.INT)
          .optional("version", Types.LONG)
          .primaryKey("id")
          .build();

  private record Cost(double millis, double requests) {}

  private final CountingStore store = new CountingStore();
  private final SlowCatalog catalog;
  private long keysWritten;

  private Main(boolean sideBySide, String partitioning, String deletes) {
    store.runOn(sideBySide ? StorageThreads.SHARED : null);
    catalog =
        new SlowCatalog(
            store,
            TableMetadata.create(
                "store://lake/t",
                ORDERS,
                PartitionSpec.parse(ORDERS, partitioning),
                Map.of("write.upsert.deletes", deletes)));
  }

  public static void main(String[] arguments) {
    System.out.println("| Workload | One by one, ms | Requests | Side by side, ms | Requests |");
    System.out.println("|---|--:|--:|--:|--:|");
    compare("Write and commit 100 upserts", "", "equality", run -> run.commits(100, 10, 20));
    compare("The same by position", "", "position", run -> run.commits(100, 10, 20));
    compare("A flush to 365 partitions", "day", "equality", run -> run.commits(20 * DAYS, 2, 1));
    compare("The same by position", "day", "position", run -> run.commits(DAYS, 2, 1));
    compare("A cold scan of three such flushes", "day", "equality", Main::scan);
    compare("A step of a consumer 1,000 behind", "", "equality", Main::catchUp);
    compare("The same by position", "", "position", Main::catchUp);
  }

  private static void compare(
      String name, String partitioning, String deletes, Function<Main, Cost> workload) {
    Cost before = workload.apply(new Main(false, partitioning, deletes));
    Cost after = workload.apply(new Main(true, partitioning, deletes));
    System.out.printf(
        Locale.ROOT,
        "| %s | %,.0f | %,.1f | %,.0f | %,.1f |%n",
        name,
        before.millis(),
        before.requests(),
        after.millis(),
        after.requests());
  }

  private Cost measure(int times, IntConsumer work) {
    catalog.slowDown();
    long start = System.nanoTime();
    int requests = store.costOf(() -> IntStream.range(0, times).forEach(work)).requests().size();
    return new Cost((System.nanoTime() - start) / 1e6 / times, (double) requests / times);
  }

  private Cost commits(int rows, int untimed, int timed) {
    try (Sink sink = new Sink()) {
      sink.commit(KEYS);
      for (int i = 0; i < untimed; i++) {
        sink.commit(rows);
      }
      return measure(timed, i -> sink.commit(rows));
    }
  }

  private void fill(int commits, int rows) {
    try (Sink sink = new Sink()) {
      sink.commit(KEYS);
      for (int i = 0; i < commits; i++) {
        sink.commit(rows);
      }
    }
  }

  private Cost scan() {
    fill(2, 20 * DAYS);
    return measure(1, i -> expect(KEYS, catalog.open().newScan().rows().count()));
  }

  /** With before-images and a consumer id, whose commits count. One by one, only 100 steps. */
  private Cost catchUp() {
    int behind = 1000;
    int rows = 20;
    fill(behind, rows);
    TableHandle table = TableAccess.handle(catalog.open());
    History history = table.metadata().history();
    StepPlanner planner = new StepPlanner(History.MAIN, null);
    Query query = new Query(ORDERS.struct(), Condition.always(), ORDERS.keyIds(), true);
    List<Lane> lanes =
        ReadStart.after(history, planner, history.snapshot(history.log().get(0).snapshotId()))
            .lanes(
                LaneReader.layoutFor(
                    table.metadata(), History.MAIN, LaneLayout.Kind.KEYED, 1, query));
    StepScheduler scheduler =
        new StepScheduler(
            table,
            planner,
            new ConsumerJob("c", Duration.ofDays(1), "job", List.of(), null, null, true));
    scheduler.start(lanes, null);
    scheduler.report(lanes.get(0), 0);
    try (LaneReader reader = new LaneReader(table, query, ORDERS.keyIds(), Workspace.standard())) {
      return measure(
          store.executorFor("") == null ? behind / 10 : behind,
          step -> {
            scheduler.updateConsumer();
            Lane lane = scheduler.nextSteps(false).get(0).lane();
            long[] changes = {0};
            reader.read(lane, (batch, snapshot) -> changes[0] += batch.size());
            expect(2L * rows, changes[0]);
            scheduler.report(lane.arrived(), 0);
            if (step % 50 == 49) {
              scheduler.checkpointStarted(step);
              scheduler.checkpointReported(step, List.of(lane.arrived()));
              scheduler.checkpointCompleted(step);
            }
          });
    }
  }

  private static void expect(long expected, long rows) {
    if (rows != expected) {
      throw new IllegalStateException("Read " + rows + " rows instead of " + expected);
    }
  }

  /** A sink's writer and its committer, in one process. */
  private final class Sink implements AutoCloseable {
    private final TableHandle table = open();
    private final CommitContext committer = new CommitContext(open());
    private final WritePlan plan = WritePlan.of(table, table.metadata(), Map.of());
    private final ChangeWriter writer =
        new ChangeWriter(
            store,
            plan,
            Workspace.standard(),
            TableView.ofSinkWriter(this::open, CommitTarget.MAIN, Workspace.standard(), 0, 0, 1));
    private SinkState state = SinkState.fresh("sink", plan.tableUuid(), History.MAIN, 0);

    private TableHandle open() {
      TableHandle opened = TableAccess.handle(catalog.open());
      opened.joinGroup("sink");
      return opened;
    }

    void commit(int rows) {
      for (int i = 0; i < rows; i++) {
        long key = keysWritten % KEYS;
        String id = new UUID(key * 0x9E3779B97F4A7C15L, key).toString();
        writer.write(
            ChangeKind.INSERT,
            Row.of(id, (int) (key % DAYS), keysWritten++),
            (row, batch) -> JavaValues.appendRow(ORDERS.struct(), batch, row));
      }
      String previousRun = state.lastRun();
      state = state.afterFlush("run", table.nowMillis());
      Flush flush = new Flush(state, previousRun, state.flushes(), false, null, writer.flush());
      requireNonNull(SinkCommit.commit(committer, flush, false));
    }

    @Override
    public void close() {
      try (committer) {
        writer.close();
      }
    }
  }
}
