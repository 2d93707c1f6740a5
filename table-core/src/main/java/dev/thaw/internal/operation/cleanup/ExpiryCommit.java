package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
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

/** Takes snapshots and refs out of the metadata, and notes what it took. It deletes no file. */
final class ExpiryCommit implements MetadataChange {
  private final TableHandle table;
  private final ExpiryRule rule;
  private final boolean pruneLayout;

  // Of all attempts: one whose outcome was unknown may be the one that counted.
  final Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>();
  final Set<String> statistics = new LinkedHashSet<>();
  @Nullable Layout layoutBefore;

  ExpiryCommit(TableHandle table, ExpiryRule rule, boolean pruneLayout) {
    this.table = table;
    this.rule = rule;
    this.pruneLayout = pruneLayout;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    long now = table.nowMillis();
    TableMetadata next = NamedConsumer.expireAbandoned(base, now);
    RetainedHistory survivors = rule.applyTo(next, now);
    Set<Long> ids = new HashSet<>();
    for (StoredSnapshot snapshot : survivors.expired()) {
      ids.add(snapshot.id());
      snapshots.put(snapshot.id(), snapshot);
    }
    if (ids.isEmpty()) {
      next = next.withRefs(survivors.refs());
    } else {
      layoutBefore = base.layout();
      statistics.addAll(StatisticsFiles.in(base.layout()));
      next =
          new StagedChains(next.history(), survivors)
              .recordIn(next)
              .withHistory(survivors.toHistory())
              .withLayout(StatisticsFiles.without(base.layout(), ids));
    }
    return pruneLayout ? UnusedLayouts.remove(next, table.manifests()) : next;
  }
}
