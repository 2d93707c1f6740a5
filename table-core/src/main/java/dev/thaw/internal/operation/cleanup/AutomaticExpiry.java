package dev.thaw.internal.operation.cleanup;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.Emptied;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;

/**
 * The rule by which a table expires snapshots on its own. The newest, up to a count, stay for the
 * maximum age, and all others for the minimum age. The snapshot that was current at each full hour
 * stays for the maximum age too, and the times between them go to the archive.
 *
 * <p>Age counts from when a snapshot was superseded, not from its commit. A reader may just have
 * begun on the old snapshot of a table that was idle.
 */
final class AutomaticExpiry implements Expirer.Rule {
  private final TableHandle table;
  // Each attempt to commit must make the tags that its packs rely on, and be quick.
  private final Map<Long, Emptied> emptiedByHour = new HashMap<>();

  AutomaticExpiry(TableHandle table) {
    this.table = table;
  }

  @Override
  public RetainedHistory applyTo(TableMetadata base, long nowMillis) {
    History history = base.history();
    TableProperties properties = base.properties();
    if (!properties.get(TableProperty.AUTO_EXPIRY)) {
      // Automatic expiry was switched off after this one began.
      RetainedHistory all = new RetainedHistory(history, history.refs());
      history.snapshots().keySet().forEach(all::keep);
      return all;
    }
    long maxAge = properties.get(TableProperty.MAX_SNAPSHOT_AGE);
    long oldest = nowMillis - maxAge;
    long young = Math.max(oldest, nowMillis - properties.get(TableProperty.MIN_SNAPSHOT_AGE));

    NavigableMap<Long, Long> hours = HourlyTags.in(history.refs());
    Map<String, StoredRef> refs = RetainedHistory.liveRefs(base, nowMillis);
    hours.keySet().forEach(hour -> refs.remove(HourlyTags.nameOf(hour)));
    RetainedHistory retained = new RetainedHistory(history, refs);
    retained.keepAncestors(properties.get(TableProperty.MIN_SNAPSHOTS), Long.MAX_VALUE, nowMillis);
    Set<Long> withinCount = newest(history, retained, properties.get(TableProperty.MAX_SNAPSHOTS));
    lastUses(history)
        .forEach(
            (id, millis) -> {
              if (millis >= (withinCount.contains(id) ? oldest : young)) {
                retained.keep(id);
              }
            });
    new StagedChains(history, retained).keepWhole(oldest);

    if (properties.get(TableProperty.HOURLY_TAGS)) {
      History past = Recall.NOTHING.addTo(table, base).history();
      hours.putAll(hoursLeavingLog(past, retained.logCut(), oldest));
      hours
          .tailMap(Math.min(oldest, ArchiveHorizon.firstHourNeeded(base, nowMillis)), true)
          .forEach((hour, id) -> keepHour(retained, history, hour, id, maxAge));
    }
    return retained;
  }

  @Override
  public boolean archives() {
    return true;
  }

  /** The newest snapshots of each branch, of the log, and of the table as a whole. */
  private static Set<Long> newest(History history, RetainedHistory retained, long count) {
    Set<Long> ids = new HashSet<>();
    for (StoredRef branch : retained.branches()) {
      retained.ancestry(branch).stream().limit(count).forEach(snapshot -> ids.add(snapshot.id()));
    }
    history.log().stream()
        .skip(Math.max(0, history.log().size() - count))
        .forEach(entry -> ids.add(entry.snapshotId()));
    history.snapshots().values().stream()
        .sorted(StoredSnapshot.COMMIT_ORDER.reversed())
        .limit(count)
        .forEach(snapshot -> ids.add(snapshot.id()));
    return ids;
  }

  /** For each snapshot, the last time at which a new reader could have started on it. */
  private static Map<Long, Long> lastUses(History history) {
    Map<Long, Long> uses = new HashMap<>();
    for (StoredSnapshot snapshot : history.snapshots().values()) {
      uses.merge(snapshot.id(), snapshot.timestampMillis(), Math::max);
      StoredSnapshot parent = history.parentOf(snapshot);
      if (parent != null) {
        uses.merge(parent.id(), snapshot.timestampMillis(), Math::max);
      }
    }
    List<History.LogEntry> log = history.log();
    for (int i = 1; i < log.size(); i++) {
      long until = log.get(i).timestampMillis();
      uses.computeIfPresent(log.get(i - 1).snapshotId(), (id, known) -> Math.max(known, until));
    }
    return uses;
  }

  /** The snapshot id of each full hour that the first {@code cut} entries of the log cover. */
  private Map<Long, Long> hoursLeavingLog(History history, int cut, long oldest) {
    Map<Long, Long> hours = new HashMap<>();
    for (LogInterval interval : LogInterval.ofFirst(history, cut, oldest)) {
      // Backwards, since a table that had its rows at one hour had them at the earlier ones too.
      boolean hadRows = false;
      for (long hour = interval.hour();
          interval.certain() && hour >= interval.fromMillis();
          hour -= HourlyTags.HOUR_MILLIS) {
        hadRows =
            hadRows
                || emptiedByHour.computeIfAbsent(hour, at -> Emptied.at(history, at)) == Emptied.NO;
        if (hadRows) {
          hours.put(hour, interval.snapshot().id());
        }
      }
    }
    return hours;
  }

  private static void keepHour(
      RetainedHistory retained, History history, long hour, long snapshotId, long keepMillis) {
    String name = HourlyTags.nameOf(hour);
    StoredRef stored = history.refs().get(name);
    if (stored != null && stored.isBranch()) {
      return;
    }
    StoredRef tag = HourlyTags.tag(hour, history.snapshot(snapshotId), keepMillis);
    boolean same =
        stored != null
            && stored.snapshotId() == snapshotId
            && Objects.equals(stored.maxRefAgeMillis(), tag.maxRefAgeMillis());
    retained.keepRef(name, same ? requireNonNull(stored) : tag);
  }
}
