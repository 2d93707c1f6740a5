package dev.thaw.internal.data.spill;

import dev.thaw.internal.data.encoding.ByteBuilder;
import java.util.ArrayList;
import java.util.List;

/**
 * Sorts records by their key bytes, and spills sorted runs to disk when it exceeds its memory
 * budget. The result does not depend on the budget. No key may be a prefix of another.
 */
public final class ExternalSorter implements AutoCloseable {
  private static final int MAX_RUNS_MERGED = 48;

  private final Workspace workspace;
  private final boolean lastOfEachKey;
  // Each tier holds runs merged from the one before it, so later tiers hold older records.
  private final List<List<SpilledRun>> tiers = new ArrayList<>();
  private SortBuffer buffer = new SortBuffer();

  private ExternalSorter(Workspace workspace, boolean lastOfEachKey) {
    this.workspace = workspace;
    this.lastOfEachKey = lastOfEachKey;
  }

  /** A sorter that keeps records with equal keys in the order in which they were added. */
  public static ExternalSorter stable(Workspace workspace) {
    return new ExternalSorter(workspace, false);
  }

  /** A sorter that keeps only the last record of each key. */
  public static ExternalSorter keepingLast(Workspace workspace) {
    return new ExternalSorter(workspace, true);
  }

  public void add(ByteBuilder record, int keyLength) {
    buffer.add(record, keyLength);
    if (buffer.retainedBytes() > workspace.memoryBytes()) {
      SpilledRun run = new SpilledRun(buffer.sorted(lastOfEachKey), workspace.spillFolder());
      buffer = new SortBuffer();
      addRun(0, run);
    }
  }

  private void addRun(int level, SpilledRun run) {
    if (level == tiers.size()) {
      tiers.add(new ArrayList<>());
    }
    List<SpilledRun> tier = tiers.get(level);
    tier.add(run);
    if (tier.size() == MAX_RUNS_MERGED) {
      addRun(
          level + 1, new SpilledRun(new MergedRuns(tier, lastOfEachKey), workspace.spillFolder()));
      tier.forEach(SpilledRun::close);
      tier.clear();
    }
  }

  /** All records in order. No more may be added until {@link #close}. */
  public Records sorted() {
    List<Records> runs = new ArrayList<>();
    for (int level = tiers.size() - 1; level >= 0; level--) {
      runs.addAll(tiers.get(level));
    }
    runs.add(buffer.sorted(lastOfEachKey));
    return runs.size() == 1 ? runs.get(0) : new MergedRuns(runs, lastOfEachKey);
  }

  /** Drops all records. The sorter can then be used again. */
  @Override
  public void close() {
    buffer = new SortBuffer();
    tiers.forEach(tier -> tier.forEach(SpilledRun::close));
    tiers.clear();
  }
}
