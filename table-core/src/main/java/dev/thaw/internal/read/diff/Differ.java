package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.index.RowCache;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows live in one snapshot and not in another, and the reverse. A scan is the difference from
 * no snapshot. The order of the rows depends only on the snapshots, the query and the share.
 */
public final class Differ {
  /**
   * In a snapshot's summary: it replaces or deletes rows by the key with these field ids, and does
   * nothing else.
   */
  public static final String UPSERT_KEY = "thaw.upsert-key";

  /** In the summary of a snapshot that is no {@code replace}: the id of one with the same rows. */
  public static final String SAME_ROWS_AS = "thaw.same-rows-as";

  private final TableHandle table;
  private final TableMetadata metadata;
  private final Workspace workspace;

  public Differ(TableHandle table, TableMetadata metadata, Workspace workspace) {
    this.table = table;
    this.metadata = metadata;
    this.workspace = workspace;
  }

  /** The rows of a snapshot that pass a condition. */
  public Cursor<Batch> scan(
      @Nullable StoredSnapshot snapshot, StructType columns, Condition condition) {
    return diff(null, snapshot, Query.scan(columns, condition), ReaderPartition.whole())
        .map(ChangeBatch::rows);
  }

  public Cursor<ChangeBatch> diff(
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Query query,
      ReaderPartition share) {
    return diff(from, to, query, share, null);
  }

  /** The cache must have served no other query or share. */
  public Cursor<ChangeBatch> diff(
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Query query,
      ReaderPartition share,
      @Nullable RowCache cache) {
    Cursor<ChangeBatch> changes = table.explained(() -> open(from, to, query, share, cache));
    return Cursor.of(() -> table.<@Nullable ChangeBatch>explained(changes::next), changes::close);
  }

  /** False only if every row of {@code from} is in {@code to} at the same place. Reads no data. */
  public boolean mayRemoveRows(@Nullable StoredSnapshot from, @Nullable StoredSnapshot to) {
    return from != null
        && table.explained(
            () ->
                plan(from, to, new FilePruner(metadata.layout(), Condition.always())).mayRemove());
  }

  private Cursor<ChangeBatch> open(
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Query query,
      ReaderPartition share,
      @Nullable RowCache cache) {
    FilePruner scope = new FilePruner(metadata.layout(), query.condition(), share, query.columns());
    DiffContext reading =
        new DiffContext(new TableFiles(table.storage(), metadata), scope, query, share, workspace);
    DiffPlan plan = plan(from, to, scope);
    UpsertStep upsert = UpsertStep.of(reading, plan, from, to, () -> plan(null, from, scope));
    if (upsert != null) {
      return upsert.changes(cache);
    } else if (cache != null) {
      cache.skip(from, to, plan.files().isEmpty());
    }
    return plan.mayRemove() && plan.mayAdd()
        ? reading.net(reading.keyedRows(plan, List.of()))
        : reading.rows(plan, ChangeKind.INSERT);
  }

  private DiffPlan plan(
      @Nullable StoredSnapshot from, @Nullable StoredSnapshot to, FilePruner scope) {
    boolean sameRows =
        from != null
            && to != null
            && (from.id() == to.id() || isReplacement(from, to) || isReplacement(to, from));
    if (from == null && to != null) {
      StoredSnapshot scanned = DroppedDeletes.toScan(table, metadata, to);
      return DiffPlan.of(table.manifests(), metadata.layout(), scope, null, scanned);
    }
    return DiffPlan.of(
        table.manifests(), metadata.layout(), scope, sameRows ? null : from, sameRows ? null : to);
  }

  private static boolean isReplacement(StoredSnapshot parent, StoredSnapshot child) {
    return child.isChildOf(parent) && keepsRows(child);
  }

  /** Whether a snapshot has just the rows of its parent. */
  public static boolean keepsRows(StoredSnapshot snapshot) {
    return snapshot.operation().equals("replace")
        || String.valueOf(snapshot.parentId()).equals(snapshot.summary(SAME_ROWS_AS));
  }
}
