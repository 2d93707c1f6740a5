package dev.thaw.internal.edit;

import dev.thaw.internal.condition.Condition;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Which of a table's rows give way to a statement's new ones. */
public sealed interface Replaced extends Serializable {
  /**
   * Those that an UPDATE, DELETE or MERGE has chosen in this snapshot, which is null before the
   * first.
   */
  record Chosen(@Nullable Long snapshotId) implements Replaced {}

  /** Those that pass a condition when the statement commits. */
  record Passing(Condition condition) implements Replaced {}

  /** Those in the partitions that the new rows are in. */
  record Partitions() implements Replaced {}

  /** Only those whose key a new row has. */
  record SameKeys() implements Replaced {}
}
