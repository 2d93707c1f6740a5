package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.Leftovers;
import dev.thaw.internal.write.order.SortOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Swaps data files for their rewrites in one {@code replace} snapshot, and drops dead delete files.
 */
public final class RewriteCommit implements MetadataChange {
  private static final Logger LOG = LoggerFactory.getLogger(RewriteCommit.class);

  private record Swap(List<ManifestEntry> inputs, List<ContentFile> outputs) {}

  private final TableHandle table;
  private final RewritePlan plan;
  private final boolean allOrNothing;
  private final SnapshotProducer producer;
  private final List<Swap> swaps;
  private final List<Swap> refused = new ArrayList<>();
  private FileChanges changes = new FileChanges(List.of(), List.of(), Map.of());
  private boolean mayBeCommitted;

  private RewriteCommit(
      TableHandle table, RewritePlan plan, List<RewrittenFiles> results, boolean allOrNothing) {
    this.table = table;
    this.plan = plan;
    this.allOrNothing = allOrNothing;
    this.producer = new SnapshotProducer(table, CommitTarget.branch(plan.head().branch()));
    this.swaps =
        results.stream()
            .map(
                result ->
                    new Swap(
                        result.inputs().stream()
                            .map(location -> requireNonNull(plan.head().files().find(location)))
                            .toList(),
                        result.outputs().stream()
                            .map(file -> sorted(file, plan.shape().order()))
                            .toList()))
            .toList();
  }

  /**
   * Commits the results of some of a plan's tasks, and deletes the new files that it leaves out.
   *
   * @param allOrNothing whether one task's conflict fails the commit, or only leaves that task out
   */
  public static CompactionResult commit(
      TableHandle table, RewritePlan plan, List<RewrittenFiles> results, boolean allOrNothing) {
    RewriteCommit commit = new RewriteCommit(table, plan, results, allOrNothing);
    try {
      CommitLoop.commit(table, commit);
    } catch (RuntimeException e) {
      commit.discard(commit.swaps);
      throw e;
    }
    commit.discard(commit.refused);
    return CompactionResult.of(
        commit.changes, commit.refused.stream().mapToInt(swap -> swap.inputs().size()).sum());
  }

  private static ContentFile sorted(ContentFile file, @Nullable SortOrder order) {
    return order == null
        ? file
        : new ContentFile(
            file.content(),
            file.location(),
            file.format(),
            file.partition(),
            file.recordCount(),
            file.sizeInBytes(),
            file.metrics(),
            file.equalityIds(),
            null,
            new ContentFile.Details(file.details().splitOffsets(), order.id(), null, null));
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (producer.findIn(base) != null) {
      return base;
    }
    BranchFiles now = plan.head().later(table, base);
    plan.output().checkFits(base.schema());
    RewriteConflicts conflicts = new RewriteConflicts(plan, now);
    List<ContentFile> added = new ArrayList<>();
    List<ContentFile> removed = new ArrayList<>();
    refused.clear();
    for (Swap swap : swaps) {
      String conflict = conflicts.of(swap.inputs(), swap.outputs());
      if (conflict == null) {
        added.addAll(swap.outputs());
        swap.inputs().forEach(input -> removed.add(input.file()));
      } else if (allOrNothing) {
        throw new CommitConflictException(
            "Another commit "
                + conflict
                + " during the rewrite. Run it again, or set 'partial-progress.enabled'.");
      } else {
        LOG.info(
            "Table {}: a rewrite of {} files is dropped, as another commit {}",
            table.name(),
            swap.inputs().size(),
            conflict);
        refused.add(swap);
      }
    }
    removed.addAll(danglingDeletes(now, added, removed));
    long sequence = plan.head().sequenceNumber();
    changes =
        new FileChanges(
            "replace",
            added,
            removed,
            Map.of(),
            added.stream().collect(Collectors.toMap(ContentFile::identity, file -> sequence)));
    return removed.isEmpty() ? base : producer.apply(base, changes);
  }

  private List<ContentFile> danglingDeletes(
      BranchFiles now, List<ContentFile> added, List<ContentFile> removed) {
    return now.danglingDeletes(
        removed.stream().map(ContentFile::location).collect(Collectors.toSet()),
        added.stream().map(plan::entryOf).toList());
  }

  private void discard(List<Swap> unused) {
    if (!mayBeCommitted) {
      Leftovers.delete(
          table.storage(),
          unused.stream()
              .flatMap(swap -> swap.outputs().stream())
              .map(ContentFile::location)
              .toList());
    }
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    mayBeCommitted = true;
  }
}
