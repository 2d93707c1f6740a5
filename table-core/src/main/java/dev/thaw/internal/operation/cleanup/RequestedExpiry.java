package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An expiry that a user asks for, by the rule in Iceberg's specification.
 *
 * @param olderThanMillis null for the table's maximum age
 * @param retainLast null for the table's minimum count
 * @param snapshotIds to expire whatever their age
 */
public record RequestedExpiry(
    @Nullable Long olderThanMillis, @Nullable Integer retainLast, Set<Long> snapshotIds)
    implements Expirer.Rule {

  @Override
  public RetainedHistory applyTo(TableMetadata base, long nowMillis) {
    History history = base.history();
    TableProperties properties = base.properties();
    long since =
        olderThanMillis != null
            ? olderThanMillis
            : nowMillis - properties.get(TableProperty.MAX_SNAPSHOT_AGE);
    long minCount = retainLast != null ? retainLast : properties.get(TableProperty.MIN_SNAPSHOTS);

    RetainedHistory retained = new RetainedHistory(history, remainingRefs(base, nowMillis));
    retained.keepAncestors(minCount, since, nowMillis);
    Set<Long> onBranches = retained.onBranches();
    for (StoredSnapshot snapshot : history.snapshots().values()) {
      if (!onBranches.contains(snapshot.id()) && snapshot.timestampMillis() >= since) {
        retained.keep(snapshot.id());
      }
    }
    StagedChains staged = new StagedChains(history, retained);
    staged.keepWhole(since);
    for (long id : snapshotIds) {
      checkUnreferenced(id, retained.refs());
      retained.drop(id);
    }
    staged.checkWhole();
    return retained;
  }

  @Override
  public long dropsArchiveBefore() {
    return olderThanMillis == null ? Long.MIN_VALUE : olderThanMillis;
  }

  /** Thaw makes the hourly tags, so they do not protect a snapshot that the user asks to expire. */
  private Map<String, StoredRef> remainingRefs(TableMetadata base, long nowMillis) {
    Map<String, StoredRef> refs = RetainedHistory.liveRefs(base, nowMillis);
    HourlyTags.in(base.history().refs())
        .tailMap(ArchiveHorizon.firstHourNeeded(base, nowMillis))
        .keySet()
        .stream()
        .map(HourlyTags::nameOf)
        .forEach(name -> refs.put(name, base.history().refs().get(name)));
    HourlyTags.in(refs)
        .forEach(
            (hour, id) -> {
              if (snapshotIds.contains(id)
                  || (olderThanMillis != null
                      && base.history().snapshot(id).timestampMillis() < olderThanMillis)) {
                refs.remove(HourlyTags.nameOf(hour));
              }
            });
    return refs;
  }

  private static void checkUnreferenced(long id, Map<String, StoredRef> refs) {
    List<String> names =
        refs.entrySet().stream()
            .filter(ref -> ref.getValue().snapshotId() == id)
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    if (!names.isEmpty()) {
      throw new InvalidInputException(
          "Snapshot %s cannot expire while these refs point at it: %s. Move or drop them first."
              .formatted(id, names));
    }
  }
}
