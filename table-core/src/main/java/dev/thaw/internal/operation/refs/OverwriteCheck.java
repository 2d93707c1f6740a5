package dev.thaw.internal.operation.refs;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.operation.edit.OverwriteSummary;
import dev.thaw.internal.operation.edit.RowPredicate;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.StructType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to publish an overwrite if the branch has since changed rows in the overwritten
 * partitions or filter. Those rows would stay beside the new ones, a result that neither order of
 * the two commits gives.
 */
final class OverwriteCheck {
  private final TableHandle table;
  private final PickedCommits picked;
  private @Nullable Long checkedUpTo;

  OverwriteCheck(TableHandle table, PickedCommits picked) {
    this.table = table;
    this.picked = picked;
  }

  void check(TableMetadata base) {
    History history = base.history();
    StoredSnapshot head = picked.headIn(history);
    // A later attempt looks only at what is new, and so can keep up with a running sink.
    StoredSnapshot checked = checkedUpTo == null ? null : history.find(checkedUpTo);
    for (StoredSnapshot commit : picked.commits()) {
      for (RowPredicate overwritten : overwrittenBy(commit, base)) {
        if (anyChange(
            base, checked == null ? picked.parentIn(history) : checked, head, overwritten)) {
          throw picked.conflict(
              "it overwrites a partition or a filter whose rows have changed since");
        }
      }
    }
    checkedUpTo = head == null ? null : head.id();
  }

  private List<RowPredicate> overwrittenBy(StoredSnapshot commit, TableMetadata base) {
    if (!OverwriteSummary.replacesPartitions(commit)) {
      Condition filter = OverwriteSummary.filterOf(commit, base.schema());
      return filter == null ? List.of() : List.of(new RowPredicate.Passing(filter));
    }
    Map<Integer, Set<List<@Nullable Object>>> bySpec = new HashMap<>();
    StoredSnapshot parent = base.history().parentOf(commit);
    for (ManifestEntry entry :
        FileDelta.between(table.manifests(), base.layout(), parent, commit).added().values()) {
      // Files of rows that it only copied keep an older sequence number.
      if (entry.file().isData() && entry.dataSequence() == commit.sequenceNumber()) {
        Partition partition = entry.file().partition();
        bySpec.computeIfAbsent(partition.specId(), id -> new HashSet<>()).add(partition.values());
      }
    }
    return bySpec.entrySet().stream()
        .<RowPredicate>map(
            spec ->
                new RowPredicate.InPartitions(base.layout().spec(spec.getKey()), spec.getValue())
                    .inAnyBucket())
        .toList();
  }

  private boolean anyChange(
      TableMetadata base,
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      RowPredicate among) {
    StructType columns = Projections.plus(base.schema().struct(), among.fieldIds(), base.layout());
    Condition condition =
        among instanceof RowPredicate.Passing passing ? passing.condition() : Condition.always();
    Query query = new Query(columns, condition, base.schema().keyIds(), true);
    try (Cursor<ChangeBatch> changes =
        new Differ(table, base, Workspace.standard()).diff(from, to, query)) {
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        if (IntStream.range(0, batch.size()).anyMatch(among.over(columns, batch.rows()))) {
          return true;
        }
      }
    }
    return false;
  }
}
