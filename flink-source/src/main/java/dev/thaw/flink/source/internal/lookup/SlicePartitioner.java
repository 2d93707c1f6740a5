package dev.thaw.flink.source.internal.lookup;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.operation.lookup.TableLookup;
import java.util.function.IntUnaryOperator;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.data.RowData;

/** Sends each probe to the subtask that holds its key's slice. */
final class SlicePartitioner implements InputDataPartitioner {
  private static final long serialVersionUID = 1L;

  private final TableLookup.Plan plan;
  private final ProbeKeys keys;
  private final transient Batch probe;
  private final transient IntUnaryOperator subtaskOfProbe;
  private int lastSpread;

  SlicePartitioner(TableLookup.Plan plan, ProbeKeys keys) {
    this.plan = plan;
    this.keys = keys;
    this.probe = Batch.empty(plan.key());
    this.subtaskOfProbe = plan.subtaskOf(probe);
  }

  @Override
  public int partition(RowData key, int subtasks) {
    if (keys.trySet(probe, key)) {
      return subtaskOfProbe.applyAsInt(subtasks);
    }
    // Any subtask can tell that such a key has no row, and nulls are often frequent.
    lastSpread = (lastSpread + 1) % subtasks;
    return lastSpread;
  }

  /**
   * False keeps Flink from shuffling input with updates. Two changes of one row may have different
   * lookup keys, and would overtake each other without the planner knowing.
   */
  @Override
  public boolean isDeterministic() {
    return false;
  }

  private Object readResolve() {
    return new SlicePartitioner(plan, keys);
  }
}
