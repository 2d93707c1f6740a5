package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.KeyBatch;
import dev.thaw.internal.data.encoding.KeyMap;
import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** The highest sequence number at which each key is deleted, per scope (partition or global). */
final class DeleteSequences {
  static final long NOT_DELETED = -1;

  private final Map<Integer, KeyMap> byScope = new HashMap<>();
  private long retainedBytes;
  private long nextGrowth;
  private long size;

  /** Includes the growth that one more batch may cause, so that the budget is never exceeded. */
  long neededBytes() {
    return retainedBytes + nextGrowth;
  }

  long size() {
    return size;
  }

  int scopes() {
    return byScope.size();
  }

  /** Adds keys with the sequence number of their delete, or with {@link #NOT_DELETED}. */
  void add(int scope, KeyBatch keys, long sequence) {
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

  /** Ignores keys that have not been added. */
  void markDeleted(int scope, KeyBatch keys, long sequence) {
    forEachKnown(
        scope,
        keys,
        (map, entry, position) -> map.setValue(entry, Math.max(map.value(entry), sequence)));
  }

  void markReplaced(int scope, KeyBatch keys) {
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
   * Ends the build phase, and returns whether any key is deleted. If few are, they are moved to a
   * smaller map that fits the CPU cache.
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
