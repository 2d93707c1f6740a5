package dev.thaw.internal.operation.compact.auto;

import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The compaction that a job does for the short jobs before it, which each ended before a round of
 * its own was due. Every few commits one job takes its turn, and may spend a multiple of what those
 * commits wrote. So a small job never pays for a large backlog.
 */
final class CatchUp {
  /** Opening or writing a file costs about as much as this many bytes. */
  private static final long BYTES_PER_FILE = 32 << 10;

  private static final long LEAST_BUDGET = 16 << 20;

  /** More than the number of times that a row is rewritten, so that no backlog grows. */
  private static final long BUDGET_PER_BYTE = 8;

  private final int leastGroup;
  private long budget;

  /** For one of several {@code workers}, who share the budget. */
  CatchUp(BranchFiles head, long startSequence, int filesPerTier, int workers) {
    long written =
        Stream.concat(head.files().data().stream(), head.files().deletes().stream())
            .filter(
                entry ->
                    Objects.requireNonNullElse(entry.fileSequence(), 0L)
                        > startSequence - filesPerTier)
            .mapToLong(CatchUp::costOf)
            .sum();
    this.leastGroup = 2 * filesPerTier;
    this.budget = (LEAST_BUDGET + BUDGET_PER_BYTE * written) / workers;
  }

  /**
   * Whether it is the turn of a job that began after {@code startSequence}: it has taken the count
   * of writes since the last compaction to one that {@link #isTurn}. No manifest is read.
   */
  static boolean isDue(History history, String branch, long startSequence, int filesPerTier) {
    List<StoredSnapshot> sinceStart = new ArrayList<>();
    long before = 0;
    for (StoredSnapshot snapshot : history.ancestry(history.head(branch))) {
      if (snapshot.sequenceNumber() > startSequence) {
        sinceStart.add(snapshot);
      } else if (Differ.keepsRows(snapshot)) {
        break;
      } else {
        before++;
      }
      if (snapshot.parentId() != null && history.parentOf(snapshot) == null) {
        // Expiry must not keep the count from growing.
        before += Math.min(startSequence, snapshot.sequenceNumber() - 1);
      }
    }
    sinceStart.removeIf(Differ::keepsRows);
    return LongStream.rangeClosed(before + 1, before + sinceStart.size())
            .anyMatch(writes -> isTurn(writes, filesPerTier))
        && !isBesideLongJob(sinceStart, filesPerTier);
  }

  /**
   * Each multiple of {@code filesPerTier} is a turn. Those may all fall to a writer that does no
   * maintenance, such as a DELETE after each INSERT. So from the second on, each is followed by
   * another turn at a shifting distance.
   */
  private static boolean isTurn(long writes, int filesPerTier) {
    long offset = writes % filesPerTier;
    return offset == 0 || offset == (writes / filesPerTier - 1) % filesPerTier;
  }

  /** Such a job has rounds of its own, and two compactions would only conflict. */
  private static boolean isBesideLongJob(List<StoredSnapshot> writes, int filesPerTier) {
    return writes.stream().map(write -> write.summary(SinkCommit.IDENTITY)).distinct().count() > 1
        && writes.stream()
            .map(write -> write.summary(SinkCommit.FLUSH))
            .anyMatch(flush -> flush != null && Long.parseLong(flush) > filesPerTier);
  }

  /**
   * The groups that the budget allows, cheapest per file first. The last may exceed it, by a few
   * files at most, or no job could ever merge the larger tiers.
   */
  List<List<ManifestEntry>> affordable(List<List<ManifestEntry>> groups) {
    List<List<ManifestEntry>> cheapestFirst = new ArrayList<>(groups);
    cheapestFirst.sort(Comparator.comparingLong(group -> FileSizes.of(group) / group.size()));
    List<List<ManifestEntry>> taken = new ArrayList<>();
    long left = budget;
    for (int i = 0; i < cheapestFirst.size() && left > 0; i++) {
      List<ManifestEntry> group = cheapestFirst.get(i);
      int count = 0;
      while (count < group.size() && (left > 0 || count < leastGroup)) {
        left -= costOf(group.get(count++));
      }
      taken.add(group.subList(0, count));
    }
    return taken;
  }

  void spend(ManifestEntry rewritten) {
    budget -= costOf(rewritten);
  }

  private static long costOf(ManifestEntry entry) {
    return BYTES_PER_FILE + entry.file().sizeInBytes();
  }
}
