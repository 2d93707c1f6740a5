package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PositionDeleteWriter;
import dev.thaw.internal.write.files.SchemaCompatibility;
import dev.thaw.internal.write.files.WritePlan;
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
      RewrittenFiles result,
      List<ManifestEntry> inputs,
      List<ContentFile> outputs,
      CarriedDeletes carried) {}

  private final TableHandle table;
  private final RewritePlan plan;
  private final boolean allOrNothing;
  private final SnapshotProducer producer;
  private final List<Replacement> replacements;
  private final List<Replacement> refused = new ArrayList<>();
  private FileChanges changes = new FileChanges(List.of(), List.of(), Map.of());
  private final NewFiles positionDeletes;
  private boolean mayBeCommitted;

  private RewriteCommit(
      TableHandle table,
      RewritePlan plan,
      List<RewrittenFiles> results,
      boolean allOrNothing,
      Workspace workspace) {
    this.table = table;
    this.plan = plan;
    this.allOrNothing = allOrNothing;
    this.producer = new SnapshotProducer(table, CommitTarget.branch(plan.head().branch()));
    producer.reuseManifests();
    this.positionDeletes = new NewFiles(table.storage(), plan.output());
    this.replacements = results.stream().map(result -> replacementOf(result, workspace)).toList();
  }

  private Replacement replacementOf(RewrittenFiles result, Workspace workspace) {
    SortOrder order = plan.shape().order();
    List<ManifestEntry> inputs =
        result.inputs().stream()
            .map(file -> requireNonNull(plan.head().files().find(file)))
            .toList();
    List<ContentFile> outputs =
        result.outputs().files().stream()
            .map(file -> order == null ? file : file.sortedBy(order.id()))
            .toList();
    return new Replacement(
        result, inputs, outputs, new CarriedDeletes(table, plan, inputs, outputs, workspace));
  }

  /**
   * Commits the results of some of a plan's tasks, and deletes the new files that it leaves out.
   *
   * @param allOrNothing whether one task's conflict fails the commit, or only leaves that task out
   */
  public static CompactionResult commit(
      TableHandle table,
      RewritePlan plan,
      List<RewrittenFiles> results,
      boolean allOrNothing,
      Workspace workspace) {
    RewriteCommit commit = new RewriteCommit(table, plan, results, allOrNothing, workspace);
    try {
      CommitLoop.commit(table, commit);
    } finally {
      commit.replacements.forEach(replacement -> replacement.carried().close());
    }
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
    List<PositionDeleteWriter.Deletion> deletions = new ArrayList<>();
    refused.clear();
    for (Replacement replacement : replacements) {
      String conflict = conflicts.of(replacement.inputs(), replacement.outputs());
      List<FileRows> carried = conflict == null ? replacement.carried().at(now) : null;
      if (conflict == null && carried == null) {
        conflict =
            "changed the deletes of "
                + replacement.inputs().get(0).file().location()
                + " or of a file rewritten with it";
      }
      if (carried != null) {
        carried.forEach(rows -> deletions.add(new PositionDeleteWriter.Deletion(rows, List.of())));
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
    Map<String, Long> kept =
        added.stream().collect(Collectors.toMap(ContentFile::identity, file -> sequence));
    TableProperties properties = plan.output().withFileSize(WritePlan.NO_FILE_SIZE).properties();
    added.addAll(
        PositionDeleteWriter.write(
                deletions, base.formatVersion(), properties, now.files().files(), positionDeletes)
            .added());
    changes = new FileChanges("replace", added, removed, Map.of(), kept);
    if (removed.isEmpty()) {
      producer.abandon();
      return base;
    }
    return producer.apply(base, changes);
  }

  private void discard(List<Replacement> unused) {
    if (!mayBeCommitted) {
      unused.forEach(replacement -> replacement.result().discard(table.storage()));
    }
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
    positionDeletes.deleteAll();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    positionDeletes.handOver();
    mayBeCommitted = true;
  }

  @Override
  public void abandon() {
    producer.abandon();
    discard(replacements);
  }
}
