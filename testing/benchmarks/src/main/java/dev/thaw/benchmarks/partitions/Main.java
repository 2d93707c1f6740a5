package dev.thaw.benchmarks.partitions;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.operation.compact.auto.AutoCompactor;
import dev.thaw.internal.operation.compact.auto.SinkJob;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.ingest.SinkState;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.Cleanup;
import dev.thaw.table.Table;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * One writer, its committer and its compaction take turns on one thread, a checkpoint for each
 * simulated second. Its arguments are the table's rows and the number of checkpoints, of which the
 * second half is measured.
 */
public final class Main {
  private static final int DAYS = 365;
  private static final int RECENT_DAYS = 7;
  private static final int CHANGES = 7_000;
  private static final LocalDateTime FIRST_DAY = LocalDateTime.of(2025, 1, 1, 0, 0);
  private static final Schema SCHEMA =
      Schema.builder()
          .required("id", Types.STRING)
          .optional("customer", Types.LONG)
          .optional("status", Types.STRING)
          .optional("amount", Types.LONG)
          .optional("address", Types.STRING)
          .optional("ts", Types.TIMESTAMP)
          .primaryKey("id")
          .build();

  private enum Work {
    WRITE,
    COMMIT,
    COMPACT,
    EXPIRE
  }

  private static final class Added {
    long rows;
    long bytes;
    long files;

    String per(int checkpoints) {
      return "%s rows, %s bytes, %s files"
          .formatted(rows / checkpoints, bytes / checkpoints, files / checkpoints);
    }
  }

  private final SplittableRandom random = new SplittableRandom(1);
  private final Map<Work, Long> cpuNanos = new EnumMap<>(Work.class);
  private final LongSummaryStatistics dataFiles = new LongSummaryStatistics();
  private final LongSummaryStatistics deleteFiles = new LongSummaryStatistics();
  private final Added written = new Added();
  private final Added compacted = new Added();
  private final int rows;
  private Instant now = Instant.now();
  private boolean measuring;

  private Main(int rows) {
    this.rows = rows;
  }

  public static void main(String[] arguments) throws IOException {
    Path warehouse = Files.createTempDirectory("thaw-partitions");
    try (Catalog catalog = Catalog.open(warehouse)) {
      catalog.createDatabase("db", Map.of());
      TableName name = new TableName("db", "orders");
      // Expiry would not begin within the default hour.
      Map<String, String> properties =
          Map.of(
              TableProperty.MAX_SNAPSHOTS.key(), "100", TableProperty.MIN_SNAPSHOT_AGE.key(), "0");
      catalog.createTable(name, SCHEMA, PartitionSpec.parse(SCHEMA, "days(ts)"), properties);
      new Main(Integer.parseInt(arguments[0]))
          .run(catalog.loadTable(name), catalog.loadTable(name), Integer.parseInt(arguments[1]));
    } finally {
      Storage.local().deleteFolder(warehouse.toString());
    }
  }

  private void run(Table committing, Table compacting, int checkpoints) {
    TableHandle table = TableAccess.handle(committing);
    table.useClock(() -> now);
    TableAccess.handle(compacting).useClock(() -> now);
    WritePlan plan = WritePlan.of(table, table.metadata(), Map.of());
    SinkJob job = new SinkJob(plan.tableUuid(), History.MAIN, Map.of(), 0);
    AutoCompactor compactor =
        new AutoCompactor(
            TableAccess.handle(compacting), job, 0, 1, Workspace.standard(), result -> {});
    Cleanup cleanup = committing.cleanup();
    SinkState state = SinkState.fresh("sink", plan.tableUuid(), History.MAIN, 0);
    try (ChangeWriter writer = new ChangeWriter(table.storage(), plan, Workspace.standard());
        CommitContext commits = new CommitContext(table)) {
      for (int checkpoint = 0; checkpoint <= checkpoints; checkpoint++) {
        measuring = checkpoint > checkpoints / 2;
        now = now.plusSeconds(1);
        long before = table.refresh().lastSequenceNumber();
        if (checkpoint == 0) {
          IntStream.range(0, rows).forEach(key -> write(writer, order(key)));
        }
        List<Row> changes = IntStream.range(0, CHANGES).mapToObj(i -> order(anyKey())).toList();
        timed(Work.WRITE, () -> changes.forEach(row -> write(writer, row)));
        List<WrittenFiles> files = new ArrayList<>();
        timed(Work.WRITE, () -> files.add(writer.flush()));
        String previous = state.lastRun();
        state = state.afterFlush("run", now.toEpochMilli());
        Flush flush = new Flush(state, previous, checkpoint, false, null, files.get(0));
        timed(Work.COMMIT, () -> SinkCommit.commit(commits, flush, false));
        timed(Work.COMPACT, compactor::poll);
        count(table.refresh().history(), before);
        timed(Work.EXPIRE, cleanup::applyRetention);
      }
    }
    report(checkpoints - checkpoints / 2);
  }

  private static void write(ChangeWriter writer, Row order) {
    writer.write(
        ChangeKind.UPDATE_AFTER,
        order,
        (row, batch) -> JavaValues.appendRow(SCHEMA.struct(), batch, row));
  }

  /** Four in five changes go to the last week, and the rest to any day. */
  private int anyKey() {
    int recent = (int) ((long) rows * RECENT_DAYS / DAYS);
    return rows - 1 - random.nextInt(random.nextInt(5) > 0 ? recent : rows);
  }

  private Row order(int key) {
    return Row.of(
        new UUID(HashCommon.murmurHash3(key + 1L), HashCommon.murmurHash3(-1L - key)).toString(),
        random.nextLong(100_000),
        "status " + random.nextInt(5),
        random.nextLong(1_000_000),
        random.nextInt(1000) + " Main Street",
        FIRST_DAY.plusSeconds(86_400L * DAYS * key / rows));
  }

  private void timed(Work work, Runnable action) {
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    action.run();
    long nanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
    cpuNanos.merge(work, measuring ? nanos : 0, Long::sum);
  }

  private void count(History history, long afterSequence) {
    for (StoredSnapshot snapshot : history.ancestry(history.current())) {
      if (measuring && snapshot.sequenceNumber() > afterSequence) {
        Added sums = Differ.keepsRows(snapshot) ? compacted : written;
        sums.rows += number(snapshot, "added-records");
        sums.bytes += number(snapshot, "added-files-size");
        sums.files += number(snapshot, "added-data-files") + number(snapshot, "added-delete-files");
        dataFiles.accept(number(snapshot, "total-data-files"));
        deleteFiles.accept(number(snapshot, "total-delete-files"));
      }
    }
  }

  private static long number(StoredSnapshot snapshot, String key) {
    return Long.parseLong(snapshot.summary().getOrDefault(key, "0"));
  }

  private void report(int checkpoints) {
    double perMicro = 1000.0 * checkpoints * CHANGES;
    cpuNanos.forEach(
        (work, nanos) ->
            System.out.printf(
                Locale.ROOT, "%s: %.1f us of CPU per change%n", work, nanos / perMicro));
    System.out.println("Live data files: " + describe(dataFiles));
    System.out.println("Live delete files: " + describe(deleteFiles));
    System.out.println("The writer adds per checkpoint: " + written.per(checkpoints));
    System.out.println("Compaction adds per checkpoint: " + compacted.per(checkpoints));
  }

  private static String describe(LongSummaryStatistics counts) {
    return Math.round(counts.getAverage()) + " on average, " + counts.getMax() + " at most";
  }
}
