package dev.thaw.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableLoader;
import dev.thaw.catalog.TableName;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.operation.ingest.Flush;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.FileStatus;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Upsert commits ten simulated seconds apart, beside the sink's maintenance and a live consumer.
 */
final class Soak {
  private static final Duration INTERVAL = Duration.ofSeconds(10);
  // A prime, so that the samples fall on every phase of compaction.
  private static final int SAMPLE_EVERY = 13;

  private final TableLoader loader;
  // A table that never changes. Its scan time shows how the machine's speed drifts.
  private final TableLoader control;
  private final Workload workload;
  private final int keys;
  private final int parallelism;
  private final Samples samples = new Samples();
  private Instant now = Instant.now();
  private double rewritesPerRow;

  Soak(Path warehouse, int keys, int parallelism, Map<String, String> properties) {
    try (Catalog catalog = Catalog.open(warehouse)) {
      catalog.createDatabase("db", Map.of());
      loader = create(catalog, "soak", properties);
      control = create(catalog, "control", Map.of());
    }
    try (TableWriter writer = control.load().newWriter()) {
      new Workload(keys).load().forEach(writer::write);
      writer.commit();
    }
    this.workload = new Workload(keys);
    this.keys = keys;
    this.parallelism = parallelism;
  }

  private static TableLoader create(Catalog catalog, String table, Map<String, String> properties) {
    TableName name = new TableName("db", table);
    catalog.createTable(
        name, Workload.SCHEMA, PartitionSpec.parse(Workload.SCHEMA, "region"), properties);
    return catalog.loader(name);
  }

  /** Fails unless the table and the consumer both end equal to the model. */
  void run(int commits, IntConsumer progress) {
    SimulatedConsumer consumer = new SimulatedConsumer(TableAccess.handle(open()), parallelism);
    try (SimulatedSink sink = new SimulatedSink(this::open, parallelism)) {
      for (int commit = 1; commit <= commits; commit++) {
        now = now.plus(INTERVAL);
        Flush flush = sink.write(commit == 1 ? workload.load() : workload.next());
        samples.time(Measure.COMMIT_CPU, commit, () -> sink.commit(flush));
        if (commit % SAMPLE_EVERY == 0) {
          sample(commit);
        }
        samples.time(Measure.MAINTENANCE_CPU, commit, sink::maintain);
        samples.time(Measure.CONSUMER_CPU, commit, consumer::catchUp);
        progress.accept(commit);
      }
      rewritesPerRow = sink.rewritesPerRow();
    }
    try (Stream<Row> rows = open().newScan().rows()) {
      check("The table", rows.collect(Collectors.toMap(row -> row.get(0), row -> row)));
    }
    check("The consumer", consumer.replica());
  }

  Samples samples() {
    return samples;
  }

  double rewritesPerRow() {
    return rewritesPerRow;
  }

  Collection<Row> model() {
    return workload.model().values();
  }

  /** The table with nothing cached, on the simulated clock. */
  Table open() {
    Table table = loader.load();
    TableAccess.handle(table).useClock(() -> now);
    return table;
  }

  private void check(String what, Map<Object, Row> rows) {
    if (!rows.equals(workload.model())) {
      throw new IllegalStateException(what + " differs from the model");
    }
  }

  private void sample(int commit) {
    samples.time(Measure.SCAN_CPU, commit, () -> scan(loader, workload.model().size()));
    samples.time(Measure.CONTROL_CPU, commit, () -> scan(control, keys));
    TableHandle table = TableAccess.handle(open());
    TableMetadata metadata = table.metadata();
    StoredSnapshot head = requireNonNull(metadata.history().current());
    List<Manifest> manifests = table.manifests().manifestsOf(head);
    samples.add(
        Measure.LIVE_FILES,
        commit,
        manifests.stream()
            .mapToInt(manifest -> requireNonNull(manifest.counts()).liveFiles())
            .sum());
    long roots =
        Stream.of(table.refreshVersion().file(), requireNonNull(head.manifestList()))
            .mapToLong(file -> requireNonNull(table.storage().status(file)).length())
            .sum();
    samples.add(
        Measure.METADATA,
        commit,
        (roots + manifests.stream().mapToLong(Manifest::length).sum()) / 1e3);
    samples.add(
        Measure.METADATA_FOLDER,
        commit,
        table.storage().list(Locations.child(metadata.location(), "metadata")).stream()
                .mapToLong(FileStatus::length)
                .sum()
            / 1e6);
  }

  /** From opening the table to the last batch of all columns. */
  private static void scan(TableLoader loader, int expectedRows) {
    TableHandle table = TableAccess.handle(loader.load());
    long rows = 0;
    try (Cursor<Batch> batches =
        new Differ(table, table.metadata(), Workspace.standard())
            .scan(
                table.metadata().history().current(),
                Workload.SCHEMA.struct(),
                Condition.always())) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        rows += batch.size();
      }
    }
    if (rows != expectedRows) {
      throw new IllegalStateException(
          "A scan gave " + rows + " rows, and the model has " + expectedRows);
    }
  }
}
