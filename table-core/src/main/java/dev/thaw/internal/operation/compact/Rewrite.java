package dev.thaw.internal.operation.compact;

import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.order.SortOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code rewrite_data_files}.
 *
 * @param sortOrder null to pack files without sorting, empty for the table's own order
 */
public record Rewrite(
    TableHandle table,
    String branch,
    Filter where,
    @Nullable String sortOrder,
    Map<String, String> options) {
  /** Plans, runs the tasks and commits, and starts over after a conflict. */
  public CompactionResult run(TaskRunner runner) {
    return Replanning.run(
        table,
        () -> {
          RewritePlan plan = plan();
          return plan == null ? CompactionResult.NOTHING : run(plan, runner);
        });
  }

  /** Null for a table without a snapshot. */
  public @Nullable RewritePlan plan() {
    TableMetadata metadata = table.refresh();
    WritePlan output = WritePlan.of(table, metadata, Map.of());
    RewriteOptions checked = RewriteOptions.of(options, metadata.properties());
    Condition condition = Condition.bind(where, metadata.schema());
    SortOrder order = orderIn(metadata);
    BranchFiles head = BranchFiles.of(table, metadata, branch);
    return head == null ? null : new RewritePlanner(head, checked).plan(output, condition, order);
  }

  private @Nullable SortOrder orderIn(TableMetadata metadata) {
    if (sortOrder == null) {
      return null;
    } else if (!sortOrder.isBlank()) {
      return SortOrder.parse(metadata.schema(), sortOrder);
    }
    SortOrder own = SortOrder.ofTable(metadata.layout());
    if (own == null && !metadata.schema().hasKey()) {
      throw new InvalidInputException(
          "It has neither a sort order nor a primary key. Name the order to sort by.");
    }
    return own;
  }

  private CompactionResult run(RewritePlan plan, TaskRunner runner) {
    RewriteOptions checked = RewriteOptions.of(options, plan.head().metadata().properties());
    boolean partial = checked.partialProgress();
    long tasksPerCommit =
        partial
            ? (plan.tasks().size() + checked.maxCommits() - 1) / checked.maxCommits()
            : Long.MAX_VALUE;
    List<RewrittenFiles> pending = new ArrayList<>();
    List<CompactionResult> outcomes = new ArrayList<>();
    Runnable commit =
        () -> {
          List<RewrittenFiles> results = List.copyOf(pending);
          pending.clear();
          outcomes.add(RewriteCommit.commit(table, plan, results, !partial));
        };
    try {
      runner.run(
          plan.tasks(),
          result -> {
            pending.add(result);
            if (pending.size() == tasksPerCommit) {
              commit.run();
            }
          });
      if (!pending.isEmpty() || outcomes.isEmpty()) {
        commit.run();
      }
    } finally {
      pending.forEach(result -> result.discard(table.storage()));
    }
    return outcomes.stream().reduce(CompactionResult.NOTHING, CompactionResult::plus);
  }
}
