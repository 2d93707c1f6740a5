package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The rows and columns of a snapshot that a statement's result depends on.
 *
 * @param snapshotId null for a table without a snapshot
 */
public record TableRead(@Nullable Long snapshotId, StructType columns, Condition condition)
    implements Serializable {
  public TableRead {
    // A compaction changes a row's file and position, which must not count as a conflict.
    columns =
        new StructType(
            columns.fields().stream()
                .filter(field -> !MetadataColumns.ALL.contains(field))
                .toList());
  }
}
