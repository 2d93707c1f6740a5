package dev.thaw.internal.commit;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.metadata.History;
import dev.thaw.internal.metadata.StoredRef;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a new snapshot goes: onto a branch or, with an audit id, beside it until it is published.
 * The snapshots of one audit id form a chain, so that each write sees the ones before it.
 */
public record Destination(String branch, @Nullable String wapId) implements Serializable {
  /** In a staged snapshot's summary. */
  public static final String WAP_ID = "wap.id";

  /** In the summary of a snapshot that was copied from a staged one. */
  public static final String PUBLISHED_WAP_ID = "published-wap-id";

  public static final Destination MAIN = branch(History.MAIN);

  public static Destination branch(String name) {
    return new Destination(name, null);
  }

  /** The snapshot that a commit builds on. A new branch starts from the current one. */
  public @Nullable StoredSnapshot parentIn(TableMetadata base) {
    History history = base.history();
    StoredRef ref = history.refs().get(branch);
    if (ref != null && !ref.isBranch()) {
      throw new InvalidInputException(
          "'" + branch + "' is a tag, which cannot be written to. Name a branch.");
    }
    StoredSnapshot head = history.head(ref == null ? History.MAIN : branch);
    if (wapId == null) {
      return head;
    } else if (head != null && isPublishedIn(history.ancestry(head), wapId)) {
      throw new InvalidInputException(
          "The changes with 'wap.id' '" + wapId + "' have been published. Choose a new id.");
    }
    return history.snapshots().values().stream()
        .filter(snapshot -> wapId.equals(snapshot.summary(WAP_ID)))
        .max(StoredSnapshot.COMMIT_ORDER)
        .orElse(head);
  }

  public static boolean isPublishedIn(List<StoredSnapshot> ancestry, String wapId) {
    return ancestry.stream()
        .anyMatch(
            snapshot ->
                wapId.equals(snapshot.summary(WAP_ID))
                    || wapId.equals(snapshot.summary(PUBLISHED_WAP_ID)));
  }
}
