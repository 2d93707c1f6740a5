package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.HeldManifests;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Scans and diffs a table. A diff is the rows that are live in only one of two snapshots, and a
 * scan is the diff from no snapshot. The order of the rows depends only on the snapshots, the query
 * and the reader partition.
 */
public record Differ(TableHandle table, TableMetadata metadata, Workspace workspace) {
  /** Summary key of a pure upsert: the field ids by which it replaces or deletes rows. */
  public static final String UPSERT_KEY = "thaw.upsert-key";

  /** Summary key of a snapshot other than a {@code replace}: the id of one with the same rows. */
  public static final String SAME_ROWS_AS = "thaw.same-rows-as";

  /** The rows of a snapshot that pass a condition. */
  public Cursor<Batch> scan(
      @Nullable StoredSnapshot snapshot, StructType columns, Condition condition) {
    return diff(null, snapshot, Query.scan(columns, condition)).map(ChangeBatch::rows);
  }

  /** The data files that such a scan would read. Reads no data. */
  public List<ManifestEntry> filesToScan(StoredSnapshot snapshot, Condition condition) {
    FilePruner pruner =
        FilePruner.of(metadata.layout(), condition, ReaderPartition.whole(), Types.struct());
    return table.explained(() -> plan(null, snapshot, pruner, null).entries());
  }

  /** For a single reader of all changes. */
  public Cursor<ChangeBatch> diff(
      @Nullable StoredSnapshot from, @Nullable StoredSnapshot to, Query query) {
    return diff(from, to, query, ReaderPartition.whole());
  }

  public Cursor<ChangeBatch> diff(
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Query query,
      ReaderPartition partition) {
    return diff(from, to, query, partition, null);
  }

  /** The reader must not have been used with another query or partition. */
  public Cursor<ChangeBatch> diff(
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Query query,
      ReaderPartition partition,
      @Nullable IndexedReader reader) {
    Cursor<ChangeBatch> changes = table.explained(() -> open(from, to, query, partition, reader));
    return Cursor.of(() -> table.<@Nullable ChangeBatch>explained(changes::next), changes::close);
  }

  /** False only if {@code to} has every row of {@code from}, in the same file. Reads no data. */
  public boolean mayRemoveRows(@Nullable StoredSnapshot from, @Nullable StoredSnapshot to) {
    FilePruner all =
        new FilePruner(metadata.layout(), Condition.always(), ReaderPartition.whole(), null, null);
    return from != null && table.explained(() -> plan(from, to, all, null).mayRemove());
  }

  private Cursor<ChangeBatch> open(
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Query query,
      ReaderPartition partition,
      @Nullable IndexedReader reader) {
    FilePruner pruner =
        FilePruner.of(metadata.layout(), query.condition(), partition, query.columns());
    DiffContext context =
        new DiffContext(
            new TableFiles(table.reads(), metadata), pruner, query, partition, workspace);
    return new Step(context, metadata, plan(from, to, pruner, reader), from, to, reader).changes();
  }

  private DiffPlan plan(
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      FilePruner pruner,
      @Nullable IndexedReader reader) {
    HeldManifests manifests =
        reader == null
            ? HeldManifests.only(table.manifests(), pruner::includes)
            : reader.manifests(pruner);
    DiffPlan.Planner planner = new DiffPlan.Planner(manifests, metadata.layout(), pruner);
    if (from == null) {
      return planner.plan(null, to == null ? null : DroppedDeletes.toScan(table, metadata, to));
    }
    boolean sameRows =
        to != null && (from.id() == to.id() || isReplacement(from, to) || isReplacement(to, from));
    return sameRows ? planner.plan(null, null) : planner.plan(from, to);
  }

  private static boolean isReplacement(StoredSnapshot parent, StoredSnapshot child) {
    return child.isChildOf(parent) && keepsRows(child);
  }

  /** Whether a snapshot has exactly the rows of its parent. */
  public static boolean keepsRows(StoredSnapshot snapshot) {
    return snapshot.operation().equals("replace")
        || String.valueOf(snapshot.parentId()).equals(snapshot.summary(SAME_ROWS_AS));
  }
}
