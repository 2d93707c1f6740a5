package dev.thaw.internal.operation.compact;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.order.SortOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs {@code rewrite_data_files} and {@code convert_equality_deletes} on one branch. Each plans,
 * hands its tasks to the runner and commits, and plans again after a conflict.
 */
public record Compactor(TableHandle table, String branch, TaskRunner runner) {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
  private static final int MAX_PLANS = 3;

  /**
   * {@code sortOrder} is null to pack files without sorting, and empty for the table's own order.
   */
  public CompactionResult rewrite(
      Filter where, @Nullable String sortOrder, Map<String, String> options) {
    return replanning(
        () -> {
          RewritePlan plan = planRewrite(where, sortOrder, options);
          return plan == null ? CompactionResult.NOTHING : run(plan, options);
        });
  }

  public CompactionResult convertEqualityDeletes() {
    return replanning(
        () -> {
          ConversionPlan plan = planConversion();
          return plan == null
              ? CompactionResult.NOTHING
              : ConversionCommit.commit(table, plan, runner.runAll(plan.tasks()));
        });
  }

  private CompactionResult replanning(Supplier<CompactionResult> planAndCommit) {
    for (int plans = 1; ; plans++) {
      try {
        return table.explained(planAndCommit);
      } catch (CommitConflictException e) {
        if (plans == MAX_PLANS || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LOG.info("Planning again. {}", e.getMessage());
      }
    }
  }

  /** Returns null for a table without a snapshot. */
  public @Nullable ConversionPlan planConversion() {
    TableMetadata metadata = table.refresh();
    table.checkWritable(metadata);
    BranchFiles head = BranchFiles.of(table, metadata, branch);
    return head == null ? null : ConversionPlan.of(head, deletes -> true);
  }

  /** Returns null for a table without a snapshot. */
  public @Nullable RewritePlan planRewrite(
      Filter where, @Nullable String sortOrder, Map<String, String> options) {
    TableMetadata metadata = table.refresh();
    WritePlan output = WritePlan.of(table, metadata, Map.of());
    RewriteOptions checked = RewriteOptions.of(options, metadata.properties());
    Condition condition = Condition.bind(where, metadata.schema());
    SortOrder order = orderIn(metadata, sortOrder);
    BranchFiles head = BranchFiles.of(table, metadata, branch);
    return head == null ? null : new RewritePlanner(head, checked).plan(output, condition, order);
  }

  private static @Nullable SortOrder orderIn(TableMetadata metadata, @Nullable String sortOrder) {
    if (sortOrder == null) {
      return null;
    } else if (!sortOrder.isBlank()) {
      return SortOrder.parse(metadata.schema(), sortOrder);
    }
    SortOrder own = SortOrder.ofTable(metadata.layout());
    if (own == null && !metadata.schema().hasKey()) {
      throw new InvalidInputException(
          "The table has neither a sort order nor a primary key. Name the order to sort by.");
    }
    return own;
  }

  private CompactionResult run(RewritePlan plan, Map<String, String> options) {
    RewriteOptions checked = RewriteOptions.of(options, plan.head().metadata().properties());
    boolean partial = checked.get(RewriteOptions.PARTIAL_PROGRESS);
    long commits = checked.get(RewriteOptions.MAX_COMMITS);
    long tasksPerCommit = partial ? 1 + (plan.tasks().size() - 1) / commits : Long.MAX_VALUE;
    List<RewrittenFiles> pending = new ArrayList<>();
    List<CompactionResult> outcomes = new ArrayList<>();
    Runnable commit =
        () -> {
          List<RewrittenFiles> results = List.copyOf(pending);
          pending.clear();
          outcomes.add(RewriteCommit.commit(table, plan, results, !partial, Workspace.standard()));
        };
    try {
      runner.run(
          plan.tasks(),
          checked.get(RewriteOptions.CONCURRENCY),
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
