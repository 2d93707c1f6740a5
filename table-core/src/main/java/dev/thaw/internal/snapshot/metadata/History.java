package dev.thaw.internal.snapshot.metadata;

import dev.thaw.error.NotFoundException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A table's retained snapshots, its refs, and the log of which snapshot was current when.
 *
 * @param log oldest first
 * @param recalled the snapshot id of each time that a read has looked up in the archive
 * @param earlier the table's earlier metadata, if a read has asked for the past
 */
public record History(
    Map<Long, StoredSnapshot> snapshots,
    Map<String, StoredRef> refs,
    List<LogEntry> log,
    Map<Long, Long> recalled,
    EarlierVersions earlier) {
  public static final String MAIN = "main";
  static final History EMPTY = new History(Map.of(), Map.of(), List.of());

  /** The moment at which a snapshot became the current one. */
  public record LogEntry(long timestampMillis, long snapshotId) {}

  /** Looks up what the snapshot log does not record. */
  public interface EarlierVersions {
    EarlierVersions NONE = millis -> null;

    /** The table's version at a time, or null if that is not known. */
    @Nullable TableMetadata at(long millis);

    /** The earliest version after a time that can still be read, if any. */
    default @Nullable TableMetadata firstAfter(long millis) {
      return null;
    }
  }

  public History {
    for (Map.Entry<String, StoredRef> ref : refs.entrySet()) {
      if (!snapshots.containsKey(ref.getValue().snapshotId())) {
        throw new IllegalArgumentException(
            "ref '" + ref.getKey() + "' names a snapshot that is not in the file");
      }
    }
  }

  public History(
      Map<Long, StoredSnapshot> snapshots, Map<String, StoredRef> refs, List<LogEntry> log) {
    this(snapshots, refs, log, Map.of(), EarlierVersions.NONE);
  }

  public @Nullable StoredSnapshot current() {
    return head(MAIN);
  }

  /** The snapshot of a branch or tag, or null if there is no such ref. */
  public @Nullable StoredSnapshot head(String ref) {
    StoredRef found = refs.get(ref);
    return found == null ? null : snapshots.get(found.snapshotId());
  }

  /** False for a tag, and for a name that does not exist. */
  public boolean isBranch(String ref) {
    StoredRef found = refs.get(ref);
    return found != null && found.isBranch();
  }

  public @Nullable StoredSnapshot find(long id) {
    return snapshots.get(id);
  }

  public StoredSnapshot snapshot(long id) {
    StoredSnapshot found = snapshots.get(id);
    if (found == null) {
      throw new NotFoundException(
          "Snapshot "
              + id
              + " does not exist, or has expired. "
              + (snapshots.isEmpty()
                  ? "The table has no snapshots."
                  : "The oldest retained one is "
                      + Collections.min(snapshots.values(), StoredSnapshot.COMMIT_ORDER).id()
                      + "; 'thaw log' lists them all."));
    }
    return found;
  }

  public StoredSnapshot ref(String name) {
    StoredSnapshot found = head(name);
    if (found == null) {
      throw new NotFoundException(
          "There is no tag or branch '"
              + name
              + "'. The table has: "
              + new TreeSet<>(refs.keySet())
              + ".");
    }
    return found;
  }

  /**
   * The snapshot that was current at a time. It uses the snapshot log, since a rollback makes an
   * old snapshot current, the {@link HourlyTags} and the recalled times. It fails if they do not
   * cover that time.
   */
  public StoredSnapshot asOf(long timestampMillis) {
    return asOf(timestampMillis, false, ZoneOffset.UTC);
  }

  /**
   * With {@code orEarlier}, a time whose snapshot has expired gives the nearest retained one before
   * it. Errors show times in {@code zone}.
   */
  public StoredSnapshot asOf(long timestampMillis, boolean orEarlier, ZoneId zone) {
    return new TimeTravel(this, timestampMillis, zone).find(orEarlier);
  }

  /** Null if the log lacks that time, or may have lost entries around it. */
  public @Nullable StoredSnapshot loggedAt(long millis) {
    for (int i = log.size() - 1; i >= 0; i--) {
      LogEntry entry = log.get(i);
      if (entry.timestampMillis() <= millis) {
        boolean certain = entry.timestampMillis() == millis || !lacksLogEntriesAfter(i);
        return certain ? find(entry.snapshotId()) : null;
      }
    }
    return null;
  }

  public History withEarlier(EarlierVersions versions) {
    return new History(snapshots, refs, log, recalled, versions);
  }

  /**
   * Whether a snapshot is known to have been the current one, even beyond a gap in its ancestry.
   */
  public boolean wasCurrent(long snapshotId) {
    return log.stream().anyMatch(entry -> entry.snapshotId() == snapshotId)
        || HourlyTags.in(refs).containsValue(snapshotId)
        || recalled.containsValue(snapshotId);
  }

  /**
   * Whether other snapshots were current between this entry of the log and the next. Some engines'
   * expiry drops entries from the middle. The next commit then has a parent that is gone.
   */
  public boolean lacksLogEntriesAfter(int index) {
    if (index + 1 == log.size()) {
      // A REPLACE TABLE without rows leaves no entry, and no current snapshot.
      StoredSnapshot current = current();
      return current == null || current.id() != log.get(index).snapshotId();
    }
    LogEntry next = log.get(index + 1);
    StoredSnapshot following = find(next.snapshotId());
    long id = log.get(index).snapshotId();
    if (following == null || following.timestampMillis() != next.timestampMillis()) {
      return false;
    }
    // A snapshot that has replaced the table has no parent to show it.
    return following.parentId() == null
        ? lacksCommitsBetween(find(id), following)
        : following.parentId() != id && parentOf(following) == null;
  }

  private boolean lacksCommitsBetween(@Nullable StoredSnapshot earlier, StoredSnapshot later) {
    long after = earlier == null ? 0 : earlier.sequenceNumber();
    long retained =
        snapshots.values().stream()
            .mapToLong(StoredSnapshot::sequenceNumber)
            .filter(sequence -> sequence > after && sequence < later.sequenceNumber())
            .count();
    return retained < later.sequenceNumber() - after - 1;
  }

  public @Nullable StoredSnapshot parentOf(StoredSnapshot snapshot) {
    return snapshot.parentId() == null ? null : snapshots.get(snapshot.parentId());
  }

  /** A snapshot and its ancestors as far as they are retained, newest first; none for null. */
  public List<StoredSnapshot> ancestry(@Nullable StoredSnapshot newest) {
    List<StoredSnapshot> line = new ArrayList<>();
    // The bound ends a cycle in damaged metadata.
    for (StoredSnapshot next = newest;
        next != null && line.size() < snapshots.size();
        next = parentOf(next)) {
      line.add(next);
    }
    return line;
  }

  History with(StoredSnapshot snapshot, @Nullable String branch) {
    Map<Long, StoredSnapshot> moreSnapshots = new LinkedHashMap<>(snapshots);
    moreSnapshots.put(snapshot.id(), snapshot);
    if (branch == null) {
      return new History(moreSnapshots, refs, log);
    }

    Map<String, StoredRef> movedRefs = new LinkedHashMap<>(refs);
    movedRefs.put(branch, StoredRef.branchAt(refs.get(branch), snapshot.id()));
    List<LogEntry> longerLog = new ArrayList<>(log);
    if (branch.equals(MAIN)) {
      longerLog.add(new LogEntry(snapshot.timestampMillis(), snapshot.id()));
    }
    return new History(moreSnapshots, movedRefs, longerLog);
  }
}
