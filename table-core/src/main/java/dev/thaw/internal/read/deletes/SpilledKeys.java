package dev.thaw.internal.read.deletes;

import dev.thaw.error.StorageException;
import dev.thaw.internal.data.spill.KeyBuckets;
import dev.thaw.internal.data.spill.Workspace;
import java.util.EnumMap;
import java.util.Map;

/** Divides a source into buckets. It reads each side once, when a bucket first needs it. */
final class SpilledKeys implements AutoCloseable {
  /**
   * Local disk is full or missing. Unlike a failure to read the table, a join can do without it.
   */
  static final class NoRoom extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NoRoom(StorageException cause) {
      super(cause.getMessage(), cause);
    }
  }

  private final KeySource whole;
  private final Workspace workspace;
  private final int level;
  private final Map<KeySource.Side, KeyBuckets> spilled = new EnumMap<>(KeySource.Side.class);

  SpilledKeys(KeySource whole, Workspace workspace, int level) {
    this.whole = whole;
    this.workspace = workspace;
    this.level = level;
  }

  KeySource bucket(int number) {
    return (side, visitor) -> bucketsOf(side).visit(number, visitor);
  }

  private KeyBuckets bucketsOf(KeySource.Side side) {
    KeyBuckets known = spilled.get(side);
    if (known != null) {
      return known;
    }
    KeyBuckets buckets = new KeyBuckets(workspace, level);
    spilled.put(side, buckets);
    whole.visit(
        side,
        (input, keys) -> {
          try {
            buckets.add(input, keys);
          } catch (StorageException e) {
            throw new NoRoom(e);
          }
          return true;
        });
    return buckets;
  }

  @Override
  public void close() {
    spilled.values().forEach(KeyBuckets::close);
  }
}
