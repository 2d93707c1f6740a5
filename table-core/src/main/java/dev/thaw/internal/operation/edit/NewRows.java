package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PartitionedWriter;
import dev.thaw.internal.write.files.RequiredColumns;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.schema.StructType;
import java.util.List;

/**
 * Writes a statement's updated and inserted rows. A column that the statement does not set is
 * copied from file to file, so it keeps values that Flink's types cannot hold.
 */
final class NewRows implements AutoCloseable {
  private final WritePlan plan;
  private final StructType columns;
  private final PartitionedWriter writer;
  private final Batch pending;
  private final KeyCodec keys;
  private final KeyCodec.Encoder pendingKeys;
  private final ByteBuilder oldKey = new ByteBuilder();
  private final ByteBuilder newKey = new ByteBuilder();

  /**
   * For each action and column, the index of its new value, or -1 if the action does not set it.
   */
  private final int[][] sources;

  private boolean hasNewKeys;

  NewRows(
      WritePlan plan, RowActions actions, boolean lineage, NewFiles created, Workspace workspace) {
    RollingWriter.Template template = RollingWriter.Template.ofData(plan, "", lineage);
    this.plan = plan;
    this.columns = template.columns();
    this.writer = new PartitionedWriter(created, template, plan.schema(), plan.spec(), workspace);
    this.pending = Batch.empty(columns);
    this.keys = new KeyCodec(columns, plan.schema().keyIds());
    this.pendingKeys = keys.over(pending);
    this.sources =
        actions.actions().stream()
            .map(
                action ->
                    columns.fields().stream()
                        .mapToInt(field -> action.sources().getOrDefault(field.id(), -1))
                        .toArray())
            .toArray(int[][]::new);
  }

  /** The columns of the old rows that {@link #update} expects. */
  StructType columns() {
    return columns;
  }

  void update(int action, Batch given, int givenRow, Batch old, int oldRow) {
    for (int i = 0; i < columns.size(); i++) {
      if (sources[action][i] >= 0) {
        pending.column(i).appendFrom(given.column(sources[action][i]), givenRow);
      } else if (columns.field(i).id() == MetadataColumns.LAST_UPDATED.id()) {
        // A null inherits the commit's sequence number.
        pending.column(i).appendNull();
      } else {
        pending.column(i).appendFrom(old.column(i), oldRow);
      }
    }
    if (!hasNewKeys && plan.schema().hasKey()) {
      keys.over(old).keyOf(oldRow, oldKey);
      pendingKeys.keyOf(pending.size(), newKey);
      hasNewKeys = !newKey.contentEquals(oldKey.array(), 0, oldKey.length());
    }
    endRow();
  }

  void insert(int action, Batch given, int givenRow) {
    for (int i = 0; i < columns.size(); i++) {
      if (sources[action][i] >= 0) {
        pending.column(i).appendFrom(given.column(sources[action][i]), givenRow);
      } else {
        JavaValues.append(
            columns.field(i), pending.column(i), DefaultValues.onWrite(columns.field(i)));
      }
    }
    hasNewKeys = plan.schema().hasKey();
    endRow();
  }

  private void endRow() {
    pending.endRow();
    if (pending.isFull()) {
      writePending();
    }
  }

  private void writePending() {
    RequiredColumns.check(columns, pending, row -> true);
    writer.write(pending);
    pending.clear();
  }

  PreparedEdits finish(List<FileEdit> removals) {
    writePending();
    return new PreparedEdits(
        removals,
        new WrittenFiles(plan.tableUuid(), plan.schema(), plan.spec(), writer.finish()),
        hasNewKeys);
  }

  @Override
  public void close() {
    writer.close();
  }
}
