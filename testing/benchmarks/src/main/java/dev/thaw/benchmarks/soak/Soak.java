package dev.thaw.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import dev.thaw.benchmarks.soak.Model.Checksum;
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
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.FileStatus;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.table.Scan;
import dev.thaw.table.Table;
import dev.thaw.table.TableWriter;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Upsert commits on a simulated clock, beside the sink's maintenance and a live consumer. */
final class Soak {
  private static final int MOMENTS = 7;
  private static final int CONTROL_KEYS = 12_000;

  private record Moment(Instant time, Checksum rows) {}

  private final TableLoader loader;
  // A table that never changes. Its scan time shows how the machine's speed drifts.
  private final TableLoader control;
  private final String metadataFolder;
  private final Workload workload;
  private final int keys;
  private final int parallelism;
  private final Samples samples = new Samples();
  private Instant now = Instant.now();
  private double rewritesPerRow;
  private int archivedMoments;
  private int firstUndatedVersion = 1;

  Soak(Path warehouse, int keys, int parallelism, Map<String, String> properties) {
    try (Catalog catalog = Catalog.open(warehouse)) {
      catalog.createDatabase("db", Map.of());
      loader = create(catalog, "soak", properties);
      control = create(catalog, "control", Map.of());
    }
    try (TableWriter writer = control.load().newWriter()) {
      new Workload(CONTROL_KEYS).load().forEach(writer::write);
      writer.commit();
    }
    this.metadataFolder = TableAccess.handle(loader.load()).metadata().metadataFolder();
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

  /**
   * Loads every key, and then makes the commits. Fails unless the table, the consumer and some
   * moments of the last week equal the model.
   */
  void run(int commits, Duration interval, int sampleEvery, IntConsumer progress) {
    List<Moment> moments = new ArrayList<>();
    SimulatedConsumer consumer =
        new SimulatedConsumer(TableAccess.handle(open()), keys, parallelism);
    try (SimulatedSink sink = new SimulatedSink(this::open, parallelism)) {
      sink.commit(sink.write(workload.load()));
      consumer.catchUp();
      sink.forgetRowsWritten();
      for (int commit = 1; commit <= commits; commit++) {
        now = now.plus(interval);
        Flush flush = sink.write(workload.next());
        samples.time(Measure.COMMIT_CPU, commit, () -> sink.commit(flush));
        moments.add(new Moment(now.plus(interval.dividedBy(2)), model()));
        if (commit % sampleEvery == 0) {
          sample(commit);
        }
        dateEmptiedFiles();
        samples.time(Measure.MAINTENANCE_CPU, commit, sink::maintain);
        samples.time(Measure.CONSUMER_CPU, commit, consumer::catchUp);
        progress.accept(commit);
      }
      rewritesPerRow = sink.rewritesPerRow();
    }
    check("The table", checksumOf(open().newScan()), model());
    check("The consumer", consumer.replica().checksum(), model());
    Instant horizon = now.minus(Duration.ofDays(7));
    travelTo(moments.stream().filter(moment -> moment.time().isAfter(horizon)).toList());
  }

  /**
   * Emptied metadata files are deleted by their age. With the real time on them, none would be kept
   * after the first simulated week, and listing the folder would look too cheap.
   */
  private void dateEmptiedFiles() {
    for (; ; firstUndatedVersion++) {
      File file =
          Locations.toPath(metadataFolder)
              .resolve("v" + firstUndatedVersion + ".metadata.json")
              .toFile();
      if (file.length() > 0) {
        return;
      }
      file.setLastModified(now.toEpochMilli());
    }
  }

  /** Reads evenly spaced moments, from the oldest on. */
  private void travelTo(List<Moment> moments) {
    for (int i = 0; i < MOMENTS; i++) {
      Moment moment = moments.get(i * (moments.size() - 1) / MOMENTS);
      Table table = open();
      long id = table.snapshotAsOf(moment.time()).id();
      check("The table at " + moment.time(), checksumOf(table.newScan(id)), moment.rows());
      if (TableAccess.handle(open()).metadata().history().find(id) == null) {
        archivedMoments++;
      }
    }
  }

  /** How many of the moments that were checked only the archive had. */
  int archivedMoments() {
    return archivedMoments;
  }

  Samples samples() {
    return samples;
  }

  double rewritesPerRow() {
    return rewritesPerRow;
  }

  Checksum model() {
    return workload.model().checksum();
  }

  /** The table with nothing cached, on the simulated clock. */
  Table open() {
    Table table = loader.load();
    TableAccess.handle(table).useClock(() -> now);
    return table;
  }

  private static Checksum checksumOf(Scan scan) {
    try (Stream<Row> rows = scan.rows()) {
      return Checksum.of(rows);
    }
  }

  private static void check(String what, Checksum actual, Checksum model) {
    if (!actual.equals(model)) {
      throw new IllegalStateException(what + " has " + actual + ", and the model has " + model);
    }
  }

  private void sample(int commit) {
    samples.time(Measure.SCAN_CPU, commit, () -> scan(loader, model().rows()));
    samples.time(Measure.CONTROL_CPU, commit, () -> scan(control, CONTROL_KEYS));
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
    samples.add(Measure.METADATA_FOLDER, commit, megabytesIn(table, metadataFolder));
    samples.time(Measure.LISTING_CPU, commit, () -> table.storage().listNames(metadataFolder));
    samples.add(Measure.ARCHIVE, commit, megabytesIn(table, ArchiveRoot.folderOf(metadata)));
  }

  private static double megabytesIn(TableHandle table, String folder) {
    return table.storage().list(folder).stream().mapToLong(FileStatus::length).sum() / 1e6;
  }

  /** From opening the table to the last batch of all columns. */
  private static void scan(TableLoader loader, long expectedRows) {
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
