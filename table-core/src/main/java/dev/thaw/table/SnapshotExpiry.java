package dev.thaw.table;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.operation.cleanup.Expirer;
import dev.thaw.internal.operation.cleanup.RequestedExpiry;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An expiry of snapshots. It keeps the snapshots that tags, branches and consumers point at, and
 * those that a branch's own retention covers. Settings that are not given here come from the
 * table's {@code history.expire.*} properties.
 */
public final class SnapshotExpiry {
  private final TableHandle table;
  private final Expirer expirer;
  private final Set<Long> snapshotIds = new LinkedHashSet<>();
  private @Nullable Long olderThanMillis;
  private @Nullable Integer retainLast;
  private boolean cleanExpiredMetadata;

  SnapshotExpiry(TableHandle table, Expirer expirer) {
    this.table = table;
    this.expirer = expirer;
  }

  /**
   * Expires the snapshots that were committed before a time, with their hourly tags, and the
   * archive up to the next full hour.
   */
  public SnapshotExpiry olderThan(Instant time) {
    olderThanMillis = time.toEpochMilli();
    return this;
  }

  /** Keeps this many of each branch's newest snapshots, whatever their age. */
  public SnapshotExpiry retainLast(int count) {
    if (count < 1) {
      throw new InvalidInputException(
              "'retain_last' is "
                  + count
                  + ", but the current snapshot always stays. Give at least 1.")
          .inTable(table.name());
    }
    retainLast = count;
    return this;
  }

  /** Also expires this snapshot, whatever its age. One that the archive would keep is refused. */
  public SnapshotExpiry snapshot(long id) {
    snapshotIds.add(id);
    return this;
  }

  /** Also removes the schemas and partition specs that no retained snapshot needs. */
  public SnapshotExpiry cleanExpiredMetadata(boolean clean) {
    cleanExpiredMetadata = clean;
    return this;
  }

  /** Expires the snapshots, and deletes the table's files that only they needed. */
  public Cleanup.Expired commit() {
    return table.explained(() -> Cleanup.Expired.of(expirer.expire(rule(), cleanExpiredMetadata)));
  }

  /** Returns what {@link #commit} would expire and delete now, and changes nothing. */
  public Cleanup.Expired dryRun() {
    return table.explained(() -> Cleanup.Expired.of(expirer.dryRun(rule())));
  }

  private RequestedExpiry rule() {
    TableMetadata metadata = table.refresh();
    for (long id : snapshotIds) {
      checkNotArchived(metadata, id);
      metadata.history().snapshot(id);
    }
    return new RequestedExpiry(olderThanMillis, retainLast, Set.copyOf(snapshotIds));
  }

  /** An hourly tag's snapshot can go, since the archive has no copy of its files. */
  private void checkNotArchived(TableMetadata metadata, long id) {
    Archive.Moment moment = new Archive(table.storage(), metadata).of(id);
    if (moment != null
        && !HourlyTags.in(metadata.history().refs()).containsValue(id)
        && (olderThanMillis == null
            || HourlyTags.ceiling(olderThanMillis) < moment.untilMillis())) {
      throw new InvalidInputException(
          ("Snapshot %s is in the archive, which can only be cut from its start. To remove it with"
                  + " all earlier history, give an 'older_than' of %s.")
              .formatted(id, Instant.ofEpochMilli(moment.untilMillis())));
    }
  }
}
