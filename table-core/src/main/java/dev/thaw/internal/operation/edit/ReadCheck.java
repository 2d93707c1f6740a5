package dev.thaw.internal.operation.edit;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Enforces serializable isolation: the rows that a statement read must have the same values when it
 * commits.
 */
final class ReadCheck {
  private final TableHandle table;
  private final Statement statement;
  private final Workspace workspace;
  private @Nullable BranchFiles checked;

  ReadCheck(TableHandle table, Statement statement, Workspace workspace) {
    this.table = table;
    this.statement = statement;
    this.workspace = workspace;
  }

  void check(BranchFiles head) {
    if (!statement.kind().isSerializable(statement.plan().properties())) {
      return;
    }
    Schema schema = head.metadata().schema();
    for (TableRead read : statement.reads()) {
      StoredSnapshot from =
          checked == null ? statement.find(head.metadata(), read.snapshotId()) : checked.snapshot();
      // The key is read only to name the row in an error.
      StructType columns =
          Projections.plus(
              read.columns(),
              schema.hasKey() ? schema.keyIds() : read.condition().fieldIds(),
              head.metadata().layout());
      Query query = new Query(columns, read.condition(), schema.keyIds(), true);
      try (Cursor<ChangeBatch> changes =
          new Differ(table, head.metadata(), workspace).diff(from, head.snapshot(), query)) {
        ChangeBatch first = changes.next();
        if (first != null) {
          throw conflict(
              first.kinds()[0],
              RowText.of(schema, columns, first.rows(), 0),
              head.describeSince(from));
        }
      }
    }
    checked = head;
  }

  private CommitConflictException conflict(ChangeKind change, String row, String commits) {
    String did =
        switch (change) {
          case INSERT -> "added";
          case DELETE -> "removed";
          case UPDATE_BEFORE, UPDATE_AFTER -> "changed";
        };
    Option<String> property = statement.kind().isolation();
    String orRelax =
        property == null
            ? ""
            : ", or set the property '"
                + property.key()
                + "' to 'snapshot', so that only the rows that it changes can conflict";
    return new CommitConflictException(
        String.format(
            "While this %s ran, %s %s a row among those that it reads%s. Nothing was changed. Run"
                + " it again%s.",
            statement.kind(), commits, did, row.equals("()") ? "" : ", " + row, orRelax));
  }
}
