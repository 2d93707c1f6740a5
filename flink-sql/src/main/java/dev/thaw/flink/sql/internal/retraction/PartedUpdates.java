package dev.thaw.flink.sql.internal.retraction;

import java.util.List;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.array.IntPrimitiveArraySerializer;

/**
 * Counts the updates whose {@code -U} is in the restored state and whose {@code +U} is yet to come.
 *
 * <p>After a restore any subtask may get such a {@code +U}, or several, so each expects all. The
 * count is then too high in those that get fewer. A subtask's state is two numbers: 1 if the
 * checkpoint has parted an update there, and how many it still expects from before the restore.
 */
final class PartedUpdates {
  private static final ListStateDescriptor<int[]> STATE =
      new ListStateDescriptor<>("thaw-parted-updates", IntPrimitiveArraySerializer.INSTANCE);

  private final OperatorStateStore store;
  private int expected;

  PartedUpdates(OperatorStateStore store) throws Exception {
    this.store = store;
    int inherited = 0;
    for (int[] subtask : hasState() ? store.getUnionListState(STATE).get() : List.<int[]>of()) {
      expected += subtask[0];
      // All subtasks count the same ones, so a sum would grow with every restore.
      inherited = Math.max(inherited, subtask[1]);
    }
    expected += inherited;
  }

  int expected() {
    return expected;
  }

  /** Call it for a {@code +U} without a {@code -U}. Returns whether it may be an expected one. */
  boolean takeOne() {
    if (expected == 0) {
      return false;
    }
    expected--;
    return true;
  }

  void checkpoint(boolean withinUpdate) throws Exception {
    // As in MovedRows, there is no state until some is needed.
    if (withinUpdate || hasState()) {
      store.getUnionListState(STATE).update(List.of(new int[] {withinUpdate ? 1 : 0, expected}));
    }
  }

  private boolean hasState() {
    return store.getRegisteredStateNames().contains(STATE.getName());
  }
}
