package dev.thaw.internal.write.flush;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.index.IndexShape;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.internal.write.files.SchemaCompatibility;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.merge.MergeRules;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.time.Duration;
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

  private final Supplier<TableHandle> loader;
  private final CommitTarget destination;
  private final Workspace workspace;
  private final int writers;
  private int firstSlice;
  private int lastSlice;
  private @Nullable TableHandle table;
  private @Nullable IndexedTable indexed;
  private volatile @Nullable ReadAhead readsOfIndex;
  private long checkedNanos = System.nanoTime();
  private boolean warned;

  private final UncommittedFlushes uncommitted = new UncommittedFlushes();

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

  private TableView(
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
   * Whether the table asks for position deletes. The answer may be outdated: the commit checks
   * again, and then searches for the keys itself.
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
      warnOfWidenedColumn(plan);
      return null;
    }
    List<ManifestEntry> own = spec == null ? List.of() : uncommitted.entries(spec.id());
    IndexedTable index = tryMoveTo(metadata, shape, own);
    if (index == null) {
      uncommitted.clear();
    } else {
      uncommitted.forgetCommitted(index.rows());
    }
    return index;
  }

  /** The flushes that {@link #positions} includes beside its snapshot's files. */
  UncommittedFlushes uncommitted() {
    return uncommitted;
  }

  /** Zero if the writer does not wait for commits, as when it makes them itself. */
  int sinkWriters() {
    return writers;
  }

  /** An index of whole rows and remembered deletes. Null if it cannot look keys up. */
  @Nullable IndexedTable rows(WritePlan plan, MergeRules rules, SliceRange slices) {
    TableMetadata metadata = refresh(plan);
    SchemaCompatibility.check(plan.schema(), metadata.schema());
    if (MergeSchema.isWidened(plan.schema(), metadata.schema())) {
      warnOfWidenedColumn(plan);
      return null;
    }
    Schema schema = MergeSchema.of(plan.schema(), metadata.schema());
    Layout layout = metadata.layout();
    IndexShape shape = IndexShape.of(schema.struct(), schema.keyIds(), layout);
    IndexedTable index = tryMoveTo(metadata, within(shape, slices, layout), List.of());
    if (index != null && !rules.rememberedIds().isEmpty()) {
      StructType columns = RememberedDeletes.of(schema, rules).columns();
      index.moveRememberedDeletes(
          metadata, within(IndexShape.of(columns, schema.keyIds(), layout), slices, layout));
    }
    return index;
  }

  /** Limits a shape to this writer's slices, unless it has been given keys outside them. */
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
      readsOfIndex = table().reads();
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

  /** Saves the index, if there is one, from fetching a file that its writer has just uploaded. */
  void remember(String location, byte[] content) {
    ReadAhead reads = readsOfIndex;
    if (reads != null) {
      reads.remember(location, content);
    }
  }

  private void warnOfWidenedColumn(WritePlan plan) {
    if (!warned) {
      warned = true;
      LOG.warn(
          "A column of table {} was widened after this job was planned, so its keys are looked up"
              + " at each commit, on one thread. Submit the job again to speed it up.",
          plan.tableName());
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
