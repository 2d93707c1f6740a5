package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies the equality deletes of one scope (a partition, or the whole table) whose keys are
 * integers in a narrow range, such as generated ids. It visits files from newest to oldest, so the
 * deletes read so far are exactly those that apply to the next data file. One bit per key is then
 * enough, and each file is read once.
 */
record DenseJoin(EqualityGroup group, List<ManifestEntry> deletes, KeySpan span) {
  // Beyond this, clearing the bitmaps costs more than filling a map.
  private static final int MAX_SLOTS_PER_DELETE = 256;
  // One bitmap of deleted keys, and one of replaced keys.
  private static final int BITMAPS = 2;
  static final Comparator<ManifestEntry> NEWEST_FIRST =
      Comparator.comparingLong(ManifestEntry::dataSequence).reversed();

  /** Returns null if the deletes' bounds are not such a range, or the bitmaps would not fit. */
  static @Nullable DenseJoin of(
      EqualityGroup group, List<ManifestEntry> deletes, long memoryBytes) {
    long count = deletes.stream().mapToLong(entry -> entry.file().recordCount()).sum();
    long affordable = Math.min(memoryBytes, Integer.MAX_VALUE) * Byte.SIZE / BITMAPS;
    KeySpan span =
        KeySpan.of(group.fields(), deletes, Math.min(count * MAX_SLOTS_PER_DELETE, affordable));
    return span == null
        ? null
        : new DenseJoin(group, deletes.stream().sorted(NEWEST_FIRST).toList(), span);
  }

  /**
   * Removes the deleted positions, except for keys in the {@code replacements}. Returns false on
   * finding a delete outside the span, which happens if a file's bounds are wrong. The positions
   * removed until then are still correct.
   *
   * @param probes newest first
   */
  boolean tryApply(TableFiles files, List<Probe> probes, List<ManifestEntry> replacements) {
    BitSet replacedKeys = keysOf(files, replacements);
    BitSet deletedKeys = new BitSet(span.slotCount());
    Queue<ManifestEntry> unread = new ArrayDeque<>(deletes);
    for (Probe probe : probes) {
      while (!unread.isEmpty() && unread.element().dataSequence() > probe.entry().dataSequence()) {
        if (!tryAddDeletes(files, unread.remove(), replacedKeys, deletedKeys)) {
          return false;
        }
      }
      if (!deletedKeys.isEmpty()) {
        removeRows(files, probe, deletedKeys);
      }
    }
    return true;
  }

  private BitSet keysOf(TableFiles files, List<ManifestEntry> dataFiles) {
    BitSet keys = new BitSet(dataFiles.isEmpty() ? 0 : span.slotCount());
    for (ManifestEntry entry : dataFiles) {
      Probe.whole(entry)
          .readKeys(
              files,
              group,
              (batch, positions) -> {
                for (int slot : slotsOf(batch)) {
                  keys.set(slot);
                }
                return true;
              });
    }
    return keys;
  }

  private boolean tryAddDeletes(
      TableFiles files, ManifestEntry deleteFile, BitSet replacedKeys, BitSet deletedKeys) {
    return Probe.whole(deleteFile)
        .readKeys(
            files,
            group,
            (batch, positions) -> {
              for (int slot : slotsOf(batch)) {
                if (slot == KeySpan.OUTSIDE) {
                  return false;
                } else if (!replacedKeys.get(slot)) {
                  deletedKeys.set(slot);
                }
              }
              return true;
            });
  }

  private void removeRows(TableFiles files, Probe probe, BitSet deletedKeys) {
    RoaringBitmap removed = new RoaringBitmap();
    probe.readKeys(
        files,
        group,
        (batch, positions) -> {
          int[] slots = slotsOf(batch);
          int[] hits = new int[slots.length];
          int count = 0;
          for (int row = 0; row < slots.length; row++) {
            hits[count] = positions[row];
            count += deletedKeys.get(slots[row]) ? 1 : 0;
          }
          removed.addN(hits, 0, count);
          return true;
        });
    probe.data().rows().andNot(removed);
  }

  private int[] slotsOf(Batch keys) {
    return span.slotsOf(Leaf.of(group.columns(), group.fields().get(0).id()).in(keys));
  }

  /** Maps null and the integers from {@code lowest} to {@code highest} to the slots of a bitmap. */
  record KeySpan(long lowest, long highest) {
    /** The slot that all other integers share. */
    static final int OUTSIDE = 0;

    private static final int NULL = 1;
    private static final int FIRST_VALUE = 2;

    /**
     * The span of the files' bounds. Null unless the key is one integer column, some file has a key
     * other than null, and the bounds of all such files are known and less than {@code limit}
     * apart.
     */
    static @Nullable KeySpan of(List<Field> key, List<ManifestEntry> files, long limit) {
      Type.Kind kind = key.get(0).type().kind();
      if (key.size() > 1 || (kind != Type.Kind.INT && kind != Type.Kind.LONG)) {
        return null;
      }
      long lowest = Long.MAX_VALUE;
      long highest = Long.MIN_VALUE;
      for (ManifestEntry entry : files) {
        ValueRange range = entry.file().metrics().range(key.get(0));
        if (range.lower() instanceof Long lower && range.upper() instanceof Long upper) {
          lowest = Math.min(lowest, lower);
          highest = Math.max(highest, upper);
        } else if (range.mayHaveValue()) {
          return null;
        }
      }
      // Negative if it overflows.
      long distance = highest - lowest;
      boolean narrow = distance >= 0 && distance < Math.min(limit, Integer.MAX_VALUE - FIRST_VALUE);
      return lowest <= highest && narrow ? new KeySpan(lowest, highest) : null;
    }

    int slotCount() {
      return slotOf(highest) + 1;
    }

    int[] slotsOf(Vector keys) {
      int[] slots = new int[keys.size()];
      for (int row = 0; row < slots.length; row++) {
        long key = keys instanceof LongVector longs ? longs.get(row) : ((IntVector) keys).get(row);
        slots[row] = keys.isNull(row) ? NULL : slotOf(key);
      }
      return slots;
    }

    private int slotOf(long key) {
      return key < lowest || key > highest ? OUTSIDE : FIRST_VALUE + (int) (key - lowest);
    }
  }
}
