package dev.thaw.internal.read.index;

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
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One reader's rows as of one snapshot, stored by key on local disk. It returns the old rows of a
 * small upsert without searching the table, and then advances to the upsert's snapshot. One cache
 * serves one query and reader partition.
 */
public final class RowCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RowCache.class);

  /** The cached columns, their key, and how many parallel readers divide the table's rows. */
  public record Shape(StructType columns, List<Integer> keyIds, int readers) {}

  /** A commit that replaces or deletes rows by key, as one reader sees it. */
  public interface Upsert {
    StoredSnapshot from();

    StoredSnapshot to();

    Shape shape();

    /** All of the reader's rows before the commit. */
    Cursor<Batch> rowsBefore();

    Cursor<Batch> addedRows();

    void forEachDeletedKey(Consumer<ByteBuilder> action);

    long changedKeys();

    /** The data files that would be searched for the old rows without a cache. */
    List<ManifestEntry> searchedFiles();
  }

  private final String tableName;
  private final CachePolicy policy;
  private final Workspace workspace;
  private final DiskMap rows;
  private final ByteBuilder record = new ByteBuilder();
  private @Nullable Long snapshotId;
  private @Nullable Shape shape;

  public RowCache(String tableName, long maxDiskBytes, Workspace workspace) {
    this(tableName, new CachePolicy(maxDiskBytes, workspace), workspace);
  }

  RowCache(String tableName, CachePolicy policy, Workspace workspace) {
    this.tableName = tableName;
    this.policy = policy;
    this.workspace = workspace;
    this.rows = new DiskMap(workspace.spillFolder());
  }

  /** Handles a step that is not an upsert. The cache is dropped unless no row changed. */
  public void skip(@Nullable StoredSnapshot from, @Nullable StoredSnapshot to, boolean sameRows) {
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
   * Applies an upsert and returns the rows that it deletes and, if asked, those that it replaces.
   * Returns null if the cache is not in use, and the caller must search the table.
   */
  public @Nullable Cursor<Batch> removedRows(Upsert upsert, boolean includeReplaced) {
    // A key column that the query omits has the table's current type, which may have been widened.
    Shape wanted = upsert.shape();
    if (snapshotId != null && !(isAt(upsert.from()) && wanted.equals(shape))) {
      drop();
    }
    shape = wanted;
    if (snapshotId == null && !policy.shouldFill(upsert)) {
      return null;
    }
    ExternalSorter removed = ExternalSorter.stable(workspace);
    try {
      if (snapshotId == null) {
        fill(upsert);
      }
      advance(upsert, includeReplaced, removed);
      snapshotId = upsert.to().id();
      Records sorted = removed.sorted();
      return Cursor.of(() -> decodeBatch(sorted, wanted.columns()), removed::close);
    } catch (ThawException e) {
      // If the table's own files are at fault, the caller's search fails on them too.
      LOG.warn("Table {} is read without a row cache for now: {}", tableName, e.getMessage());
      removed.close();
      drop();
      return null;
    }
  }

  private void fill(Upsert upsert) {
    try (ExternalSorter sorter = ExternalSorter.stable(workspace)) {
      addRows(upsert.shape(), upsert.rowsBefore(), sorter);
      ByteBuilder previous = new ByteBuilder();
      Predicate<Records> checkUnique =
          row -> {
            if (row.repeatsKey(previous)) {
              throw new InvalidInputException("The table has more than one row for a key.");
            }
            return true;
          };
      rows.putAll(sorter.sorted().filter(checkUnique), false, old -> {});
    }
  }

  private void advance(Upsert upsert, boolean includeReplaced, ExternalSorter removed) {
    try (ExternalSorter changes = ExternalSorter.keepingLast(workspace)) {
      upsert.forEachDeletedKey(key -> changes.add(key, key.length()));
      addRows(upsert.shape(), upsert.addedRows(), changes);
      rows.putAll(
          changes.sorted(),
          includeReplaced,
          old -> {
            record.set(old.array(), old.keyStart(), old.length());
            removed.add(record, old.keyLength());
          });
    }
    policy.checkHeap(rows.heapBytes());
  }

  private void addRows(Shape cached, Cursor<Batch> batches, ExternalSorter sorter) {
    try (batches) {
      KeyCodec keys = new KeyCodec(cached.columns(), cached.keyIds());
      long bytes = rows.diskBytes();
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        KeyCodec.Encoder encoder = keys.over(batch);
        for (int row = 0; row < batch.size(); row++) {
          int keyLength = encoder.keyOf(row, record).length();
          RowCodec.encode(batch, row, record);
          sorter.add(record, keyLength);
          bytes += Long.BYTES + record.length();
        }
        policy.checkDisk(bytes);
      }
    }
  }

  private static @Nullable Batch decodeBatch(Records records, StructType columns) {
    Batch batch = Batch.empty(columns);
    ByteReader decoder = new ByteReader();
    while (!batch.isFull() && records.next()) {
      RowCodec.decode(decoder.over(records.array(), records.valueStart()), batch);
    }
    return batch.size() == 0 ? null : batch;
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
}
