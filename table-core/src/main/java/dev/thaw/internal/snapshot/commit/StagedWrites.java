package dev.thaw.internal.snapshot.commit;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Records the last snapshot staged under each {@code wap.id} in the property {@code
 * thaw.staged.<id>}, until it is published. Expiry may remove staged snapshots without a trace, and
 * the rest of the writes under that id must then not be published as if it were all of them.
 */
public final class StagedWrites {
  /** In the summary of a rollback to an archived snapshot: that snapshot's sequence number. */
  public static final String RESTORED_SEQUENCE = "thaw.restored-sequence-number";

  private static final String PREFIX = "thaw.staged.";

  private static final String WATCH_PREFIX = "thaw.unpublished.";
  private static final Pattern WATCH = Pattern.compile("(\\d{1,18}),(true|false)");

  /**
   * What expiry saw in the snapshots since a staged write, before it removed them. Any engine can
   * publish the write, and only the summary of one such snapshot would show that.
   *
   * @param sequence no snapshot up to this sequence number has published it
   * @param forgotDeletes whether the branch has since been without remembered deletes, as after a
   *     TRUNCATE
   */
  public record Watch(long sequence, boolean forgotDeletes) {
    public static final Watch NONE = new Watch(0, false);
  }

  private StagedWrites() {}

  public static Watch watchOf(TableMetadata table, @Nullable String wapId) {
    String text = wapId == null ? null : table.properties().get(WATCH_PREFIX + wapId);
    Matcher watch = WATCH.matcher(String.valueOf(text));
    return watch.matches()
        ? new Watch(Long.parseLong(watch.group(1)), Boolean.parseBoolean(watch.group(2)))
        : Watch.NONE;
  }

  /**
   * Whether a snapshot brings back an archived state that is later than a sequence number. Its
   * ancestors then do not show what was published in that state.
   */
  public static boolean restoresStateAfter(StoredSnapshot snapshot, long sequence) {
    String restored = snapshot.summary(RESTORED_SEQUENCE);
    return restored != null && Long.parseLong(restored) > sequence;
  }

  /** Replaces the watches of all ids, which are in the properties {@code thaw.unpublished.<id>}. */
  public static TableMetadata withWatches(TableMetadata table, Map<String, Watch> watches) {
    Map<String, String> properties = new LinkedHashMap<>(table.properties().values());
    properties.keySet().removeIf(key -> key.startsWith(WATCH_PREFIX));
    watches.forEach(
        (wapId, watch) ->
            properties.put(WATCH_PREFIX + wapId, watch.sequence + "," + watch.forgotDeletes));
    return table.withProperties(properties);
  }

  /** The id of the last snapshot that was staged under an id and is not known to be published. */
  public static @Nullable String lastOf(TableMetadata table, String wapId) {
    return table.properties().get(PREFIX + wapId);
  }

  /** The retained snapshots that were staged under an id, oldest first. */
  public static List<StoredSnapshot> under(History history, String wapId) {
    return history.snapshots().values().stream()
        .filter(snapshot -> wapId.equals(snapshot.summary(CommitTarget.WAP_ID)))
        .sorted(StoredSnapshot.COMMIT_ORDER)
        .toList();
  }

  /** Null removes the record, and the watch. */
  public static TableMetadata withLast(
      TableMetadata table, String wapId, @Nullable Long snapshotId) {
    return snapshotId == null
        ? table.withProperty(PREFIX + wapId, null).withProperty(WATCH_PREFIX + wapId, null)
        : table.withProperty(PREFIX + wapId, snapshotId.toString());
  }

  /** Fails if the last snapshot that was staged under an id has expired. */
  public static void checkRetained(TableMetadata table, String wapId) {
    String last = lastOf(table, wapId);
    if (last != null
        && table.history().snapshots().keySet().stream()
            .noneMatch(id -> id.toString().equals(last))) {
      throw new InvalidInputException(
          ("Snapshot %s, which was staged under the 'wap.id' '%s', has expired, so the writes under"
                  + " that id are incomplete. Stage all of them again under a new id.")
              .formatted(last, wapId));
    }
  }
}
