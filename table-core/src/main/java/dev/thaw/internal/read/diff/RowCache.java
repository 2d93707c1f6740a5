package dev.thaw.internal.read.diff;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.RowCodec;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Records;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.index.DiskMap;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One reader's rows as of one snapshot, by key, on local disk. It gives the rows that a small
 * upsert replaces without a search through the table, and follows from commit to commit. Changes
 * and their order are the same with and without it.
 */
public final class RowCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RowCache.class);

  private final String tableName;
  private final CachePolicy policy;
  private final Workspace workspace;
  private final DiskMap rows;
  private final ByteBuilder record = new ByteBuilder();
  private @Nullable Long snapshotId;
  private @Nullable StructType columns;

  /** It serves one query and share. */
  public RowCache(String tableName, long maxDiskBytes, Workspace workspace) {
    this(tableName, new CachePolicy(maxDiskBytes, workspace), workspace);
  }

  RowCache(String tableName, CachePolicy policy, Workspace workspace) {
    this.tableName = tableName;
    this.policy = policy;
    this.workspace = workspace;
    this.rows = new DiskMap(workspace.spillFolder());
  }

  /** Takes note of a step that is no upsert. */
  void pass(@Nullable StoredSnapshot from, @Nullable StoredSnapshot to, boolean sameRows) {
    if (sameRows && from != null && to != null && isAt(from)) {
      snapshotId = to.id();
    } else if (snapshotId != null) {
      drop();
    }
  }

  boolean isAt(StoredSnapshot snapshot) {
    return snapshotId != null && snapshotId == snapshot.id();
  }

  /**
   * As {@link UpsertStep#removedRows}.
   *
   * @param rowsBefore plans a scan of the step's first snapshot
   */
  Cursor<ChangeBatch> removedRows(UpsertStep step, Supplier<DiffPlan> rowsBefore) {
    // A key column that the query leaves out follows the table's type, which may be widened.
    StructType keyed = step.reading().keyedColumns();
    if (snapshotId != null && !(isAt(step.from()) && keyed.equals(columns))) {
      drop();
    }
    columns = keyed;
    if (snapshotId != null || policy.shouldFill(step)) {
      ExternalSorter removed = ExternalSorter.stable(workspace);
      try {
        if (snapshotId == null) {
          fill(step.reading(), rowsBefore.get());
        }
        advance(step, removed);
        snapshotId = step.to().id();
        return new DecodedRows(removed, keyed);
      } catch (ThawException e) {
        // If the table's own files are at fault, the search below fails on them too.
        LOG.warn("Table {} is followed without a row cache for now: {}", tableName, e.getMessage());
        removed.close();
        drop();
      }
    }
    return step.removedRows();
  }

  private void fill(DiffContext reading, DiffPlan scan) {
    try (ExternalSorter sorter = ExternalSorter.stable(workspace)) {
      addRows(reading, scan, sorter);
      ByteBuilder previous = new ByteBuilder();
      Records unique =
          sorter
              .sorted()
              .filter(
                  row -> {
                    if (previous.contentEquals(row.array(), row.keyStart(), row.keyLength())) {
                      throw new InvalidInputException("It holds a key more than once.");
                    }
                    previous.set(row.array(), row.keyStart(), row.keyLength());
                    return true;
                  });
      rows.putAll(unique, false, old -> {});
    }
  }

  private void advance(UpsertStep step, ExternalSorter removed) {

    try (ExternalSorter changes = ExternalSorter.keepingLast(workspace)) {
      for (EqualityGroup deletes : step.plan().onlyAfter()) {
        deletes.forEachKey(step.reading().files(), key -> changes.add(key, key.length()));
      }
      addRows(step.reading(), step.newFiles(), changes);
      rows.putAll(
          changes.sorted(),
          step.reading().query().beforeImages(),
          old -> {
            record.set(old.array(), old.keyStart(), old.length());
            removed.add(record, old.keyLength());
          });
    }
    policy.checkHeap(rows.heapBytes());
  }

  private void addRows(DiffContext reading, DiffPlan plan, ExternalSorter sorter) {
    KeyCodec keys = new KeyCodec(reading.keyedColumns(), reading.query().keyIds());
    long bytes = rows.diskBytes();
    try (Cursor<ChangeBatch> batches = reading.keyedRows(plan, List.of())) {
      for (ChangeBatch batch = batches.next(); batch != null; batch = batches.next()) {
        KeyCodec.Encoder encoder = keys.over(batch.rows());
        for (int row = 0; row < batch.size(); row++) {
          record.truncate(0);
          encoder.encode(row, record);
          int keyLength = record.length();
          RowCodec.encode(batch.rows(), row, record);
          sorter.add(record, keyLength);
          bytes += Long.BYTES + record.length();
        }
        policy.checkDisk(bytes);
      }
    }
  }

  private void drop() {
    policy.dropped();
    close();
  }

  @Override
  public void close() {
    snapshotId = null;
    rows.close();
  }

  private static final class DecodedRows implements Cursor<ChangeBatch> {
    private final ExternalSorter sorter;
    private final Records records;
    private final StructType columns;

    DecodedRows(ExternalSorter sorter, StructType columns) {
      this.sorter = sorter;
      this.records = sorter.sorted();
      this.columns = columns;
    }

    @Override
    public @Nullable ChangeBatch next() {
      Batch batch = Batch.empty(columns);
      ByteReader decoder = new ByteReader();
      while (!batch.isFull() && records.next()) {
        RowCodec.decode(decoder.over(records.array(), records.valueStart()), batch);
      }
      return batch.size() == 0 ? null : ChangeBatch.allOf(ChangeKind.DELETE, batch);
    }

    @Override
    public void close() {
      sorter.close();
    }
  }
}
