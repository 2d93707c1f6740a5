package dev.thaw.internal.operation.edit;

import dev.thaw.internal.read.deletes.BranchFiles;
import java.util.Collection;
import java.util.List;

/**
 * Finds the rows that a statement removes. It is called once per commit attempt, and reuses the
 * work of earlier attempts.
 */
interface Removal {
  Removal NONE = head -> List.of();

  /** Returns one edit for each file that loses rows. */
  Collection<FileEdit> at(BranchFiles head);
}
