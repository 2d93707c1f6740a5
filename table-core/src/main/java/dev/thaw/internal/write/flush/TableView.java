package dev.thaw.internal.write.flush;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.task.Cancellation;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.index.IndexShape;
import dev.thaw.internal.read.index.KeyIndex;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.SchemaCompatibility;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WriterPart;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How one writer sees its table: at the branch's head as of each flush, and only its own slices. It
 * loads the table only if position deletes or a merge engine need that.
 */
public final class TableView implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableView.class);
  private static final Duration PROPERTY_CHECK_INTERVAL = Duration.ofSeconds(30);
  private static final int MAX_UNCOMMITTED_FLUSHES = 8;
  private static final Duration SHORTEST_WAIT = Duration.ofSeconds(3);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);

  private final Supplier<TableHandle> loader;
  private final CommitTarget destination;
  private final Workspace workspace;
  private final int writers;
  private int firstSlice;
  private int lastSlice;
  private @Nullable TableHandle table;
  private @Nullable IndexedTable indexed;
  private long checkedNanos = System.nanoTime();
  private boolean warned;

  // The data files of this writer's flushes that it has not seen committed, oldest first.
  private final Deque<List<ContentFile>> uncommitted = new ArrayDeque<>();

  /** A writer of all keys, which commits each flush before it writes the next. */
  public TableView(TableHandle table, CommitTarget destination, Workspace workspace) {
    this(() -> table, destination, workspace, 0, 0, KeyHash.SLICES - 1);
    this.table = table;
  }

  /**
   * One of a sink's writers, which expects the keys between two fractions of the range of hashes.
   *
   * @param writers how many there are
   */
  public static TableView ofSinkWriter(
      Supplier<TableHandle> loader,
      CommitTarget destination,
      Workspace workspace,
      int writers,
      double from,
      double to) {
    int first = (int) (from * KeyHash.SLICES);
    int last = (int) Math.ceil(to * KeyHash.SLICES) - 1;
    return new TableView(loader, destination, workspace, writers, first, last);
  }

  /** With no {@code writers}, it never waits for a commit. */
  TableView(
      Supplier<TableHandle> loader,
      CommitTarget destination,
      Workspace workspace,
      int writers,
      int firstSlice,
      int lastSlice) {
    this.loader = loader;
    this.destination = destination;
    this.workspace = workspace;
    this.writers = writers;
    this.firstSlice = firstSlice;
    this.lastSlice = lastSlice;
  }

  private TableHandle table() {
    if (table == null) {
      table = loader.get();
    }
    return table;
  }

  /**
   * The commit obeys the property in any case. Following it here only saves the commit a search.
   */
  boolean deletesByPosition(WritePlan plan) {
    if (System.nanoTime() - checkedNanos > PROPERTY_CHECK_INTERVAL.toNanos()) {
      try {
        refresh(plan);
      } catch (ThawException e) {
        LOG.info("Cannot check the properties of table {}: {}", plan.tableName(), e.getMessage());
      }
    }
    return (table == null ? plan.properties() : table.metadata().properties()).deletesByPosition();
  }

  private TableMetadata refresh(WritePlan plan) {
    checkedNanos = System.nanoTime();
    TableMetadata metadata = table == null ? table().metadata() : table.refresh();
    table().checkSameTable(plan.tableUuid(), metadata);
    return metadata;
  }

  /**
   * An index of positions, with this writer's uncommitted files. Null if it cannot look keys up.
   */
  @Nullable IndexedTable positions(WritePlan plan, SliceRange slices) {
    TableMetadata metadata = refresh(plan);
    Layout layout = metadata.layout();
    List<Integer> keyIds = plan.schema().keyIds();
    IndexShape shape = within(IndexShape.of(Types.struct(), keyIds, layout), slices, layout);
    PartitionSpec spec = layout.specWith(plan.spec().fields()).orElse(null);
    if (spec == null) {
      uncommitted.clear();
    }
    if (!shape.share().signature().equals(slices.signature())) {
      return outdated(plan);
    }
    List<ManifestEntry> own =
        uncommitted.stream()
            .flatMap(List::stream)
            .map(
                file ->
                    file.inPartition(
                        new Partition(requireNonNull(spec).id(), file.partition().values())))
            .map(file -> ManifestEntry.uncommitted(file, Long.MAX_VALUE))
            .toList();
    IndexedTable index = tryMoveTo(metadata, shape, own);
    if (index == null) {
      uncommitted.clear();
    } else {
      forgetCommitted(index.rows());
    }
    return index;
  }

  /** Flushes are committed in order, so those before a committed one are committed too. */
  private void forgetCommitted(KeyIndex index) {
    while (uncommitted.stream()
        .flatMap(List::stream)
        .anyMatch(file -> index.isCommitted(file.location()))) {
      uncommitted.removeFirst();
    }
  }

  /** The locations of the files that {@link #positions} includes beside its snapshot's. */
  List<String> uncommittedFiles() {
    return uncommitted.stream().flatMap(List::stream).map(ContentFile::location).toList();
  }

  /** Notes the data files of a flush by position. The commit searches any that are forgotten. */
  void flushed(PartWriter.Written written) {
    if (written.part().lookup().equals(WriterPart.Lookup.NONE)) {
      uncommitted.clear();
    } else if (uncommitted.size() == MAX_UNCOMMITTED_FLUSHES) {
      uncommitted.removeFirst();
    }
    if (!written.files().isEmpty()) {
      uncommitted.addLast(written.files());
    }
  }

  /** An index of whole rows and remembered deletes. Null if it cannot look keys up. */
  @Nullable IndexedTable rows(WritePlan plan, MergeRules rules, SliceRange slices) {
    TableMetadata metadata = refresh(plan);
    SchemaCompatibility.check(plan.schema(), metadata.schema());
    if (MergeSchema.isWidened(plan.schema(), metadata.schema())) {
      return outdated(plan);
    }
    Schema schema = MergeSchema.of(plan.schema(), metadata.schema());
    Layout layout = metadata.layout();
    IndexShape shape = IndexShape.of(schema.struct(), schema.keyIds(), layout);
    IndexedTable index = tryMoveTo(metadata, within(shape, slices, layout), List.of());
    if (index != null && !rules.rememberedIds().isEmpty()) {
      StructType columns = RememberedDeletes.of(schema, rules).columns();
      index.includeDeleted(
          metadata, within(IndexShape.of(columns, schema.keyIds(), layout), slices, layout));
    }
    return index;
  }

  /** If Flink routes keys otherwise than expected, any slice may come. */
  private IndexShape within(IndexShape shape, SliceRange flushed, Layout layout) {
    if (flushed.first() < firstSlice || flushed.last() > lastSlice) {
      firstSlice = 0;
      lastSlice = KeyHash.SLICES - 1;
    }
    return shape.within(shape.keyIds(), firstSlice, lastSlice, layout);
  }

  private @Nullable IndexedTable tryMoveTo(
      TableMetadata metadata, IndexShape shape, List<ManifestEntry> own) {
    if (indexed == null) {
      indexed = new IndexedTable(table(), destination.branch(), workspace);
    }
    try {
      indexed.moveTo(metadata, destination.parentIn(metadata), shape, own);
      return indexed;
    } catch (MissingFileException | InvalidInputException e) {
      // The snapshot has expired, or lacks deletes. The commit loads a newer one, or repairs it.
      LOG.info(
          "Table {}: this flush's keys are left to its commit. {}", table().name(), e.getMessage());
      return null;
    }
  }

  private @Nullable IndexedTable outdated(WritePlan plan) {
    if (!warned) {
      warned = true;
      LOG.warn(
          "A column of table {} was widened after this job was planned, so its keys are looked up"
              + " at each commit, on one thread. Submit the job again to speed it up.",
          plan.tableName());
    }
    return null;
  }

  /**
   * Waits a while for an earlier flush's commit, which deletes its file of changes. Merging before
   * then would make the commit merge again. That flush's checkpoint may have been aborted, so the
   * wait ends after about the time that the commit could need to merge all writers' changes.
   */
  void awaitCommit(ContentFile changes, Duration flushTook) {
    Duration limit =
        Collections.min(
            List.of(LONGEST_WAIT, SHORTEST_WAIT.plus(flushTook.multipliedBy(2L * writers))));
    long start = System.nanoTime();
    try {
      while (writers > 0 && table().storage().status(changes.location()) != null) {
        Duration waited = Duration.ofNanos(System.nanoTime() - start);
        if (waited.compareTo(limit) > 0) {
          return;
        }
        Thread.sleep(1 + Math.min(LONGEST_PAUSE.toMillis(), waited.toMillis() / 4));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      Cancellation.check();
    }
  }

  /** Frees the indexes, which are made again if they are needed. */
  @Override
  public void close() {
    uncommitted.clear();
    try (IndexedTable open = indexed) {
      indexed = null;
    }
  }
}
