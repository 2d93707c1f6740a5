package dev.thaw.internal.read.diff;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.ChangeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how to read the diff between two snapshots. The order of the changes is the same with and
 * without an {@link IndexedReader}.
 */
record Step(
    DiffContext context,
    TableMetadata metadata,
    DiffPlan plan,
    @Nullable StoredSnapshot from,
    @Nullable StoredSnapshot to,
    @Nullable IndexedReader reader) {

  Cursor<ChangeBatch> changes() {
    if (isUpsert()) {
      return upsertChanges();
    } else if (!plan.mayRemove()) {
      return context.rows(plan, ChangeKind.INSERT);
    } else if (plan.mayAdd()) {
      Cursor<ChangeBatch> indexed = indexedChanges();
      return context.net(
          indexed == null
              ? context.keyedRows(plan, List.of())
              : indexed.then(context.keyedRows(plan.only(file -> !file.isKept()), List.of())));
    }
    // These changes are not sorted, so all must come from one place to keep the order of files.
    Cursor<ChangeBatch> indexed =
        plan.files().stream().allMatch(DiffPlan.Candidate::isKept) ? indexedChanges() : null;
    int width = context.query().columns().size();
    return indexed == null
        ? context.rows(plan, ChangeKind.INSERT)
        : indexed.map(batch -> new ChangeBatch(batch.rows().firstColumns(width), batch.kinds()));
  }

  /**
   * Whether this is one commit that replaces or deletes rows by the query's key, with equality
   * deletes. A condition on other columns rules that out, since it must be tested on the old rows.
   */
  private boolean isUpsert() {
    Query query = context.query();
    return from != null
        && to != null
        && to.isChildOf(from)
        && query.keyIds().toString().equals(to.summary(Differ.UPSERT_KEY))
        && query.keyIds().containsAll(query.condition().fieldIds())
        && plan.onlyBefore().isEmpty()
        && plan.files().stream()
            .allMatch(file -> file.before() == null || file.keepsPositionDeletes());
  }

  /** Without before-images, old rows are needed only for the keys that are deleted. */
  private Cursor<ChangeBatch> upsertChanges() {
    DiffPlan newFiles = plan.only(file -> file.before() == null);
    DiffPlan oldFiles = plan.only(DiffPlan.Candidate::isKept);
    if (plan.mayRemove() && context.query().beforeImages()) {
      Cursor<ChangeBatch> indexed = indexedChanges();
      return context.net(
          (indexed != null ? indexed : context.keyedRows(oldFiles, List.of()))
              .then(context.keyedRows(newFiles, List.of())));
    }
    if (plan.mayRemove() && context.query().keyOnlyDeletes()) {
      DeletedKeys deleted = new DeletedKeys(context);
      if (deleted.suffice(newFiles)) {
        return deleted.of(newFiles).then(context.rows(newFiles, ChangeKind.UPDATE_AFTER));
      }
    }
    Cursor<ChangeBatch> indexed = deletes() > rowsOf(newFiles.entries()) ? indexedChanges() : null;
    Cursor<ChangeBatch> removed =
        indexed == null
            ? context.keyedRows(oldFiles, newFiles.entries())
            : indexed.map(requireNonNull(reader)::withoutLiveKeys);
    ChangeKind addedKind = plan.mayRemove() ? ChangeKind.UPDATE_AFTER : ChangeKind.INSERT;
    return context.net(removed).then(context.rows(newFiles, addedKind));
  }

  private @Nullable Cursor<ChangeBatch> indexedChanges() {
    return reader == null
        ? null
        : reader.changesIn(this, plan.only(DiffPlan.Candidate::isKept).entries(), deletes());
  }

  /** About how many rows the step deletes from the files that stay. */
  private long deletes() {
    long deletes = plan.onlyAfter().stream().mapToLong(group -> rowsOf(group.entries())).sum();
    for (DiffPlan.Candidate file : plan.files()) {
      if (file.before() != null && file.after() != null) {
        deletes += Math.abs(positionsIn(file.after()) - positionsIn(file.before()));
      }
    }
    return deletes;
  }

  /** A delete file of a whole partition does not say how many rows each data file loses. */
  private static long positionsIn(List<ContentFile> deletes) {
    return deletes.stream()
        .filter(file -> PositionIndex.onlyDataFile(file) != null)
        .mapToLong(ContentFile::recordCount)
        .sum();
  }

  private static long rowsOf(List<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> entry.file().recordCount()).sum();
  }
}
