package dev.thaw.internal.refs;

import dev.thaw.internal.commit.MetadataChange;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Applies picked commits, as one new snapshot, to a branch that has moved since they began. */
interface Merge extends MetadataChange {
  /** The new snapshot, if the metadata has it. */
  @Nullable StoredSnapshot findIn(TableMetadata metadata);

  /** Drops what it wrote for all attempts. Called only when none of them was committed. */
  default void abandon() {}
}
