package dev.thaw.internal.operation.erase;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.compact.ConversionCommit;
import dev.thaw.internal.operation.compact.ConversionPlan;
import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.operation.compact.RewriteCommit;
import dev.thaw.internal.operation.compact.RewritePlan;
import dev.thaw.internal.operation.compact.RewrittenFiles;
import dev.thaw.internal.operation.compact.TaskRunner;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Moves a branch towards a head that holds nothing of the erased rows. Only its first commit
 * changes rows, as a DELETE does. So streams see the deletes, and running writers need not stop.
 */
record BranchCleaner(TableHandle table, String branch, Survey survey, Workspace workspace) {
  /**
   * Where an erasure writes, so that a later one can tell its leftovers from running jobs' files.
   */
  static final String FOLDER = "rewritten";

  /** Returns how many live rows it has deleted. Others' commits may leave work for another call. */
  long deleteRows() {
    TableMetadata metadata = head().metadata();
    long count = survey.rows().countLive(survey.current(), metadata.history().head(branch));
    if (count > 0) {
      new Statement(
              StatementKind.DELETE,
              UniqueIds.next(),
              metadata.lastSequenceNumber(),
              planFor(table, metadata),
              CommitTarget.branch(branch),
              List.of())
          .delete(table, survey.rows().condition(), workspace);
    }
    return count;
  }

  /** Replaces the affected files and manifests. */
  void rewriteFiles() {
    rewriteData(head());
    convertEqualityDeletes(head());
    // The first commit replaces files, and leaves entries for them, which the second drops.
    for (int commits = 0; commits < 2; commits++) {
      CommitLoop.commit(table, new TraceRemoval(table, branch, survey));
    }
  }

  private BranchFiles head() {
    survey.readThrough(table.refresh());
    return requireNonNull(BranchFiles.of(table, survey.current().metadata(), branch));
  }

  /** Its DELETE copies no file. The rewrite does, which a sink's deletes cannot make fail. */
  static WritePlan planFor(TableHandle table, TableMetadata metadata) {
    String folder = CommitTarget.dataFolder(metadata.location(), metadata.properties());
    return WritePlan.of(
        table,
        metadata.withProperty(TableProperty.DATA_PATH.key(), Locations.child(folder, FOLDER)),
        Map.of(TableProperty.DELETE_MODE.key(), "merge-on-read"));
  }

  private void rewriteData(BranchFiles head) {
    List<List<ManifestEntry>> groups =
        head.files().data().stream()
            .filter(data -> survey.isAffected(data.file()))
            .map(List::of)
            .toList();
    if (!groups.isEmpty()) {
      TableMetadata metadata = head.metadata();
      FileSizes sizes = FileSizes.around(metadata.properties().get(TableProperty.TARGET_FILE_SIZE));
      RewritePlan plan =
          RewritePlan.of(head, planFor(table, metadata), null, 1, sizes, groups, groups.size());
      List<RewrittenFiles> results = new ArrayList<>();
      try {
        TaskRunner.local(table, workspace).run(plan.tasks(), 1, results::add);
      } catch (RuntimeException e) {
        results.forEach(result -> result.discard(table.storage()));
        throw e;
      }
      RewriteCommit.commit(table, plan, results, false, workspace);
    }
  }

  private void convertEqualityDeletes(BranchFiles head) {
    Set<ManifestEntry> affected =
        head.files().equalityDeletes().stream()
            .filter(deletes -> survey.isAffected(deletes.file()))
            .collect(Collectors.toSet());
    if (!affected.isEmpty()) {
      ConversionPlan plan = ConversionPlan.of(head, affected::contains);
      ConversionCommit.commit(table, plan, TaskRunner.local(table, workspace).runAll(plan.tasks()));
    }
  }
}
