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
import dev.thaw.internal.write.files.SchemaCompatibility;
import dev.thaw.internal.write.order.SortOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces data files with their rewrites in one {@code replace} snapshot, and removes dangling
 * delete files.
 */
public final class RewriteCommit implements MetadataChange {
  private static final Logger LOG = LoggerFactory.getLogger(RewriteCommit.class);

  private record Replacement(
      RewrittenFiles result, List<ManifestEntry> inputs, List<ContentFile> outputs) {}

  private final TableHandle table;
  private final RewritePlan plan;
  private final boolean allOrNothing;
  private final SnapshotProducer producer;
  private final List<Replacement> replacements;
  private final List<Replacement> refused = new ArrayList<>();
  private FileChanges changes = new FileChanges(List.of(), List.of(), Map.of());
  private boolean mayBeCommitted;

  private RewriteCommit(
      TableHandle table, RewritePlan plan, List<RewrittenFiles> results, boolean allOrNothing) {
    this.table = table;
    this.plan = plan;
    this.allOrNothing = allOrNothing;
    this.producer = new SnapshotProducer(table, CommitTarget.branch(plan.head().branch()));
    this.replacements = results.stream().map(this::replacementOf).toList();
  }

  private Replacement replacementOf(RewrittenFiles result) {
    SortOrder order = plan.shape().order();
    return new Replacement(
        result,
        result.inputs().stream()
            .map(file -> requireNonNull(plan.head().files().find(file)))
            .toList(),
        result.outputs().files().stream()
            .map(file -> order == null ? file : file.sortedBy(order.id()))
            .toList());
  }

  /**
   * Commits the results of some of a plan's tasks, and deletes the new files that it leaves out.
   *
   * @param allOrNothing whether one task's conflict fails the commit, or only leaves that task out
   */
  public static CompactionResult commit(
      TableHandle table, RewritePlan plan, List<RewrittenFiles> results, boolean allOrNothing) {
    RewriteCommit commit = new RewriteCommit(table, plan, results, allOrNothing);
    CommitLoop.commit(table, commit);
    commit.discard(commit.refused);
    return CompactionResult.of(
        commit.changes,
        commit.refused.stream().mapToInt(replacement -> replacement.inputs().size()).sum());
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (producer.findIn(base) != null) {
      return base;
    }
    BranchFiles now = plan.head().later(table, base);
    SchemaCompatibility.check(plan.output().schema(), base.schema());
    RewriteConflicts conflicts = new RewriteConflicts(plan, now);
    List<ContentFile> added = new ArrayList<>();
    List<ContentFile> removed = new ArrayList<>();
    refused.clear();
    for (Replacement replacement : replacements) {
      String conflict = conflicts.of(replacement.inputs(), replacement.outputs());
      if (conflict == null) {
        added.addAll(replacement.outputs());
        replacement.inputs().forEach(input -> removed.add(input.file()));
      } else if (allOrNothing) {
        throw new CommitConflictException(
            "Another commit "
                + conflict
                + " during the rewrite. Run it again, or set 'partial-progress.enabled'.");
      } else {
        LOG.info(
            "Table {}: a rewrite of {} files is dropped, as another commit {}",
            table.name(),
            replacement.inputs().size(),
            conflict);
        refused.add(replacement);
      }
    }
    Set<String> inputs = removed.stream().map(ContentFile::location).collect(Collectors.toSet());
    removed.addAll(now.danglingDeletes(inputs, added.stream().map(plan::entryOf).toList()));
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

  private void discard(List<Replacement> unused) {
    if (!mayBeCommitted) {
      unused.forEach(replacement -> replacement.result().discard(table.storage()));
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

  @Override
  public void abandon() {
    discard(replacements);
  }
}
