package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.KeyBatch;
import dev.thaw.internal.data.encoding.KeyFilter;
import dev.thaw.internal.data.encoding.KeyMap;
import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * The highest sequence number at which each key is deleted, for each scope that deletes can have.
 */
final class DeleteSequences {
  private static final long NOT_DELETED = -1;

  private final Map<Integer, KeyMap> byScope = new HashMap<>();
  private final KeyFilter known;
  private long retainedBytes;
  private long nextGrowth;
  private long size;

  DeleteSequences(long expectedKeys, long memoryBytes) {
    known = new KeyFilter(expectedKeys, memoryBytes / 16);
    retainedBytes = known.retainedBytes();
  }

  /** The sieve that keys must pass to be added, or {@link #possiblyKnown} will hide them. */
  JoinPass.Sieve noting(JoinPass.Sieve wanted) {
    return (keys, rows) -> {
      int[] picked = wanted.pick(keys, rows);
      known.add(keys, picked);
      return picked;
    };
  }

  /** The sieve for keys that are to be looked up. */
  JoinPass.Sieve possiblyKnown() {
    return known::candidates;
  }

  /** Counts the growth that one more batch may bring, so that the budget stops it beforehand. */
  long neededBytes() {
    return retainedBytes + nextGrowth;
  }

  long size() {
    return size;
  }

  /** Makes keys known, as not deleted so far. */
  void add(int scope, KeyBatch keys) {
    addDeleted(scope, keys, NOT_DELETED);
  }

  void addDeleted(int scope, KeyBatch keys, long sequence) {
    KeyMap map = byScope.get(scope);
    if (map == null) {
      map = new KeyMap();
      byScope.put(scope, map);
    } else {
      retainedBytes -= map.retainedBytes();
      size -= map.size();
    }
    map.prefetch(keys);
    for (int i = 0; i < keys.size(); i++) {
      int entry = map.add(keys, i, sequence);
      map.setValue(entry, Math.max(map.value(entry), sequence));
    }
    retainedBytes += map.retainedBytes();
    size += map.size();
    nextGrowth = map.growthFor(keys.size());
  }

  /** Ignores the keys that are not known. */
  void markDeleted(int scope, KeyBatch keys, long sequence) {
    forEachKnown(
        scope,
        keys,
        (map, entry, position) -> map.setValue(entry, Math.max(map.value(entry), sequence)));
  }

  void spare(int scope, KeyBatch keys) {
    forEachKnown(scope, keys, (map, entry, position) -> map.setValue(entry, NOT_DELETED));
  }

  /** Adds the positions of the keys that are deleted after a sequence number. */
  void collectDeleted(int scope, KeyBatch keys, long dataSequence, RoaringBitmap positions) {
    forEachKnown(
        scope,
        keys,
        (map, entry, position) -> {
          if (map.value(entry) > dataSequence) {
            positions.add(position);
          }
        });
  }

  /**
   * Ends the adding, and says whether any key is deleted. A few get a map that fits the processor's
   * cache.
   */
  boolean seal() {
    boolean any = false;
    for (Map.Entry<Integer, KeyMap> scope : byScope.entrySet()) {
      KeyMap map = scope.getValue();
      int deleted = map.countOtherThan(NOT_DELETED);
      if (deleted < map.size() / 8) {
        scope.setValue(map.without(NOT_DELETED));
      }
      any |= deleted > 0;
    }
    return any;
  }

  private interface Match {
    void accept(KeyMap map, int entry, int position);
  }

  private void forEachKnown(int scope, KeyBatch keys, Match action) {
    KeyMap map = byScope.get(scope);
    if (map != null) {
      map.prefetch(keys);
      for (int i = 0; i < keys.size(); i++) {
        int entry = map.find(keys, i);
        if (entry >= 0) {
          action.accept(map, entry, keys.position(i));
        }
      }
    }
  }
}
