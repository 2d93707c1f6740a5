package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyFilter;
import dev.thaw.internal.data.spill.ExternalSorter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.read.deletes.HeldManifests;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.UniqueKeyMark;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a key with more than one row, among the rows that a query reads. It reads no file if the
 * snapshot summaries prove the keys unique. Otherwise it sorts the added keys together with the
 * older keys that bounds and a Bloom filter cannot rule out.
 *
 * @param partition must keep the rows of each key together
 */
public record KeyCheck(
    TableHandle table,
    TableMetadata metadata,
    Query query,
    List<Integer> keyIds,
    ReaderPartition partition,
    Workspace workspace) {

  /**
   * Returns null if {@code to} holds each key once.
   *
   * @param from a snapshot whose keys are known to be unique, or null
   */
  public @Nullable RepeatedKey find(@Nullable StoredSnapshot from, @Nullable StoredSnapshot to) {
    if (to == null || UniqueKeyMark.staysUnique(metadata, keyIds, from, to)) {
      return null;
    }
    StoredSnapshot known = from == null ? UniqueKeyMark.newestMarked(metadata, keyIds, to) : from;
    String key = new Search(to).repeatedKeySince(known);
    return key == null ? null : new RepeatedKey(to.id(), key);
  }

  private final class Search {
    private final StoredSnapshot snapshot;
    private final StructType columns;
    private final KeyCodec codec;
    private final List<Leaf> leaves;
    private final ByteBuilder key = new ByteBuilder();
    private FilePruner pruner;
    private @Nullable KeyFilter added;

    Search(StoredSnapshot snapshot) {
      this.snapshot = snapshot;
      boolean selected = Projections.primitiveIds(query.columns()).containsAll(keyIds);
      StructType types = selected ? query.columns() : metadata.layout().schemaOf(snapshot).struct();
      columns = Projections.plus(Projections.only(types, keyIds), keyIds, metadata.layout());
      codec = new KeyCodec(columns, keyIds);
      leaves = keyIds.stream().map(id -> Leaf.of(columns, id)).toList();
      pruner = FilePruner.of(metadata.layout(), query.condition(), partition, columns);
    }

    @Nullable String repeatedKeySince(@Nullable StoredSnapshot known) {
      if (known != null && !narrowToKeysAddedSince(known)) {
        return null;
      }
      DiffPlan scan = plan(null);
      ByteBuilder repeated = firstRepeated(scan);
      return repeated == null ? null : describe(scan, repeated);
    }

    /** Returns false if no row was added. */
    private boolean narrowToKeysAddedSince(StoredSnapshot known) {
      DiffPlan plan = plan(known).only(file -> file.after() != null);
      if (!plan.mayAdd()) {
        return false;
      }
      long expected =
          plan.files().stream()
              .filter(file -> file.before() == null)
              .mapToLong(file -> file.entry().file().recordCount())
              .sum();
      KeyFilter filter =
          new KeyFilter(
              Math.max(expected, Batch.MAX_ROWS),
              Math.min(workspace.memoryBytes(), KeyFilter.CACHED_BYTES));
      KeyRanges ranges = new KeyRanges(leaves);
      read(plan)
          .drain(
              batch -> {
                ChangeKind[] kinds = batch.kinds();
                int[] rows =
                    IntStream.range(0, kinds.length).filter(row -> kinds[row].adds()).toArray();
                filter.add(codec.columnsOf(batch.rows()), rows);
                for (int row : rows) {
                  ranges.add(batch.rows(), row);
                }
              });
      added = filter;
      pruner = pruner.within(ranges::mightMatch);
      return !ranges.isEmpty();
    }

    private @Nullable ByteBuilder firstRepeated(DiffPlan scan) {
      try (ExternalSorter sorter = ExternalSorter.stable(workspace);
          Cursor<ChangeBatch> rows = read(scan)) {
        for (ChangeBatch batch = rows.next(); batch != null; batch = rows.next()) {
          KeyCodec.Encoder encoder = codec.over(batch.rows());
          for (int row : candidates(batch.rows())) {
            sorter.add(encoder.keyOf(row, key), key.length());
          }
        }
        return sorter.sorted().firstRepeatedKey();
      }
    }

    private int[] candidates(Batch batch) {
      int[] all = new int[batch.size()];
      Arrays.setAll(all, row -> row);
      return added == null ? all : added.candidates(codec.columnsOf(batch), all);
    }

    /** An encoded key cannot be decoded, so its values come from a second pass. */
    private String describe(DiffPlan scan, ByteBuilder wanted) {
      try (Cursor<ChangeBatch> rows = read(scan)) {
        for (ChangeBatch batch = rows.next(); batch != null; batch = rows.next()) {
          KeyCodec.Encoder encoder = codec.over(batch.rows());
          for (int row : candidates(batch.rows())) {
            if (encoder.keyOf(row, key).contentEquals(wanted.array(), 0, wanted.length())) {
              return RowText.of(leaves, batch.rows(), row);
            }
          }
        }
      }
      throw new IllegalStateException("Two passes over snapshot " + snapshot.id() + " differ");
    }

    private DiffPlan plan(@Nullable StoredSnapshot from) {
      return new DiffPlan.Planner(
              HeldManifests.only(table.manifests(), pruner::includes), metadata.layout(), pruner)
          .plan(from, snapshot);
    }

    private Cursor<ChangeBatch> read(DiffPlan plan) {
      Query keys = Query.scan(columns, query.condition());
      return new DiffContext(
              new TableFiles(table.reads(), metadata), pruner, keys, partition, workspace)
          .rows(plan, ChangeKind.INSERT);
    }
  }
}
