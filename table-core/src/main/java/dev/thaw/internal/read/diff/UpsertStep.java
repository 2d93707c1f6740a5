package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.row.ChangeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The diff across one commit that replaces or deletes rows by the reader's key. */
record UpsertStep(DiffContext reading, DiffPlan plan, StoredSnapshot from, StoredSnapshot to) {
  /**
   * Null unless the commit says so of itself. A condition on other columns needs the old rows too.
   */
  static @Nullable UpsertStep of(
      DiffContext reading,
      DiffPlan plan,
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to) {
    Query query = reading.query();
    return from != null
            && to != null
            && to.isChildOf(from)
            && query.keyIds().toString().equals(to.summary(Differ.UPSERT_KEY))
            && query.keyIds().containsAll(query.condition().fieldIds())
            && plan.onlyBefore().isEmpty()
            && plan.files().stream()
                .allMatch(file -> file.before() == null || file.keepsPositionDeletes())
        ? new UpsertStep(reading, plan, from, to)
        : null;
  }

  DiffPlan newFiles() {
    return plan.only(file -> file.before() == null);
  }

  DiffPlan oldFiles() {
    return plan.only(file -> file.before() != null);
  }

  /**
   * The rows that the commit deletes and, for a reader of before-images, those that it replaces.
   */
  Cursor<ChangeBatch> removedRows() {
    return reading.keyedRows(
        oldFiles(), reading.query().beforeImages() ? List.of() : newFiles().entries());
  }

  /** Whatever order the removed rows come in, the changes have the same. */
  Cursor<ChangeBatch> changes(Cursor<ChangeBatch> removedRows) {
    if (plan.mayRemove() && reading.query().beforeImages()) {
      return reading.net(removedRows.then(reading.keyedRows(newFiles(), List.of())));
    }
    return reading
        .net(removedRows)
        .then(
            reading.rows(
                newFiles(), plan.mayRemove() ? ChangeKind.UPDATE_AFTER : ChangeKind.INSERT));
  }

  /** The old files that {@link #removedRows} has to look through. */
  List<ManifestEntry> searchedFiles() {
    boolean searches =
        reading.query().beforeImages() || changedKeys() > rowsOf(newFiles().entries());
    return searches ? oldFiles().entries() : List.of();
  }

  long changedKeys() {
    return plan.onlyAfter().stream().mapToLong(group -> rowsOf(group.entries())).sum();
  }

  private static long rowsOf(List<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> entry.file().recordCount()).sum();
  }
}
