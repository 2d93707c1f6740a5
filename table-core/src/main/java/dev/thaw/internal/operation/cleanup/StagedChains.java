package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The snapshots that are staged under each audit id. A chain stays or goes whole, since publishing
 * a part of it would lose rows in silence.
 */
final class StagedChains {
  private final History history;
  private final RetainedHistory survivors;
  private final Map<String, List<StoredSnapshot>> chains = new LinkedHashMap<>();
  private final Set<String> published = new HashSet<>();

  StagedChains(History history, RetainedHistory survivors) {
    this.history = history;
    this.survivors = survivors;
    // What has been on a branch is ordinary history, even if a gap now parts it from the head.
    Set<Long> ordinary = new HashSet<>(survivors.onBranches());
    history.log().forEach(entry -> ordinary.add(entry.snapshotId()));
    ordinary.addAll(HourlyTags.in(history.refs()).values());
    for (StoredSnapshot snapshot : history.snapshots().values()) {
      String wapId = snapshot.summary(CommitTarget.WAP_ID);
      String copiedFrom = snapshot.summary(CommitTarget.PUBLISHED_WAP_ID);
      if (copiedFrom != null) {
        published.add(copiedFrom);
      } else if (wapId != null && ordinary.contains(snapshot.id())) {
        published.add(wapId);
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
          boolean waiting = !published.contains(wapId);
          if (chain.stream()
              .anyMatch(
                  snapshot ->
                      survivors.has(snapshot.id())
                          || (waiting && snapshot.timestampMillis() >= sinceMillis))) {
            for (StoredSnapshot snapshot : chain) {
              survivors.keep(snapshot.id());
              StoredSnapshot parent = history.parentOf(snapshot);
              if (waiting && parent != null) {
                survivors.keep(parent.id());
              }
            }
          }
        });
  }

  /** Fails if the survivors hold only a part of a chain. */
  void checkWhole() {
    chains.forEach(
        (wapId, chain) -> {
          if (chain.stream().map(snapshot -> survivors.has(snapshot.id())).distinct().count() > 1) {
            throw new InvalidInputException(
                "The snapshots "
                    + chain.stream().map(StoredSnapshot::id).toList()
                    + " are staged together under 'wap.id' '"
                    + wapId
                    + "'. Expire all of them or none.");
          }
        });
  }
}
