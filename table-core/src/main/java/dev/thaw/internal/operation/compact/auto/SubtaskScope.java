package dev.thaw.internal.operation.compact.auto;

import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;

/**
 * The files that one subtask compacts. Each subtask derives this from the files alone, so none
 * waits for another. If two still take the same file, the later commit leaves it out.
 *
 * @param shards the sink's parallelism: each writer's files cover one shard of the key hash
 */
record SubtaskScope(int worker, int workers, int shards) {
  static SubtaskScope of(int subtask, int parallelism, int maxWorkers) {
    int shards = Math.min(parallelism, KeyHash.SLICES);
    return new SubtaskScope(subtask, Math.min(shards, maxWorkers), shards);
  }

  boolean isIdle() {
    return worker >= workers;
  }

  int shardOf(BranchFiles head, ManifestEntry file) {
    return KeyHash.shardOf(head.slicesOf(file).middle(), shards);
  }

  boolean ownsShard(int shard) {
    return shard * workers / shards == worker;
  }

  /** A table without a key has no shards, so a bin's oldest file decides who merges it. */
  boolean ownsBin(List<ManifestEntry> oldestFirst) {
    return Math.floorMod(
            HashCommon.murmurHash3(oldestFirst.get(0).file().location().hashCode()), workers)
        == worker;
  }
}
