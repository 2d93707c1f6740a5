package dev.thaw.internal.operation.refs;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sets or removes one tag or branch exactly once, even if the reply to an attempt is lost. */
public final class RefChange implements MetadataChange {
  /** Decides what the ref becomes; null removes it. */
  @FunctionalInterface
  public interface Rule {
    @Nullable StoredRef apply(TableMetadata base, @Nullable StoredRef existing);
  }

  /** The ref before and after the change, and the history in which it is the latter. */
  public record Outcome(@Nullable StoredRef before, @Nullable StoredRef after, History history) {}

  private final TableHandle table;
  private final String name;
  private final Rule rule;
  private final List<Outcome> inDoubt = new ArrayList<>();
  private @Nullable Outcome outcome;

  private RefChange(TableHandle table, String name, Rule rule) {
    this.table = table;
    this.name = name;
    this.rule = rule;
  }

  public static Outcome commit(TableHandle table, String name, Rule rule) {
    RefChange change = new RefChange(table, name, rule);
    CommitLoop.commit(table, change);
    return requireNonNull(change.outcome);
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    StoredRef existing = base.history().refs().get(name);
    for (Outcome attempt : inDoubt) {
      if (wasCommitted(attempt, base.history())) {
        outcome = attempt;
        return base;
      }
    }
    if (inDoubt.stream()
        .anyMatch(attempt -> !Objects.equals(idOf(attempt.before()), idOf(existing)))) {
      // Doing it again could undo a commit that came after the first time.
      throw new CommitConflictException("Another commit has changed '" + name + "' meanwhile.");
    }
    StoredRef ref = rule.apply(base, existing);
    TableMetadata next = with(table, base, name, ref);
    outcome = new Outcome(existing, ref, next.history());
    return next;
  }

  @Override
  public void keepAttempt() {
    inDoubt.add(requireNonNull(outcome));
  }

  /** The metadata with a ref set or removed. A move of the main branch is logged. */
  static TableMetadata with(
      TableHandle table, TableMetadata base, String name, @Nullable StoredRef ref) {
    History history = base.history();
    Map<String, StoredRef> refs = new LinkedHashMap<>(history.refs());
    refs.compute(name, (key, old) -> ref);
    if (ref == null || !isLogged(name, history.refs().get(name), ref)) {
      return DeletedKeyFiles.copyToProperties(base.withRefs(refs));
    }
    List<History.LogEntry> log = new ArrayList<>(history.log());
    log.add(new History.LogEntry(base.nextTimestamp(table.nowMillis()), ref.snapshotId()));
    return DeletedKeyFiles.copyToProperties(
        base.withHistory(new History(history.snapshots(), refs, log)));
  }

  private static boolean isLogged(String name, @Nullable StoredRef before, StoredRef after) {
    return name.equals(History.MAIN)
        && (before == null || before.snapshotId() != after.snapshotId());
  }

  private boolean wasCommitted(Outcome attempt, History history) {
    StoredRef now = history.refs().get(name);
    StoredRef before = attempt.before();
    StoredRef after = attempt.after();
    if (after == null || now == null) {
      return after == null && now == null;
    } else if (now.snapshotId() == after.snapshotId()) {
      return now.keepsAs(after);
    } else if (isLogged(name, before, after)) {
      // A REST catalog stamps the entry with its own clock, so only its position is reliable.
      List<History.LogEntry> written = attempt.history().log();
      int previous =
          written.size() < 2 ? -1 : history.log().indexOf(written.get(written.size() - 2));
      return (previous >= 0 || written.size() < 2)
          && previous + 1 < history.log().size()
          && history.log().get(previous + 1).snapshotId() == after.snapshotId();
    }
    // It was committed if the branch descends from the new snapshot, but not by way of the old.
    List<Long> line =
        history.ancestry(history.snapshot(now.snapshotId())).stream()
            .map(StoredSnapshot::id)
            .toList();
    int distance = line.indexOf(after.snapshotId());
    return distance >= 0
        && (before == null || !line.subList(0, distance).contains(before.snapshotId()));
  }

  private static @Nullable Long idOf(@Nullable StoredRef ref) {
    return ref == null ? null : ref.snapshotId();
  }
}
