package dev.thaw.internal.snapshot.metadata;

import dev.thaw.error.NotFoundException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.NavigableMap;

/** Finds the snapshot that was current at a time, in a history that may have gaps. */
record TimeTravel(History history, long millis, ZoneId zone) {

  StoredSnapshot find(boolean orEarlier) {
    Emptied emptied = Emptied.at(history, millis);
    StoredSnapshot logged = history.loggedAt(millis);
    if (logged != null && emptied == Emptied.UNKNOWN && !orEarlier) {
      throw new NotFoundException(
          "The table may have had no rows at "
              + describe(millis)
              + ": another engine replaced it around then, and the metadata file of that time is"
              + " gone. Ask for a time after its next commit, or for snapshot "
              + logged.id()
              + ", the last before the replacement.");
    } else if (logged != null && emptied != Emptied.YES) {
      return logged;
    }
    NavigableMap<Long, Long> known = knownMoments();
    Map.Entry<Long, Long> before = known.floorEntry(millis);
    if (before == null) {
      throw new NotFoundException(
          "No retained snapshot was current at "
              + describe(millis)
              + ". "
              + (known.isEmpty()
                  ? "The table has no history."
                  : "The oldest time available is " + describe(known.firstKey()) + "."));
    } else if (emptied == Emptied.YES) {
      throw new NotFoundException(
          "The table had no rows and no snapshot at "
              + describe(millis)
              + ", since another engine had replaced it. Ask for a time after its next commit, or"
              + " for snapshot "
              + describe(before)
              + ".");
    } else if (before.getKey() == millis || orEarlier) {
      return history.snapshot(before.getValue());
    }
    Map.Entry<Long, Long> after = known.higherEntry(millis);
    throw new NotFoundException(
        "The history around "
            + describe(millis)
            + " has expired. The nearest kept "
            + (after == null
                ? "snapshot is " + describe(before)
                : "snapshots are " + describe(before) + ", and " + describe(after))
            + ". Ask for such a time, or accept the snapshot before: with 'as-of-or-earlier'='true'"
            + " beside the option that gives the time, as a table property for FOR SYSTEM_TIME AS"
            + " OF, or with or_earlier => true in rollback_to_timestamp.");
  }

  /** The times at which a retained snapshot is known to have been current, with its id. */
  private NavigableMap<Long, Long> knownMoments() {
    NavigableMap<Long, Long> known = HourlyTags.in(history.refs());
    known.putAll(history.recalled());
    for (History.LogEntry entry : history.log()) {
      if (history.find(entry.snapshotId()) != null) {
        known.put(entry.timestampMillis(), entry.snapshotId());
      }
    }
    return known;
  }

  private String describe(Map.Entry<Long, Long> moment) {
    return moment.getValue() + ", current at " + describe(moment.getKey());
  }

  private String describe(long time) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(Instant.ofEpochMilli(time).atZone(zone));
  }
}
