package dev.thaw.internal.operation.compact.auto;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.ConversionCommit;
import dev.thaw.internal.operation.compact.ConversionPlan;
import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.operation.compact.LocalTaskRunner;
import dev.thaw.internal.operation.compact.RewriteCommit;
import dev.thaw.internal.operation.compact.RewritePlan;
import dev.thaw.internal.operation.compact.RewrittenFiles;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compacts one subtask's share of the table that its sink writes to. It has no state that must
 * survive a restart. Not thread-safe.
 */
public final class AutoCompactor {
  /** A shorter job with few commits only takes its turn to {@link CatchUp}. */
  private static final long FIRST_ROUND_MILLIS = 60_000;

  private static final int MAX_MERGES_PER_ROUND = 4;
  private static final int GROUPS_PER_TASK = 256;

  /** Opening a file costs about as much as reading this many keys. */
  private static final long KEYS_PER_FILE = 5_000;

  /** A conversion may read this many keys for each that it converts. */
  private static final long KEYS_READ_PER_DELETE = 50;

  /** Deletes are converted at any cost once this many times files-per-tier commits have them. */
  private static final int MAX_TIERS_OF_DELETES = 16;

  private final TableHandle table;
  private final SinkJob job;
  private final int subtask;
  private final int parallelism;
  private final Workspace workspace;
  private final Consumer<CompactionResult> committed;
  private long lastRoundSequence;
  private long nextRoundMillis;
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
    boolean catchesUp = !hasCaughtUp && isTurnToCatchUp(metadata, settings);
    if (catchesUp) {
      // It comes first, since the job may be cancelled before a full round would end.
      hasCaughtUp = true;
      catchUp(settings, scope);
    }
    // With many workers, more rounds would make more snapshots than the writer does.
    if (writesSinceLastRound(metadata) < Math.max(settings.filesPerTier(), 2 * scope.workers())
        && table.nowMillis() < nextRoundMillis) {
      return catchesUp;
    }
    boolean finished = table.explained(() -> round(settings, scope, false));
    hasFinishedRound |= finished;
    lastRoundSequence = metadata.lastSequenceNumber();
    nextRoundMillis = table.nowMillis() + (finished ? settings.settleMillis() / 4 : 0);
    return true;
  }

  /**
   * For the subtask that has made the job's commits, once the others have stopped. If it is the
   * turn of a job that has had no full round, it catches up for all subtasks.
   */
  public void finish() {
    TableMetadata metadata = table.refresh();
    table.checkSameTable(job.tableUuid(), metadata);
    Settings settings = table.explained(() -> Settings.of(metadata.properties()));
    if (settings.enabled() && isTurnToCatchUp(metadata, settings)) {
      catchUp(settings, SubtaskScope.of(0, parallelism, 1));
    }
  }

  private boolean isTurnToCatchUp(TableMetadata metadata, Settings settings) {
    return !hasFinishedRound
        && CatchUp.isDue(
            metadata.history(), job.branch(), job.startSequence(), settings.filesPerTier());
  }

  private void catchUp(Settings settings, SubtaskScope scope) {
    table.explain(() -> round(settings, scope, true));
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
  private boolean round(Settings settings, SubtaskScope scope, boolean catchesUp) {
    List<RuntimeException> failures = new ArrayList<>();
    BranchFiles head = head();
    CatchUp limit =
        catchesUp
            ? new CatchUp(head, job.startSequence(), settings.filesPerTier(), scope.workers())
            : null;
    int merges = 0;
    while ((catchesUp || merges < MAX_MERGES_PER_ROUND)
        && failures.isEmpty()
        && merge(head, settings, scope, limit, failures)) {
      merges++;
      head = head();
    }
    ConversionPlan plan = conversion(head, settings, scope, !catchesUp);
    if (plan != null) {
      committed.accept(
          ConversionCommit.commit(
              table,
              plan,
              new LocalTaskRunner(table, workspace).runAll(plan.tasks()),
              outputOf(head)));
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return merges < MAX_MERGES_PER_ROUND;
  }

  private BranchFiles head() {
    BranchFiles head = BranchFiles.of(table, table.refresh(), job.branch());
    if (head == null) {
      throw new CommitConflictException("The branch was emptied while it was being compacted.");
    }
    return head;
  }

  /** One damaged file fails its own task, and not the others. */
  private boolean merge(
      BranchFiles head,
      Settings settings,
      SubtaskScope scope,
      @Nullable CatchUp limit,
      List<RuntimeException> failures) {
    WritePlan output = outputOf(head);
    FileSizes sizes = FileSizes.around(output.properties().get(TableProperty.TARGET_FILE_SIZE));
    List<List<ManifestEntry>> groups =
        new SizeTiers(head, settings.filesPerTier(), sizes, settledSequence(head, settings))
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
    LocalTaskRunner worker = new LocalTaskRunner(table, workspace);
    List<RewrittenFiles> results = new ArrayList<>();
    long bytes = 0;
    for (int i = 0; i < plan.tasks().size() && bytes < sizes.target(); i++) {
      try {
        RewrittenFiles result = worker.run(plan.tasks().get(i));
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
    if (!results.isEmpty()) {
      committed.accept(RewriteCommit.commit(table, plan, results, false, workspace));
    }
    return !results.isEmpty();
  }

  private WritePlan outputOf(BranchFiles head) {
    TableMetadata metadata = head.metadata();
    return WritePlan.of(table, metadata, SinkTag.forCompaction(job.overrides(), metadata));
  }

  /** Only with {@code atAnyCost} are deletes converted because they are old or many. */
  private @Nullable ConversionPlan conversion(
      BranchFiles head, Settings settings, SubtaskScope scope, boolean atAnyCost) {
    Predicate<ManifestEntry> own =
        entry ->
            entry.file().content() == ContentFile.Content.EQUALITY_DELETES
                && scope.ownsShard(scope.shardOf(head, entry));
    List<ManifestEntry> deletes = head.files().deletes().stream().filter(own).toList();
    long commits = deletes.stream().mapToLong(ManifestEntry::dataSequence).distinct().count();
    long settledSequence = settledSequence(head, settings);
    boolean overdue =
        atAnyCost
            && (commits >= (long) MAX_TIERS_OF_DELETES * settings.filesPerTier()
                || deletes.stream().anyMatch(entry -> entry.dataSequence() <= settledSequence));
    if (!overdue && commits < settings.filesPerTier()) {
      return null;
    }
    ConversionPlan plan = ConversionPlan.of(head, own);
    return overdue || keysOf(plan.affected()) <= KEYS_READ_PER_DELETE * keysOf(deletes)
        ? plan
        : null;
  }

  private static long keysOf(List<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> KEYS_PER_FILE + entry.file().recordCount()).sum();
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
