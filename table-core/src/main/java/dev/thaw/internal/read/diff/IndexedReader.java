package dev.thaw.internal.read.diff;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.HeldManifests;
import dev.thaw.internal.read.index.IndexShape;
import dev.thaw.internal.read.index.KeyIndex;
import dev.thaw.internal.read.index.KeyList;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What one reader keeps from step to step: the manifest entries of its share and, once its steps
 * are small against the table, a {@link KeyIndex}. It serves one query and reader partition.
 */
public final class IndexedReader implements AutoCloseable {
  private static final long MIN_ROWS_SEARCHED = 100_000;
  private static final int MIN_ROWS_SEARCHED_PER_CHANGE = 16;
  // Opening a file and its deletes takes as long as searching this many rows, and on S3 longer.
  private static final int ROWS_PER_FILE = 10_000;
  // Indexing a file costs a few searches of it, which a job of few steps would not get back.
  private static final int SEARCHES_BEFORE_INDEXING = 2;

  private final TableHandle table;
  private final boolean always;
  private @Nullable HeldManifests manifests;
  private @Nullable KeyIndex index;
  private int searches;

  public IndexedReader(TableHandle table) {
    this(table, false);
  }

  /** With {@code always}, it uses the index whether or not that pays. */
  public IndexedReader(TableHandle table, boolean always) {
    this.table = table;
    this.always = always;
  }

  HeldManifests manifests(FilePruner pruner) {
    if (manifests == null) {
      manifests = new HeldManifests(table.manifests(), pruner.slices());
    }
    return manifests;
  }

  /**
   * The changes to the files that both snapshots have, in the plan's order and with the keyed
   * columns. Returns null if the caller should search those files instead.
   *
   * @param changes about how many rows the step deletes
   */
  @Nullable Cursor<ChangeBatch> changesIn(Step step, List<ManifestEntry> kept, long changes) {
    DiffContext context = step.context();
    long searchCost =
        kept.stream().mapToLong(data -> data.file().recordCount() + ROWS_PER_FILE).sum();
    boolean pays =
        searchCost >= Math.max(MIN_ROWS_SEARCHED, MIN_ROWS_SEARCHED_PER_CHANGE * changes);
    // Metadata columns are not in the index: they change without a change to the file.
    if (kept.isEmpty()
        || !(always || (pays && context.workspace().indexBytes() > 0))
        || (context.partition() instanceof ReaderPartition.ByPosition part && part.count() > 1)
        || context.query().columns().fields().stream().anyMatch(MetadataColumns.ALL::contains)) {
      return null;
    }
    KeyIndex rows = indexFor(context);
    rows.moveTo(step.metadata(), step.from());
    ManifestEntry largest =
        Collections.max(kept, Comparator.comparingLong(data -> data.file().recordCount()));
    if (!always && searches++ < SEARCHES_BEFORE_INDEXING && !rows.holds(largest)) {
      return null;
    }
    searches = SEARCHES_BEFORE_INDEXING;
    List<RoaringBitmap> before = rows.deletedIn(kept);
    rows.moveTo(step.metadata(), step.to());
    List<RoaringBitmap> after = rows.deletedIn(kept);
    List<Supplier<Cursor<ChangeBatch>>> parts = new ArrayList<>();
    for (int i = 0; i < kept.size(); i++) {
      addPart(
          rows,
          kept.get(i),
          RoaringBitmap.andNot(after.get(i), before.get(i)),
          ChangeKind.DELETE,
          parts);
      addPart(
          rows,
          kept.get(i),
          RoaringBitmap.andNot(before.get(i), after.get(i)),
          ChangeKind.INSERT,
          parts);
    }
    Iterator<Supplier<Cursor<ChangeBatch>>> unread = parts.iterator();
    return Cursor.concat(() -> unread.hasNext() ? unread.next().get() : null);
  }

  /** The removed rows whose keys have no row after the step. Null if there are none. */
  @Nullable ChangeBatch withoutLiveKeys(ChangeBatch removed) {
    KeyIndex rows = requireNonNull(index);
    KeyList keys = new KeyList(rows.shape().columns(), rows.shape().keyIds());
    keys.add(removed.rows());
    BitSet live = new BitSet();
    rows.find(keys, (key, file, row) -> live.set(key));
    Batch deleted = removed.rows().filter(row -> !live.get(row));
    return deleted.size() == 0 ? null : ChangeBatch.allOf(ChangeKind.DELETE, deleted);
  }

  private static void addPart(
      KeyIndex rows,
      ManifestEntry file,
      RoaringBitmap positions,
      ChangeKind kind,
      List<Supplier<Cursor<ChangeBatch>>> parts) {
    if (!positions.isEmpty()) {
      parts.add(() -> rows.rowsAt(file, positions).map(batch -> ChangeBatch.allOf(kind, batch)));
    }
  }

  /**
   * Builds the index again if its shape has changed, as when a key column that the query omits has
   * been widened.
   */
  private KeyIndex indexFor(DiffContext context) {
    Layout layout = context.files().layout();
    IndexShape shape =
        IndexShape.of(context.keyedColumns(), context.query().keyIds(), layout)
            .where(context.query().condition(), layout);
    SliceRange slices = context.pruner().slices();
    if (slices != null && context.partition() instanceof ReaderPartition.ByHash hash) {
      shape = shape.within(hash.fieldIds(), slices.first(), slices.last(), layout);
    }
    if (index == null || !index.shape().equals(shape)) {
      close();
      index = new KeyIndex(table, shape, context.workspace(), manifests(context.pruner()));
      index.expectManyLookups();
    }
    return index;
  }

  @Override
  public void close() {
    try (KeyIndex open = index) {
      index = null;
    }
  }
}
