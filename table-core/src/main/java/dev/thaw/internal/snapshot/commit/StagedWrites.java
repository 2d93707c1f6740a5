package dev.thaw.internal.snapshot.commit;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records the last snapshot staged under each {@code wap.id} in the property {@code
 * thaw.staged.<id>}, until it is published. Expiry may remove staged snapshots without a trace, and
 * the rest of the writes under that id must then not be published as if it were all of them.
 */
public final class StagedWrites {
  private static final String PREFIX = "thaw.staged.";

  private StagedWrites() {}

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

  /** Null removes the record. */
  public static TableMetadata withLast(
      TableMetadata table, String wapId, @Nullable Long snapshotId) {
    return table.withProperty(PREFIX + wapId, snapshotId == null ? null : snapshotId.toString());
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
