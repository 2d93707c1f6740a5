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
 * Chooses the data files that a sink merges. Files fall into tiers by their live rows, each tier's
 * a fixed factor above the last. A row is rewritten when its file has enough peers, or joins files
 * that together are about as large, so it is rewritten a logarithmic number of times.
 */
final class SizeTiers {
  /** Writing a file costs about as much as this many rows, so all smaller files share a tier. */
  private static final long ROWS_OF_LOWEST_TIER = 512;

  /** So many rows are cheap enough to rewrite once in a settling time. */
  private static final long ROWS_ALWAYS_TIDIED = 100_000;

  private record Pile(int shard, Partition partition) {}

  private final BranchFiles head;
  private final int filesPerTier;
  private final FileSizes sizes;
  private final long settledSequence;
  private final boolean keyed;
  private final Map<String, Long> liveRows = new HashMap<>();

  SizeTiers(BranchFiles head, int filesPerTier, FileSizes sizes, long settledSequence) {
    this.head = head;
    this.filesPerTier = filesPerTier;
    this.sizes = sizes;
    this.settledSequence = settledSequence;
    this.keyed = head.metadata().schema().hasKey();
  }

  /** The groups of files whose rows go together. */
  List<List<ManifestEntry>> due(SubtaskScope assignment) {
    Map<Pile, List<ManifestEntry>> piles = new LinkedHashMap<>();
    for (ManifestEntry data : head.files().data()) {
      int shard = keyed ? assignment.shardOf(head, data) : 0;
      if (!keyed || assignment.ownsShard(shard)) {
        piles
            .computeIfAbsent(new Pile(shard, data.file().partition()), key -> new ArrayList<>())
            .add(data);
      }
    }
    return piles.values().stream()
        .flatMap(pile -> dueIn(pile).stream())
        .flatMap(files -> sizes.bins(oldestFirst(files)).stream())
        .filter(
            bin -> (bin.size() > 1 || isHalfDead(bin.get(0))) && (keyed || assignment.ownsBin(bin)))
        .toList();
  }

  private List<List<ManifestEntry>> dueIn(List<ManifestEntry> pile) {
    List<ManifestEntry> ascending =
        pile.stream()
            .filter(data -> data.file().sizeInBytes() < sizes.min() || isHalfDead(data))
            .sorted(
                Comparator.comparingLong(this::rowsOf)
                    .thenComparing(data -> data.file().location()))
            .toList();
    boolean settled = pile.stream().allMatch(data -> data.dataSequence() <= settledSequence);
    List<List<ManifestEntry>> tiers =
        List.copyOf(
            ascending.stream()
                .collect(Collectors.groupingBy(this::tierOf, TreeMap::new, Collectors.toList()))
                .values());
    if (!keyed && !settled) {
      // Different subtasks may be at work on different tiers.
      return tiers.stream()
          .map(tier -> isFull(tier) ? tier : tier.stream().filter(this::isHalfDead).toList())
          .toList();
    }
    int merged = 0;
    int seen = 0;
    for (List<ManifestEntry> tier : tiers) {
      seen += tier.size();
      merged = isFull(tier) ? seen : merged;
    }
    long rows = 0;
    for (int i = 0; i < ascending.size(); i++) {
      long next = rowsOf(ascending.get(i));
      if (settled
          ? i > 0 && next <= 2 * rows + ROWS_ALWAYS_TIDIED
          : merged > 0 && i == merged && next <= rows) {
        merged = Math.max(merged, i + 1);
      }
      rows += next;
    }
    return List.of(
        Stream.concat(
                ascending.stream().limit(merged),
                ascending.stream().skip(merged).filter(this::isHalfDead))
            .toList());
  }

  private boolean isFull(List<ManifestEntry> tier) {
    return tier.size() >= filesPerTier || (tier.size() > 1 && FileSizes.of(tier) >= sizes.target());
  }

  /** Rewriting such a file costs no more rows than were deleted from it. */
  private boolean isHalfDead(ManifestEntry data) {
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
