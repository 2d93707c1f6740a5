package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.StagedWrites;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The snapshots that are staged under each {@code wap.id}. A chain is kept or expired as a whole,
 * since publishing a part of it would silently lose rows.
 */
final class StagedChains {
  private final History history;
  private final RetainedHistory retained;
  private final Map<String, List<StoredSnapshot>> chains = new LinkedHashMap<>();
  // A snapshot that was on a branch is not staged, even if its link to the head has expired.
  private final Set<Long> ordinary = new HashSet<>();
  // By wap.id, the ids of its published snapshots as text.
  private final Map<String, Set<String>> published = new HashMap<>();

  StagedChains(History history, RetainedHistory retained) {
    this.history = history;
    this.retained = retained;
    ordinary.addAll(retained.onBranches());
    history.log().forEach(entry -> ordinary.add(entry.snapshotId()));
    ordinary.addAll(HourlyTags.in(history.refs()).values());
    for (StoredSnapshot snapshot : history.snapshots().values()) {
      String wapId = snapshot.summary(CommitTarget.WAP_ID);
      String copiedFrom = snapshot.summary(CommitTarget.PUBLISHED_WAP_ID);
      if (copiedFrom != null) {
        markPublished(
            copiedFrom, String.valueOf(snapshot.summary(CommitTarget.SOURCE_SNAPSHOT_ID)));
      } else if (wapId != null && ordinary.contains(snapshot.id())) {
        markPublished(wapId, Long.toString(snapshot.id()));
      } else if (wapId != null) {
        chains.computeIfAbsent(wapId, unused -> new ArrayList<>()).add(snapshot);
      }
    }
  }

  /**
   * Keeps the chains of which a part is kept, and the unpublished ones that were written to since a
   * time. An unpublished one also needs the snapshot that it began from.
   */
  void keepWhole(long sinceMillis) {
    chains.forEach(
        (wapId, chain) -> {
          boolean waiting = !published.containsKey(wapId);
          if (chain.stream()
              .anyMatch(
                  snapshot ->
                      retained.has(snapshot.id())
                          || (waiting && snapshot.timestampMillis() >= sinceMillis))) {
            for (StoredSnapshot snapshot : chain) {
              retained.keep(snapshot.id());
              StoredSnapshot parent = history.parentOf(snapshot);
              if (waiting && parent != null) {
                retained.keep(parent.id());
              }
            }
          }
        });
  }

  /** Fails if the retained hold only a part of a chain. */
  void checkWhole() {
    chains.forEach(
        (wapId, chain) -> {
          if (chain.stream().map(snapshot -> retained.has(snapshot.id())).distinct().count() > 1) {
            throw new InvalidInputException(
                ("The snapshots %s are staged together under 'wap.id' '%s'. Expire all of them or"
                        + " none.")
                    .formatted(chain.stream().map(StoredSnapshot::id).toList(), wapId));
          }
        });
  }

  /**
   * Brings the {@link StagedWrites} up to date with other engines: drops the records of what they
   * have published, and records what they staged if it now expires unpublished. For the chains that
   * still wait, it records what the expiring snapshots show.
   */
  TableMetadata recordIn(TableMetadata table, long nowMillis) {
    Map<String, StagedWrites.Watch> watches = new LinkedHashMap<>();
    chains.forEach(
        (wapId, chain) -> {
          if (!published.containsKey(wapId) && retained.has(chain.get(0).id())) {
            watches.put(wapId, watch(table, wapId, chain, nowMillis));
          }
        });
    TableMetadata result = StagedWrites.withWatches(table, watches);
    for (Map.Entry<String, Set<String>> done : published.entrySet()) {
      if (done.getValue().contains(StagedWrites.lastOf(table, done.getKey()))) {
        result = StagedWrites.withLast(result, done.getKey(), null);
      }
    }
    for (Map.Entry<String, List<StoredSnapshot>> chain : chains.entrySet()) {
      String wapId = chain.getKey();
      long last = Collections.max(chain.getValue(), StoredSnapshot.COMMIT_ORDER).id();
      if (!retained.has(last)
          && !published.containsKey(wapId)
          && StagedWrites.lastOf(table, wapId) == null) {
        result = StagedWrites.withLast(result, wapId, last);
      }
    }
    return result;
  }

  /** It advances only if every snapshot since the last expiry is still there to be seen. */
  private StagedWrites.Watch watch(
      TableMetadata table, String wapId, List<StoredSnapshot> chain, long nowMillis) {
    StagedWrites.Watch earlier = StagedWrites.watchOf(table, wapId);
    StoredSnapshot first = Collections.min(chain, StoredSnapshot.COMMIT_ORDER);
    long seen =
        Math.max(
            earlier.sequence(),
            Collections.max(chain, StoredSnapshot.COMMIT_ORDER).sequenceNumber());
    boolean hasGap =
        history.snapshots().values().stream().anyMatch(snapshot -> hidesCommits(snapshot, seen));
    String branch = CommitTarget.stagedFor(first);
    boolean forgot =
        history.ancestry(history.head(history.isBranch(branch) ? branch : History.MAIN)).stream()
            .takeWhile(commit -> !first.isChildOf(commit))
            .anyMatch(
                commit -> DeletedKeyFiles.at(table, branch, commit, nowMillis).files().isEmpty());
    return new StagedWrites.Watch(
        hasGap ? earlier.sequence() : table.lastSequenceNumber(),
        earlier.forgotDeletes() || forgot);
  }

  /** Whether a snapshot follows commits after a sequence number that can no longer be seen. */
  private boolean hidesCommits(StoredSnapshot snapshot, long seen) {
    // Publishing a copy of a chain removes all but its last snapshot, which is no gap in a branch.
    boolean endsChain =
        snapshot.summary(CommitTarget.WAP_CONTINUED) != null && !ordinary.contains(snapshot.id());
    boolean hasLostParent = snapshot.parentId() != null && history.parentOf(snapshot) == null;
    return StagedWrites.restoresStateAfter(snapshot, seen)
        || (hasLostParent && !endsChain && snapshot.sequenceNumber() > seen + 1);
  }

  private void markPublished(String wapId, String snapshotId) {
    published.computeIfAbsent(wapId, unused -> new HashSet<>()).add(snapshotId);
  }
}
