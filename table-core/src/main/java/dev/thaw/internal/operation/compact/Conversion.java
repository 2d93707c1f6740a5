package dev.thaw.internal.operation.compact;

import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import org.jspecify.annotations.Nullable;

/** One call of {@code convert_equality_deletes}. */
public record Conversion(TableHandle table, String branch) {
  /** Plans, runs the tasks and commits, and starts over after a conflict. */
  public CompactionResult run(TaskRunner runner) {
    return Replanning.run(
        table,
        () -> {
          ConversionPlan plan = plan();
          return plan == null
              ? CompactionResult.NOTHING
              : ConversionCommit.commit(table, plan, runner.runAll(plan.tasks()));
        });
  }

  /** Null for a table without a snapshot. */
  public @Nullable ConversionPlan plan() {
    TableMetadata metadata = table.refresh();
    table.checkWritable(metadata);
    BranchFiles head = BranchFiles.of(table, metadata, branch);
    return head == null ? null : ConversionPlan.of(head, deletes -> true);
  }
}
