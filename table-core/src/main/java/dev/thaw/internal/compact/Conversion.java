package dev.thaw.internal.compact;

import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.store.TableHandle;
import org.jspecify.annotations.Nullable;

/** One call of {@code convert_equality_deletes}. */
public record Conversion(TableHandle table, String branch) {
  /** Plans, runs the tasks and commits, and starts over after a conflict. */
  public Outcome run(TaskRunner runner) {
    return Replanning.run(
        table,
        () -> {
          ConversionPlan plan = plan();
          return plan == null
              ? Outcome.NOTHING
              : ConversionCommit.commit(table, plan, runner.runAll(plan.tasks()));
        });
  }

  /** Null for a table without a snapshot. */
  public @Nullable ConversionPlan plan() {
    TableMetadata metadata = table.refresh();
    table.checkWritable(metadata);
    Head head = Head.of(table, metadata, branch);
    return head == null ? null : ConversionPlan.of(head, deletes -> true);
  }
}
