package dev.thaw.internal.operation.refs;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.data.encoding.KeyMap;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.read.diff.RowText;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.schema.Schema;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose rows differ between two snapshots. If they do not fit in memory, they are compared
 * one key-hash slice at a time.
 */
final class ChangedKeys {
  private final Schema schema;
  private final Query everything;
  private final KeyCodec codec;
  private final @Nullable StoredSnapshot from;
  private final StoredSnapshot to;
  private final long memoryBytes;
  private @Nullable KeyMap all;
  private int slices = 1;

  ChangedKeys(Schema schema, @Nullable StoredSnapshot from, StoredSnapshot to, long memoryBytes) {
    this.schema = schema;
    this.everything = new Query(schema.struct(), Condition.always(), schema.keyIds(), true);
    this.codec = new KeyCodec(schema.struct(), schema.keyIds());
    this.from = from;
    this.to = to;
    this.memoryBytes = memoryBytes;
  }

  /**
   * Describes one of the keys that differs between two other snapshots as well; null if none does.
   */
  @Nullable String firstAlsoChanged(
      Differ differ, @Nullable StoredSnapshot otherFrom, @Nullable StoredSnapshot otherTo) {
    return firstAmong(differ, part -> differ.diff(otherFrom, otherTo, everything, part));
  }

  /**
   * Describes one of the keys that some other changes have too; null if they have none.
   *
   * @param others opens those changes, with at least all that lie in a partition
   */
  @Nullable String firstAmong(
      Differ differ, Function<ReaderPartition, Cursor<ChangeBatch>> others) {
    int slice = 0;
    while (slice < slices) {
      ReaderPartition part = new ReaderPartition.ByHash(slice, slices, schema.keyIds());
      KeyMap keys = all == null ? load(differ, part) : all;
      if (keys == null) {
        slices *= 2;
        slice *= 2;
        continue;
      }
      all = slices == 1 ? keys : null;
      String found = keys.size() == 0 ? null : find(keys, others.apply(part));
      if (found != null) {
        return found;
      }
      slice++;
    }
    return null;
  }

  /** Null if the slice is too large, and can be split. */
  private @Nullable KeyMap load(Differ differ, ReaderPartition part) {
    KeyMap keys = new KeyMap();
    ByteBuilder key = new ByteBuilder();
    try (Cursor<ChangeBatch> changes = differ.diff(from, to, everything, part)) {
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        KeyCodec.Encoder encoder = codec.over(batch.rows());
        for (int row = 0; row < batch.size(); row++) {
          keys.add(encoder.keyOf(row, key), 0);
        }
        if (keys.retainedBytes() > memoryBytes && slices < KeyHash.SLICES) {
          return null;
        }
      }
    }
    return keys;
  }

  private @Nullable String find(KeyMap keys, Cursor<ChangeBatch> others) {
    ByteBuilder key = new ByteBuilder();
    try (others) {
      for (ChangeBatch batch = others.next(); batch != null; batch = others.next()) {
        KeyCodec.Encoder encoder = codec.over(batch.rows());
        for (int row = 0; row < batch.size(); row++) {
          if (keys.find(encoder.keyOf(row, key)) >= 0) {
            return RowText.of(schema, schema.struct(), batch.rows(), row);
          }
        }
      }
    }
    return null;
  }
}
