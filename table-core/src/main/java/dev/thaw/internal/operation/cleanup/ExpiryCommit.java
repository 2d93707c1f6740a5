package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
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
  // Bounds the memory of an expiry that archives, and the work that a stop of its job loses.
  private static final int MOST_ARCHIVED = 256;
  // Times the table's maximum count of snapshots.
  private static final int OVERDUE_FACTOR = 10;

  private final TableHandle table;
  private final Expirer.Rule rule;
  private final boolean pruneLayout;
  private final @Nullable ArchivedExpiry archived;

  // Collected over all attempts, since one with an unknown outcome may have been committed.
  final Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>();
  final Set<String> statistics = new LinkedHashSet<>();
  // The packs that end by this time have left the archive; 0 if none has.
  long freedUntilMillis;
  @Nullable Layout layoutBefore;
  // Whether the rule would expire more than one commit may.
  boolean leavesMore;
  // Whether so many wait for the archive that they slow down every commit.
  boolean overdue;
  private boolean packsInDoubt;
  private boolean packsUsed;

  /** With {@code archived}, no snapshot expires but those for which it was prepared. */
  ExpiryCommit(
      TableHandle table,
      Expirer.Rule rule,
      boolean pruneLayout,
      @Nullable ArchivedExpiry archived) {
    this.archived = archived;
    this.table = table;
    this.rule = rule;
    this.pruneLayout = pruneLayout;
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    packsUsed = archived == null || archived.fits(base);
    if (!packsUsed) {
      // Another expiry came first, or an attempt with an unknown outcome was committed.
      return base;
    }
    long now = table.nowMillis();
    TableMetadata next = NamedConsumer.expireAbandoned(base, now);
    RetainedHistory retained = rule.applyTo(next, now);
    if (archived != null) {
      archived.keepOthers(retained);
    } else if (rule.archives()) {
      long limit = base.properties().get(TableProperty.MAX_SNAPSHOTS);
      int due = retained.expired().size();
      overdue = due > MOST_ARCHIVED && due / OVERDUE_FACTOR >= limit;
      leavesMore = retained.expireAtMost(MOST_ARCHIVED, ArchiveHorizon.of(base, now));
    }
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
              .recordIn(next, now)
              .withHistory(retained.toHistory())
              .withLayout(base.layout().withoutStatisticsOf(ids));
    }
    next = withArchive(next, now);
    return pruneLayout ? UnusedLayouts.remove(next, table.manifests()) : next;
  }

  /** Adds the new packs, and removes those that are too old. */
  private TableMetadata withArchive(TableMetadata before, long nowMillis) {
    TableMetadata longer = archived == null ? before : archived.storeIn(before);
    long since =
        Math.max(
            ArchiveHorizon.firstHourNeeded(longer, nowMillis),
            HourlyTags.ceiling(Math.max(0, rule.dropsArchiveBefore())));
    ArchiveRoot root = ArchiveRoot.in(longer);
    if (root != null && since > root.sinceMillis()) {
      freedUntilMillis = Math.min(since, root.untilMillis());
    }
    return ArchiveRoot.cutAt(longer, since);
  }

  @Override
  public void keepAttempt() {
    packsInDoubt = true;
  }

  @Override
  public void abandon() {
    packsUsed = false;
    discardUnusedPacks();
  }

  /** After the commit, which may have found that there was nothing left to do. */
  void discardUnusedPacks() {
    if (archived != null && !packsUsed && !packsInDoubt) {
      archived.discardUnlessCommitted();
    }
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
