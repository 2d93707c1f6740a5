package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies the equality deletes of one scope (a partition, or the whole table) whose keys are
 * integers that lie close together, as generated ids do. It goes from the newest file to the
 * oldest, so the deletes read so far are those that reach the next data file. One bit then says
 * whether a key is deleted, and each file is read once.
 */
record DenseJoin(TableFiles files, EqualityGroup group, List<ManifestEntry> deletes, KeySpan span) {
  // Beyond this, clearing the bitmaps costs more than filling a map.
  private static final int MAX_SLOTS_PER_DELETE = 256;
  // One of the deleted keys, and one of the spared keys.
  private static final int BITMAPS = 2;
  private static final Comparator<ManifestEntry> NEWEST_FIRST =
      Comparator.comparingLong(ManifestEntry::dataSequence).reversed();

  /** Null if the deletes' bounds do not show such keys, or the bitmaps would not fit. */
  static @Nullable DenseJoin of(
      TableFiles files, EqualityGroup group, List<ManifestEntry> deletes, long memoryBytes) {
    long count = deletes.stream().mapToLong(entry -> entry.file().recordCount()).sum();
    long affordable = Math.min(memoryBytes, Integer.MAX_VALUE) * Byte.SIZE / BITMAPS;
    KeySpan span =
        KeySpan.of(group.fields(), deletes, Math.min(count * MAX_SLOTS_PER_DELETE, affordable));
    return span == null ? null : new DenseJoin(files, group, deletes, span);
  }

  /**
   * Removes the deleted positions, except for the keys of the {@code spared} files. It gives up and
   * returns false at a delete outside the span, which wrong bounds allow, having removed only
   * deleted positions.
   */
  boolean tryApply(List<Probe> probes, List<ManifestEntry> spared) {
    BitSet sparedKeys = keysOf(spared);
    BitSet deletedKeys = new BitSet(span.slotCount());
    Queue<ManifestEntry> unread = new ArrayDeque<>(deletes.stream().sorted(NEWEST_FIRST).toList());
    for (Probe probe :
        probes.stream().sorted(Comparator.comparing(Probe::entry, NEWEST_FIRST)).toList()) {
      while (!unread.isEmpty() && unread.element().dataSequence() > probe.entry().dataSequence()) {
        if (!tryAddDeletes(unread.remove(), sparedKeys, deletedKeys)) {
          return false;
        }
      }
      if (!deletedKeys.isEmpty()) {
        removeRows(probe, deletedKeys);
      }
    }
    return true;
  }

  private BitSet keysOf(List<ManifestEntry> dataFiles) {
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

  private boolean tryAddDeletes(ManifestEntry deleteFile, BitSet sparedKeys, BitSet deletedKeys) {
    return Probe.whole(deleteFile)
        .readKeys(
            files,
            group,
            (batch, positions) -> {
              for (int slot : slotsOf(batch)) {
                if (slot == KeySpan.OUTSIDE) {
                  return false;
                } else if (!sparedKeys.get(slot)) {
                  deletedKeys.set(slot);
                }
              }
              return true;
            });
  }

  private void removeRows(Probe probe, BitSet deletedKeys) {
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
}
