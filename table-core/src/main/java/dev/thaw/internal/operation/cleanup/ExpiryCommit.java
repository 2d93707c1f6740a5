package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Removes snapshots and refs from the metadata, and remembers which. It deletes no file. */
final class ExpiryCommit implements MetadataChange {
  private final TableHandle table;
  private final Expirer.Rule rule;
  private final boolean pruneLayout;

  // Collected over all attempts, since one with an unknown outcome may have been committed.
  final Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>();
  final Set<String> statistics = new LinkedHashSet<>();
  @Nullable Layout layoutBefore;

  ExpiryCommit(TableHandle table, Expirer.Rule rule, boolean pruneLayout) {
    this.table = table;
    this.rule = rule;
    this.pruneLayout = pruneLayout;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    long now = table.nowMillis();
    TableMetadata next = NamedConsumer.expireAbandoned(base, now);
    RetainedHistory retained = rule.applyTo(next, now);
    keepEvidenceOfDroppedDeletes(base, retained);
    Set<Long> ids = new HashSet<>();
    for (StoredSnapshot snapshot : retained.expired()) {
      ids.add(snapshot.id());
      snapshots.put(snapshot.id(), snapshot);
    }
    if (ids.isEmpty()) {
      next = next.withRefs(retained.refs());
    } else {
      layoutBefore = base.layout();
      statistics.addAll(base.layout().statisticsFiles());
      // Another engine may have moved a branch, so that only an expiring snapshot has its list.
      next = DeletedKeyFiles.copyToProperties(next);
      next =
          new StagedChains(next.history(), retained)
              .recordIn(next)
              .withHistory(retained.toHistory())
              .withLayout(base.layout().withoutStatisticsOf(ids));
    }
    return pruneLayout ? UnusedLayouts.remove(next, table.manifests()) : next;
  }

  /** Without it, a scan of a retained snapshot would silently return deleted rows. */
  private void keepEvidenceOfDroppedDeletes(TableMetadata base, RetainedHistory retained) {
    for (StoredSnapshot snapshot : base.history().snapshots().values()) {
      StoredSnapshot parent = base.history().parentOf(snapshot);
      if (retained.has(snapshot.id()) && parent != null && !retained.has(parent.id())) {
        DroppedDeletes.evidenceAgainst(table, base, snapshot)
            .forEach(ancestor -> retained.keep(ancestor.id()));
      }
    }
  }
}
