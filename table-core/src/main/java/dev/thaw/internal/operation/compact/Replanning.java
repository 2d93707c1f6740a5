package dev.thaw.internal.operation.compact;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts maintenance over when another commit has made its plan obsolete. */
final class Replanning {
  private static final Logger LOG = LoggerFactory.getLogger(Replanning.class);
  private static final int MAX_PLANS = 3;

  private Replanning() {}

  static CompactionResult run(TableHandle table, Supplier<CompactionResult> planAndCommit) {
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
}
