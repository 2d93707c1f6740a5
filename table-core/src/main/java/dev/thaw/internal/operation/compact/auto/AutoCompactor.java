package dev.thaw.internal.operation.compact.auto;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.ConversionCommit;
import dev.thaw.internal.operation.compact.ConversionPlan;
import dev.thaw.internal.operation.compact.ConversionTask;
import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.operation.compact.LocalTaskRunner;
import dev.thaw.internal.operation.compact.RewriteCommit;
import dev.thaw.internal.operation.compact.RewritePlan;
import dev.thaw.internal.operation.compact.RewriteTask;
import dev.thaw.internal.operation.compact.RewrittenFiles;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compacts one subtask's share of the table that its sink writes to. It has no state that must
 * survive a restart. Not thread-safe.
 */
public final class AutoCompactor {
  /** A shorter job with few commits only takes its turn to {@link CatchUp}. */
  private static final long FIRST_ROUND_MILLIS = 60_000;

  private static final int MAX_MERGES_PER_ROUND = 4;
  // Each task reads the equality deletes, so the small groups of all partitions share one.
  private static final int GROUPS_PER_TASK = 4096;

  /** The manifest entries of a table with up to this many files are kept from round to round. */
  private static final int MAX_HELD_FILES = 20_000;

  private enum Merged {
    NOTHING,
    ALL_THAT_WAS_DUE,
    A_PART
  }

  private enum Round {
    REGULAR,
    /** See {@link CatchUp}. */
    CATCH_UP,
    /** It catches up too. The input has ended, so nothing waits for more files. */
    LAST
  }

  private final TableHandle table;
  private final SinkJob job;
  private final int subtask;
  private final int parallelism;
  private final Workspace workspace;
  private final Consumer<CompactionResult> committed;
  private long lastRoundSequence;
  private long nextRoundMillis;
  private @Nullable BranchFiles lastHead;
  private boolean hasCaughtUp;
  private boolean hasFinishedRound;
  private boolean failedLastTime;

  /** {@code committed} is called after each commit. */
  public AutoCompactor(
      TableHandle table,
      SinkJob job,
      int subtask,
      int parallelism,
      Workspace workspace,
      Consumer<CompactionResult> committed) {
    this.table = table;
    this.job = job;
    this.subtask = subtask;
    this.parallelism = parallelism;
    this.workspace = workspace;
    this.committed = committed;
    this.lastRoundSequence = job.startSequence();
    this.nextRoundMillis = table.nowMillis() + FIRST_ROUND_MILLIS;
  }

  /**
   * Runs a round if enough commits or time have passed since the last one, and returns whether it
   * did.
   */
  public boolean poll() {
    TableMetadata metadata = table.refresh();
    table.checkSameTable(job.tableUuid(), metadata);
    Settings settings = table.explained(() -> Settings.of(metadata.properties()));
    SubtaskScope scope = SubtaskScope.of(subtask, parallelism, settings.maxWorkers());
    if (!settings.enabled() || scope.isIdle() || metadata.history().head(job.branch()) == null) {
      return false;
    }
    boolean catchesUp = !hasCaughtUp && !hasFinishedRound && isTurnToCatchUp(metadata, settings);
    if (catchesUp) {
      // It comes first, since the job may be cancelled before a full round would end.
      hasCaughtUp = true;
      table.explain(() -> round(settings, scope, Round.CATCH_UP));
    }
    // With many workers, more rounds would make more snapshots than the writer does.
    if (writesSinceLastRound(metadata) < Math.max(settings.filesPerTier(), 2 * scope.workers())
        && table.nowMillis() < nextRoundMillis) {
      return catchesUp;
    }
    boolean finished = table.explained(() -> round(settings, scope, Round.REGULAR));
    hasFinishedRound |= finished;
    lastRoundSequence = metadata.lastSequenceNumber();
    nextRoundMillis = table.nowMillis() + (finished ? settings.settleMillis() / 4 : 0);
    return true;
  }

  /**
   * For the subtask that has made the job's commits, once the others have stopped. If it is the
   * job's turn, it catches up for all subtasks. A job that is only stopped and has had a full round
   * leaves that to its next run.
   */
  public void finish(boolean inputEnded) {
    TableMetadata metadata = table.refresh();
    table.checkSameTable(job.tableUuid(), metadata);
    Settings settings = table.explained(() -> Settings.of(metadata.properties()));
    if (settings.enabled()
        && (inputEnded || !hasFinishedRound)
        && isTurnToCatchUp(metadata, settings)) {
      SubtaskScope all = SubtaskScope.of(0, parallelism, 1);
      table.explain(() -> round(settings, all, inputEnded ? Round.LAST : Round.CATCH_UP));
    }
  }

  private boolean isTurnToCatchUp(TableMetadata metadata, Settings settings) {
    return CatchUp.isDue(
        metadata.history(), job.branch(), job.startSequence(), settings.filesPerTier());
  }

  private long writesSinceLastRound(TableMetadata metadata) {
    return metadata.lastSequenceNumber()
        - lastRoundSequence
        - metadata.history().snapshots().values().stream()
            .filter(
                snapshot ->
                    snapshot.sequenceNumber() > lastRoundSequence && Differ.keepsRows(snapshot))
            .count();
  }

  /**
   * Merges first, which leaves fewer files to apply the deletes to. Returns false if work remains.
   */
  private boolean round(Settings settings, SubtaskScope scope, Round round) {
    boolean catchesUp = round != Round.REGULAR;
    List<RuntimeException> failures = new ArrayList<>();
    BranchFiles head = head();
    CatchUp limit =
        catchesUp
            ? new CatchUp(head, job.startSequence(), settings.filesPerTier(), scope.workers())
            : null;
    Merged merged;
    int merges = 0;
    // A tier that a merge has filled waits for the next round, which saves a commit. A job that
    // catches up has no next round, so it goes on until nothing is left or its budget is spent.
    do {
      merged = merge(head, settings, scope, round, limit, failures);
      head = merged == Merged.NOTHING ? head : head();
    } while (failures.isEmpty()
        && (catchesUp
            ? merged != Merged.NOTHING
            : merged == Merged.A_PART && ++merges < MAX_MERGES_PER_ROUND));
    DeleteBacklog deletes = new DeleteBacklog(head, scope, settings.filesPerTier());
    ConversionPlan plan =
        switch (round) {
          case REGULAR -> deletes.ifDue(settledSequence(head, settings));
          case CATCH_UP -> deletes.ifCheap(settings.filesPerTier());
          case LAST -> deletes.ifCheap(1);
        };
    if (plan != null) {
      List<ConversionTask.Matches> matches =
          new LocalTaskRunner(table, workspace, head).runAll(plan.tasks());
      committed.accept(ConversionCommit.commit(table, plan, matches, outputOf(head)));
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return merged != Merged.A_PART;
  }

  private BranchFiles head() {
    TableMetadata metadata = table.refresh();
    StoredSnapshot snapshot = metadata.history().head(job.branch());
    if (snapshot == null) {
      throw new CommitConflictException("The branch was emptied while it was being compacted.");
    }
    BranchFiles head =
        lastHead != null
            ? lastHead.later(table, metadata)
            : new BranchFiles(table, metadata, job.branch(), snapshot, workspace);
    int files = head.files().data().size() + head.files().deletes().size();
    lastHead = files <= MAX_HELD_FILES ? head : null;
    return head;
  }

  /** One damaged file fails its own task, and not the others. */
  private Merged merge(
      BranchFiles head,
      Settings settings,
      SubtaskScope scope,
      Round round,
      @Nullable CatchUp limit,
      List<RuntimeException> failures) {
    WritePlan output = outputOf(head);
    FileSizes sizes = FileSizes.around(output.properties().get(TableProperty.TARGET_FILE_SIZE));
    List<List<ManifestEntry>> groups =
        new SizeTiers(
                head,
                settings.filesPerTier(),
                sizes,
                settledSequence(head, settings),
                round == Round.LAST)
            .due(scope);
    RewritePlan plan =
        RewritePlan.of(
            head,
            output,
            null,
            scope.shards(),
            sizes,
            limit == null ? groups : limit.affordable(groups),
            failedLastTime ? 1 : GROUPS_PER_TASK);
    LocalTaskRunner worker = new LocalTaskRunner(table, workspace, head);
    List<RewrittenFiles> results = new ArrayList<>();
    long bytes = 0;
    Iterator<RewriteTask> tasks = plan.tasks().iterator();
    while (tasks.hasNext() && bytes < sizes.target()) {
      try {
        RewrittenFiles result = worker.run(tasks.next());
        results.add(result);
        for (String location : result.inputs()) {
          ManifestEntry input = requireNonNull(head.files().find(location));
          bytes += input.file().sizeInBytes();
          if (limit != null) {
            limit.spend(input);
          }
        }
      } catch (RuntimeException e) {
        if (Thread.currentThread().isInterrupted()) {
          results.forEach(result -> result.discard(table.storage()));
          throw e;
        }
        failures.add(e);
      }
    }
    failedLastTime = !failures.isEmpty();
    if (results.isEmpty()) {
      return Merged.NOTHING;
    }
    committed.accept(RewriteCommit.commit(table, plan, results, false, workspace));
    return tasks.hasNext() ? Merged.A_PART : Merged.ALL_THAT_WAS_DUE;
  }

  private WritePlan outputOf(BranchFiles head) {
    TableMetadata metadata = head.metadata();
    return WritePlan.of(table, metadata, SinkTag.forCompaction(job.overrides(), metadata));
  }

  /**
   * The highest sequence number that is known to be older than {@code compaction.auto.settle-ms}.
   */
  private long settledSequence(BranchFiles head, Settings settings) {
    long cutoff = table.nowMillis() - settings.settleMillis();
    return head.metadata().history().snapshots().values().stream()
        .filter(snapshot -> snapshot.timestampMillis() <= cutoff)
        .mapToLong(StoredSnapshot::sequenceNumber)
        .max()
        .orElse(-1);
  }

  /**
   * The table properties that say how a sink compacts.
   *
   * @param filesPerTier how many files of about one size are merged into one of the next
   * @param settleMillis after this long, equality deletes are converted and a partition without new
   *     files is merged
   * @param maxWorkers how many of the sink's subtasks take part. Each makes commits of its own.
   */
  record Settings(boolean enabled, int filesPerTier, long settleMillis, int maxWorkers) {

    private static final int MOST = 1 << 20;

    static Settings of(TableProperties properties) {
      return new Settings(
          properties.get(TableProperty.AUTO_COMPACTION),
          (int) Math.min(MOST, properties.get(TableProperty.FILES_PER_TIER)),
          properties.get(TableProperty.SETTLE_TIME),
          (int) Math.min(MOST, properties.get(TableProperty.COMPACTION_WORKERS)));
    }
  }
}
