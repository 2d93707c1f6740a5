package dev.thaw.internal.snapshot.commit;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a new snapshot goes: onto a branch or, with a {@code wap.id}, staged for that branch until
 * it is published. The snapshots of one id form a chain, so each write sees the ones before it.
 */
public record CommitTarget(String branch, @Nullable String wapId) implements Serializable {
  /** In a staged snapshot's summary. */
  public static final String WAP_ID = "wap.id";

  /** In the summary of a snapshot that was copied from a staged one. */
  public static final String PUBLISHED_WAP_ID = "published-wap-id";

  /** In the summary of a snapshot that was copied from another. */
  public static final String SOURCE_SNAPSHOT_ID = "source-snapshot-id";

  /** In a staged snapshot's summary: the branch that it is for, unless that is the main one. */
  public static final String WAP_BRANCH = "thaw.wap-branch";

  /** In a staged snapshot's summary, if its parent was staged under the same id. */
  public static final String WAP_CONTINUED = "thaw.wap-continued";

  /** In the summary of a snapshot that was committed to another branch than main: its name. */
  public static final String BRANCH = "thaw.branch";

  public static final CommitTarget MAIN = branch(History.MAIN);

  public static CommitTarget branch(String name) {
    return new CommitTarget(name, null);
  }

  /** The folder for new data and delete files. */
  public static String dataFolder(String tableLocation, TableProperties properties) {
    return properties.get(TableProperty.DATA_PATH, Locations.child(tableLocation, "data"));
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
    } else if (isPublishedIn(history.ancestry(head), wapId)) {
      throw new InvalidInputException(
          "The changes with 'wap.id' '" + wapId + "' have been published. Choose a new id.");
    }
    StagedWrites.checkRetained(base, wapId);
    List<StoredSnapshot> chain = StagedWrites.under(history, wapId);
    StoredSnapshot staged = chain.isEmpty() ? null : chain.get(chain.size() - 1);
    if (staged != null && !stagedFor(staged).equals(branch)) {
      throw new InvalidInputException(
          "The 'wap.id' '%s' holds changes for the branch '%s'. Choose a new id for '%s'."
              .formatted(wapId, stagedFor(staged), branch));
    }
    return staged == null ? head : staged;
  }

  /** The branch that a staged snapshot will be published to. */
  public static String stagedFor(StoredSnapshot staged) {
    return Objects.requireNonNullElse(staged.summary(WAP_BRANCH), History.MAIN);
  }

  public static boolean isPublishedIn(List<StoredSnapshot> ancestry, String wapId) {
    return ancestry.stream()
        .anyMatch(
            snapshot ->
                wapId.equals(snapshot.summary(WAP_ID))
                    || wapId.equals(snapshot.summary(PUBLISHED_WAP_ID)));
  }

  /** The summary entries that say where a new snapshot with this parent has gone. */
  public Map<String, String> summaryAfter(@Nullable StoredSnapshot parent) {
    Map<String, String> summary = new LinkedHashMap<>();
    if (wapId != null) {
      summary.put(WAP_ID, wapId);
      if (!branch.equals(History.MAIN)) {
        summary.put(WAP_BRANCH, branch);
      }
      if (parent != null && wapId.equals(parent.summary(WAP_ID))) {
        summary.put(WAP_CONTINUED, "true");
      }
    } else if (!branch.equals(History.MAIN)) {
      summary.put(BRANCH, branch);
    }
    return summary;
  }
}
