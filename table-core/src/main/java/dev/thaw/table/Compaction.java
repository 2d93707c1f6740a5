package dev.thaw.table;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.Compactor;
import dev.thaw.internal.operation.compact.TaskRunner;
import dev.thaw.internal.snapshot.store.TableHandle;

/** Rewrites a table's files without changing its rows. Writers can keep running. */
public final class Compaction {
  /** What a conversion did. A deletion vector counts as a position delete file. */
  public record Converted(int equalityDeleteFiles, int addedPositionDeleteFiles) {}

  private final TableHandle table;
  private final String branch;

  Compaction(TableHandle table, String branch) {
    this.table = table;
    this.branch = branch;
  }

  /** Compacts this branch instead of {@code main}. */
  public Compaction onBranch(String name) {
    return new Compaction(table, name);
  }

  /** Begins a rewrite of data files that are too small, too large, or have many deleted rows. */
  public DataRewrite newRewrite() {
    return new DataRewrite(compactor());
  }

  /**
   * Turns all equality deletes into position deletes, or deletion vectors from format version 3,
   * for readers that cannot apply them. No data file is rewritten.
   */
  public Converted convertEqualityDeletes() {
    CompactionResult outcome = compactor().convertEqualityDeletes();
    return new Converted(outcome.removedEqualityDeleteFiles(), outcome.addedDeleteFiles());
  }

  private Compactor compactor() {
    return new Compactor(table, branch, TaskRunner.local(table, Workspace.standard()));
  }
}
