package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.List;

/** The inputs that all stages of one diff share. */
record DiffContext(
    TableFiles files,
    FilePruner pruner,
    Query query,
    ReaderPartition partition,
    Workspace workspace) {
  /** The query's columns, and then any key columns that those lack. */
  StructType keyedColumns() {
    return Projections.plus(query.columns(), query.keyIds(), files.layout());
  }

  /** The changed rows in the order of their files, with the query's columns. */
  Cursor<ChangeBatch> rows(DiffPlan plan, ChangeKind addedKind) {
    return rows(plan, List.of(), query.columns(), addedKind);
  }

  /**
   * The changed rows with the {@link #keyedColumns}. A row does not count as removed if one of the
   * {@code replacements} data files has its key.
   */
  Cursor<ChangeBatch> keyedRows(DiffPlan plan, List<ManifestEntry> replacements) {
    return rows(plan, replacements, keyedColumns(), ChangeKind.INSERT);
  }

  Cursor<ChangeBatch> net(Cursor<ChangeBatch> keyedRows) {
    return new NetChanges(keyedRows, keyedColumns(), query, workspace);
  }

  private Cursor<ChangeBatch> rows(
      DiffPlan plan, List<ManifestEntry> replacements, StructType columns, ChangeKind addedKind) {
    return new ChangedRows(this, columns, addedKind)
        .at(new ChangedPositions(this, plan, replacements));
  }
}
