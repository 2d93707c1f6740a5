package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The refs and snapshots of a history that an expiry keeps. */
public final class RetainedHistory {
  private final History history;
  private final Map<String, StoredRef> refs;
  private final Set<Long> ids = new HashSet<>();

  /** Begins with the snapshots that these refs point at. */
  RetainedHistory(History history, Map<String, StoredRef> refs) {
    this.history = history;
    this.refs = new LinkedHashMap<>();
    refs.forEach(this::keepRef);
  }

  /** The refs that have not outlived their {@code max-ref-age-ms}. */
  static Map<String, StoredRef> liveRefs(TableMetadata table, long nowMillis) {
    long tableLimit = table.properties().get(TableProperty.MAX_REF_AGE);
    History history = table.history();
    Map<String, StoredRef> refs = new LinkedHashMap<>(history.refs());
    refs.entrySet()
        .removeIf(
            ref ->
                !ref.getKey().equals(History.MAIN)
                    && nowMillis - history.ref(ref.getKey()).timestampMillis()
                        > Objects.requireNonNullElse(ref.getValue().maxRefAgeMillis(), tableLimit));
    return refs;
  }

  Map<String, StoredRef> refs() {
    return Collections.unmodifiableMap(refs);
  }

  List<StoredRef> branches() {
    return refs.values().stream().filter(StoredRef::isBranch).toList();
  }

  List<StoredSnapshot> ancestry(StoredRef branch) {
    return history.ancestry(history.snapshot(branch.snapshotId()));
  }

  /** The ids of the snapshots that are ancestors of a branch. */
  Set<Long> onBranches() {
    return branches().stream()
        .flatMap(branch -> ancestry(branch).stream())
        .map(StoredSnapshot::id)
        .collect(Collectors.toSet());
  }

  boolean has(long snapshotId) {
    return ids.contains(snapshotId);
  }

  void keep(long snapshotId) {
    ids.add(snapshotId);
  }

  void drop(long snapshotId) {
    ids.remove(snapshotId);
  }

  void keepRef(String name, StoredRef ref) {
    refs.put(name, ref);
    keep(ref.snapshotId());
  }

  /**
   * Iceberg's rule: a branch's ancestors stay until one is both too old and beyond the count. The
   * arguments apply where a branch has no retention of its own.
   */
  void keepAncestors(long minCount, long sinceMillis, long nowMillis) {
    for (StoredRef branch : branches()) {
      Integer ownCount = branch.minSnapshotsToKeep();
      Long ownAge = branch.maxSnapshotAgeMillis();
      long left = ownCount != null ? ownCount : minCount;
      long since = ownAge != null ? nowMillis - ownAge : sinceMillis;
      for (StoredSnapshot snapshot : ancestry(branch)) {
        if (left-- <= 0 && snapshot.timestampMillis() < since) {
          break;
        }
        keep(snapshot.id());
      }
    }
  }

  /**
   * How many entries at the start of the log must go. The rest has no gap, or time travel in other
   * engines would return an earlier snapshot in place of an expired one.
   */
  int logCut() {
    List<History.LogEntry> log = history.log();
    int cut = log.size();
    while (cut > 0
        && has(log.get(cut - 1).snapshotId())
        && history.find(log.get(cut - 1).snapshotId()) != null) {
      cut--;
    }
    return cut;
  }

  /**
   * Keeps all but the first of the log's snapshots that would expire, and returns whether it kept
   * any. Those that were last current before {@code horizonMillis} are not counted, and go alone:
   * they need no copying, so they expire even if every job is too short to archive the others.
   */
  boolean expireAtMost(int count, long horizonMillis) {
    List<History.LogEntry> log = history.log();
    Set<Long> newestFirst = new LinkedHashSet<>();
    int afterHorizon = 0;
    for (int i = log.size() - 1; i >= 0; i--) {
      long id = log.get(i).snapshotId();
      if (!has(id) && history.find(id) != null && newestFirst.add(id)) {
        boolean recent = i + 1 == log.size() || log.get(i + 1).timestampMillis() > horizonMillis;
        afterHorizon += recent ? 1 : 0;
      }
    }
    int kept = afterHorizon < newestFirst.size() ? afterHorizon : Math.max(0, afterHorizon - count);
    return ids.addAll(newestFirst.stream().limit(kept).toList());
  }

  List<StoredSnapshot> expired() {
    return history.snapshots().values().stream().filter(snapshot -> !has(snapshot.id())).toList();
  }

  History toHistory() {
    Map<Long, StoredSnapshot> snapshots = new LinkedHashMap<>(history.snapshots());
    snapshots.keySet().retainAll(ids);
    List<History.LogEntry> log = history.log();
    return new History(
        snapshots, new LinkedHashMap<>(refs), List.copyOf(log.subList(logCut(), log.size())));
  }
}
