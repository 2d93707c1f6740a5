package dev.thaw.internal.operation.edit;

import dev.thaw.internal.read.deletes.BranchFiles;
import java.util.Collection;
import java.util.List;

/**
 * The rows that a statement removes. It is asked once per attempt, and remembers what it has worked
 * out.
 */
interface Removal {
  Removal NONE = head -> List.of();

  /** One edit per file of this state that loses rows. */
  Collection<FileEdit> at(BranchFiles head);
}
