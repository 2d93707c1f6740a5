package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.index.RowCache;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.row.ChangeKind;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The diff across one commit that replaces or deletes rows by the query's key.
 *
 * @param scanBefore plans a scan of {@code from}
 */
record UpsertStep(
    DiffContext context,
    DiffPlan plan,
    @Override StoredSnapshot from,
    @Override StoredSnapshot to,
    Supplier<DiffPlan> scanBefore)
    implements RowCache.Upsert {
  /**
   * Returns null unless the commit's summary marks it as such an upsert. Also returns null if the
   * condition reads columns outside the key, since it must then be tested on the old rows.
   */
  static @Nullable UpsertStep of(
      DiffContext context,
      DiffPlan plan,
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Supplier<DiffPlan> scanBefore) {
    Query query = context.query();
    return from != null
            && to != null
            && to.isChildOf(from)
            && query.keyIds().toString().equals(to.summary(Differ.UPSERT_KEY))
            && query.keyIds().containsAll(query.condition().fieldIds())
            && plan.onlyBefore().isEmpty()
            && plan.files().stream()
                .allMatch(file -> file.before() == null || file.keepsPositionDeletes())
        ? new UpsertStep(context, plan, from, to, scanBefore)
        : null;
  }

  /** The order of the changes is the same with and without a cache. */
  Cursor<ChangeBatch> changes(@Nullable RowCache cache) {
    boolean beforeImages = context.query().beforeImages();
    Cursor<Batch> cached = cache == null ? null : cache.removedRows(this, beforeImages);
    Cursor<ChangeBatch> removed =
        cached != null
            ? cached.map(rows -> ChangeBatch.allOf(ChangeKind.DELETE, rows))
            : context.keyedRows(oldFiles(), beforeImages ? List.of() : newFiles().entries());
    if (plan.mayRemove() && beforeImages) {
      return context.net(removed.then(context.keyedRows(newFiles(), List.of())));
    }
    ChangeKind addedKind = plan.mayRemove() ? ChangeKind.UPDATE_AFTER : ChangeKind.INSERT;
    return context.net(removed).then(context.rows(newFiles(), addedKind));
  }

  private DiffPlan newFiles() {
    return plan.only(file -> file.before() == null);
  }

  private DiffPlan oldFiles() {
    return plan.only(file -> file.before() != null);
  }

  @Override
  public RowCache.Shape shape() {
    int readers = context.partition() instanceof ReaderPartition.ByHash hash ? hash.count() : 1;
    return new RowCache.Shape(context.keyedColumns(), context.query().keyIds(), readers);
  }

  @Override
  public Cursor<Batch> rowsBefore() {
    return context.keyedRows(scanBefore.get(), List.of()).map(ChangeBatch::rows);
  }

  @Override
  public Cursor<Batch> addedRows() {
    return context.keyedRows(newFiles(), List.of()).map(ChangeBatch::rows);
  }

  @Override
  public List<ManifestEntry> searchedFiles() {
    boolean searches =
        context.query().beforeImages() || changedKeys() > rowsOf(newFiles().entries());
    return searches ? oldFiles().entries() : List.of();
  }

  @Override
  public void forEachDeletedKey(Consumer<ByteBuilder> action) {
    plan.onlyAfter().forEach(deletes -> deletes.forEachKey(context.files(), action));
  }

  @Override
  public long changedKeys() {
    return plan.onlyAfter().stream().mapToLong(group -> rowsOf(group.entries())).sum();
  }

  private static long rowsOf(List<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> entry.file().recordCount()).sum();
  }
}
