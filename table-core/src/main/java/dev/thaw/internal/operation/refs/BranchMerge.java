package dev.thaw.internal.operation.refs;

import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Applies picked commits, as one new snapshot, to a branch that has moved since they began. */
interface BranchMerge extends MetadataChange {
  /** The new snapshot, if the metadata has it. */
  @Nullable StoredSnapshot findIn(TableMetadata metadata);
}
