package dev.thaw.internal.operation.compact.auto;

import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses the data files that a sink merges. Files are sorted into tiers by their live rows, each
 * tier a fixed factor larger than the last. A file is merged when its tier is full, or with smaller
 * files that add up to about its size. So each row is rewritten a logarithmic number of times.
 */
final class SizeTiers {
  /** Writing a file costs about as much as this many rows, so all smaller files share a tier. */
  private static final long ROWS_OF_LOWEST_TIER = 512;

  /** This many rows are cheap enough to rewrite whenever a partition has become idle. */
  private static final long ROWS_ALWAYS_MERGED = 100_000;

  /** A reader pays more for opening a file with fewer rows than for its rows. */
  private static final long ROWS_OF_TINY_FILE = 4096;

  private record ShardPartition(int shard, Partition partition) {}

  private final BranchFiles head;
  private final int filesPerTier;
  private final FileSizes sizes;
  private final long settledSequence;
  private final boolean isLastRound;
  private final boolean keyed;
  private final Map<String, Long> liveRows = new HashMap<>();

  /** After the last round no tier will fill, so that round merges all tiny files. */
  SizeTiers(
      BranchFiles head,
      int filesPerTier,
      FileSizes sizes,
      long settledSequence,
      boolean isLastRound) {
    this.isLastRound = isLastRound;
    this.head = head;
    this.filesPerTier = filesPerTier;
    this.sizes = sizes;
    this.settledSequence = settledSequence;
    this.keyed = head.metadata().schema().hasKey();
  }

  /** Returns the groups of files to merge now. */
  List<List<ManifestEntry>> due(SubtaskScope scope) {
    Map<ShardPartition, List<ManifestEntry>> groups = new LinkedHashMap<>();
    for (ManifestEntry data : head.files().data()) {
      int shard = keyed ? scope.shardOf(head, data) : 0;
      if (!keyed || scope.ownsShard(shard)) {
        groups
            .computeIfAbsent(
                new ShardPartition(shard, data.file().partition()), key -> new ArrayList<>())
            .add(data);
      }
    }
    return groups.values().stream()
        .flatMap(group -> dueIn(group).stream())
        .flatMap(files -> sizes.bins(oldestFirst(files)).stream())
        .filter(
            bin -> (bin.size() > 1 || isHalfDeleted(bin.get(0))) && (keyed || scope.ownsBin(bin)))
        .toList();
  }

  private List<List<ManifestEntry>> dueIn(List<ManifestEntry> group) {
    List<ManifestEntry> ascending =
        group.stream()
            .filter(data -> data.file().sizeInBytes() < sizes.min() || isHalfDeleted(data))
            .sorted(
                Comparator.comparingLong(this::rowsOf)
                    .thenComparing(data -> data.file().location()))
            .toList();
    boolean settled = group.stream().allMatch(data -> data.dataSequence() <= settledSequence);
    List<List<ManifestEntry>> tiers =
        List.copyOf(
            ascending.stream()
                .collect(Collectors.groupingBy(this::tierOf, TreeMap::new, Collectors.toList()))
                .values());
    if (!keyed && !settled && !isLastRound) {
      // Different subtasks may be working on different tiers.
      return tiers.stream()
          .map(tier -> isFull(tier) ? tier : tier.stream().filter(this::isHalfDeleted).toList())
          .toList();
    }
    int tiny = (int) ascending.stream().filter(data -> rowsOf(data) < ROWS_OF_TINY_FILE).count();
    int merged = isLastRound && tiny > 1 ? tiny : 0;
    int seen = 0;
    for (List<ManifestEntry> tier : tiers) {
      seen += tier.size();
      merged = isFull(tier) ? Math.max(merged, seen) : merged;
    }
    long rows = 0;
    for (int i = 0; i < ascending.size(); i++) {
      long next = rowsOf(ascending.get(i));
      if (settled
          ? i > 0 && next <= 2 * rows + ROWS_ALWAYS_MERGED
          : merged > 0 && i == merged && next <= rows) {
        merged = Math.max(merged, i + 1);
      }
      rows += next;
    }
    return List.of(
        Stream.concat(
                ascending.stream().limit(merged),
                ascending.stream().skip(merged).filter(this::isHalfDeleted))
            .toList());
  }

  private boolean isFull(List<ManifestEntry> tier) {
    return tier.size() >= filesPerTier || (tier.size() > 1 && FileSizes.of(tier) >= sizes.target());
  }

  /** Rewriting such a file costs no more rows than were deleted from it. */
  private boolean isHalfDeleted(ManifestEntry data) {
    return 2 * rowsOf(data) <= data.file().recordCount();
  }

  private int tierOf(ManifestEntry data) {
    int tier = 0;
    for (long limit = ROWS_OF_LOWEST_TIER; rowsOf(data) >= limit; limit *= filesPerTier) {
      tier++;
    }
    return tier;
  }

  private long rowsOf(ManifestEntry data) {
    return liveRows.computeIfAbsent(
        data.file().location(), key -> data.file().recordCount() - head.deletedRows(data));
  }

  private static List<ManifestEntry> oldestFirst(List<ManifestEntry> files) {
    return files.stream()
        .sorted(
            Comparator.<ManifestEntry>comparingLong(
                    data -> Objects.requireNonNullElse(data.fileSequence(), 0L))
                .thenComparing(data -> data.file().location()))
        .toList();
  }
}
