package dev.thaw.internal.operation.lookup;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.index.IndexShape;
import dev.thaw.internal.read.index.KeyIndex;
import dev.thaw.internal.read.index.KeyRounding;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The index of one subtask's share of the keys. It widens to all keys when another subtask's key
 * arrives, because Flink does not say whether it has really shuffled the probes.
 */
final class SubtaskIndex implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SubtaskIndex.class);

  /**
   * After this many of its own keys in a row, it indexes only its share again. The others may just
   * have been in flight during a rescale from an unaligned checkpoint.
   */
  static final int OWN_KEYS_TO_NARROW = 1_000_000;

  private final TableHandle table;
  private final TableLookup.Plan plan;
  private final Workspace workspace;
  private final int[] slices;
  private final @Nullable IntSupplier sliceOfKey;
  private @Nullable KeyIndex index;
  private int ownKeysUntilNarrow;

  /** {@code sliceOfKey} is null if the subtask holds all keys. */
  SubtaskIndex(
      TableHandle table,
      TableLookup.Plan plan,
      Workspace workspace,
      @Nullable IntSupplier sliceOfKey,
      int subtask,
      int subtasks) {
    this.table = table;
    this.plan = plan;
    this.workspace = workspace;
    this.sliceOfKey = sliceOfKey;
    this.slices =
        IntStream.range(0, KeyHash.SLICES)
            .filter(slice -> KeyHash.shardOf(slice, subtasks) == subtask)
            .toArray();
  }

  /** Prepares for the current key. Returns false if {@link #moveTo} must be called first. */
  boolean admitKey() {
    if (sliceOfKey != null) {
      int slice = sliceOfKey.getAsInt();
      if (slices.length == 0 || slice < slices[0] || slice > slices[slices.length - 1]) {
        if (!isWidened()) {
          LOG.info(
              "Table {}: the probes of a lookup join are not shuffled by key, so this subtask"
                  + " indexes all keys. Flink shuffles only input without updates.",
              table.name());
          close();
        }
        ownKeysUntilNarrow = OWN_KEYS_TO_NARROW;
      } else if (isWidened() && --ownKeysUntilNarrow == 0) {
        close();
      }
    }
    return index != null;
  }

  private boolean isWidened() {
    return ownKeysUntilNarrow > 0;
  }

  int heldSlices() {
    return sliceOfKey == null || isWidened() ? KeyHash.SLICES : slices.length;
  }

  /** Returns false if the index was at that snapshot already. */
  boolean moveTo(HeadPoller.Head head) {
    if (index == null) {
      index = new KeyIndex(table, shapeIn(head.metadata().layout()), workspace);
      index.expectManyLookups();
    }
    return index.moveTo(head.metadata(), head.scanned());
  }

  private IndexShape shapeIn(Layout layout) {
    IndexShape shape =
        IndexShape.of(plan.stored(), plan.keyIds(), layout)
            .where(plan.query().condition(), layout)
            .rounded(new KeyRounding(plan.rounding()));
    return heldSlices() == KeyHash.SLICES
        ? shape
        : shape.within(plan.shareIds(), slices[0], slices[slices.length - 1], layout);
  }

  KeyIndex get() {
    return requireNonNull(index);
  }

  @Override
  public void close() {
    try (KeyIndex open = index) {
      index = null;
    }
  }
}
