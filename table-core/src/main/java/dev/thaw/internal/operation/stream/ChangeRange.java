package dev.thaw.internal.operation.stream;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.Emptied;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A range of a branch's history, as the table of changes reads it.
 *
 * @param start exclusive for a snapshot, inclusive for a time; null for the oldest retained
 *     snapshot
 * @param end inclusive; null for now
 * @param net whether the whole range is one step
 * @param orEarlier whether a time whose snapshot has expired means the retained snapshot before it
 */
public record ChangeRange(
    String branch, @Nullable Bound start, @Nullable Bound end, boolean net, boolean orEarlier) {
  /** One end of a range. */
  public sealed interface Bound {}

  /** A snapshot, by its id. */
  public record Id(long snapshotId) implements Bound {}

  /** The snapshot of a tag or branch. */
  public record Ref(String name) implements Bound {}

  /** A point in time. Errors show times in its zone. */
  public record Time(ZonedDateTime time) implements Bound {}

  /** What the range needs from the archive. */
  public Recall recall() {
    return (start instanceof Time since
            ? Recall.ofChangesSince(since.time().toInstant().toEpochMilli())
            : recallOf(start))
        .and(recallOf(end));
  }

  private static Recall recallOf(@Nullable Bound bound) {
    if (bound instanceof Time at) {
      return Recall.ofTimes(at.time().toInstant().toEpochMilli());
    }
    return bound instanceof Id id ? Recall.ofSnapshots(id.snapshotId()) : Recall.NOTHING;
  }

  /** The steps that may change rows, in order. That includes rollbacks, but not compactions. */
  public List<ChangeStep> steps(TableMetadata metadata) {
    History history = metadata.history();
    StoredSnapshot last = snapshotOf(history, end);
    StepPlanner planner = new StepPlanner(branch, last == null ? null : last.id());
    Position first =
        (start instanceof Time since
                ? ReadStart.atTime(metadata, planner, since.time(), orEarlier)
                : ReadStart.after(history, planner, snapshotOf(history, start)))
            .position();
    checkOrder(history, first, last);
    List<Position> positions =
        net && last != null
            ? List.of(new Position(last.id(), -1))
            : positions(metadata, planner, first);
    List<ChangeStep> steps = new ArrayList<>();
    StoredSnapshot from = StepPlanner.snapshotAt(history, first);
    for (Position position :
        net ? positions.subList(Math.max(0, positions.size() - 1), positions.size()) : positions) {
      StoredSnapshot to = StepPlanner.snapshotAt(history, position);
      if (from == null
          || to == null
          || !(from.id() == to.id() || (to.isChildOf(from) && Differ.keepsRows(to)))) {
        steps.add(
            new ChangeStep(
                steps.size(), from == null ? null : from.id(), to == null ? null : to.id()));
      }
      from = to;
    }
    return steps;
  }

  private List<Position> positions(TableMetadata metadata, StepPlanner planner, Position first) {
    List<Position> all =
        Objects.requireNonNullElseGet(
            fromBeforeLog(metadata.history(), planner, first),
            () -> withDetachedSnapshots(metadata, planner, first));
    if (!(end instanceof Time until)) {
      return all;
    }
    // After a rollback a snapshot occurs twice, so the end is found by time and not by snapshot id.
    History history = metadata.history();
    long millis = until.time().toInstant().toEpochMilli();
    StoredSnapshot oldest = all.isEmpty() ? null : StepPlanner.snapshotAt(history, all.get(0));
    if (planner.head(history) == null && millis >= metadata.lastUpdatedMillis()) {
      // It ends with the empty table, which the log does not show.
      return all;
    } else if (first.snapshotId() == null
        && FirstCommit.isSince(metadata, planner, oldest, millis + 1)) {
      // It ends before the table's first commit.
      return List.of();
    }
    Long endId =
        branch.equals(History.MAIN) && Emptied.at(history, millis) == Emptied.YES
            ? null
            : ReadStart.asOf(history, branch, until.time(), orEarlier).id();
    List<Position> due =
        new ArrayList<>(
            all.stream().takeWhile(position -> timeOf(history, position) <= millis).toList());
    if (!Objects.equals((due.isEmpty() ? first : due.get(due.size() - 1)).snapshotId(), endId)) {
      // The log lacks that state: it is the empty table, or exists only because it is tagged.
      due.add(new Position(endId, millis));
    }
    return due;
  }

  /** Null unless the range starts before the log, and the branch has had its end since. */
  private @Nullable List<Position> fromBeforeLog(
      History history, StepPlanner planner, Position first) {
    List<History.LogEntry> log = planner.log(history);
    StoredSnapshot from = StepPlanner.snapshotAt(history, first);
    DetachedSnapshots detached = new DetachedSnapshots(history, planner);
    long since =
        start instanceof Time at
            ? at.time().toInstant().toEpochMilli()
            : from == null ? Long.MIN_VALUE : detached.lastTimeOf(from) + 1;
    Long endId = planner.endSnapshotId();
    if (log.isEmpty()
        || first.logMillis() >= 0
        || since > log.get(0).timestampMillis()
        || first.isAt(endId)) {
      return null;
    }
    List<Position> states = detached.statesSince(since);
    int count =
        endId == null
            ? states.size()
            : states.stream().map(Position::snapshotId).toList().indexOf(endId) + 1;
    return count == 0 ? null : states.subList(0, count);
  }

  /** Adds the {@link DetachedSnapshots} before the ancestry, which a stream would skip. */
  private List<Position> withDetachedSnapshots(
      TableMetadata metadata, StepPlanner planner, Position first) {
    History history = metadata.history();
    List<Position> known = planner.after(metadata, first, Integer.MAX_VALUE);
    StoredSnapshot oldest = known.isEmpty() ? null : StepPlanner.snapshotAt(history, known.get(0));
    if (oldest == null
        || planner.log(history).stream().anyMatch(entry -> first.isAt(entry.snapshotId()))) {
      return known;
    }
    // After a rollback, the snapshots that it undid are later than the start but not in the range.
    long since = start instanceof Time at ? at.time().toInstant().toEpochMilli() : -1;
    Set<Long> knownIds = known.stream().map(Position::snapshotId).collect(Collectors.toSet());
    return Stream.concat(
            new DetachedSnapshots(history, planner)
                .between(StepPlanner.snapshotAt(history, first), oldest).stream()
                    .filter(kept -> !knownIds.contains(kept.snapshotId()))
                    .filter(kept -> timeOf(history, kept) >= since),
            known.stream())
        .toList();
  }

  private void checkOrder(History history, Position first, @Nullable StoredSnapshot last) {
    if (start instanceof Time since
        && end instanceof Time until
        && since.time().isAfter(until.time())) {
      throw swapped(since, until);
    } else if (start != null
        && end instanceof Time until
        && timeOf(history, first) > until.time().toInstant().toEpochMilli()) {
      throw swapped(start, until);
    } else if (!net && last != null) {
      ReadStart.checkOrder(history, first, last.id());
    }
  }

  private static long timeOf(History history, Position position) {
    StoredSnapshot snapshot = StepPlanner.snapshotAt(history, position);
    return Math.max(position.logMillis(), snapshot == null ? -1 : snapshot.timestampMillis());
  }

  private static InvalidInputException swapped(Bound start, Time end) {
    DateTimeFormatter format = DateTimeFormatter.ISO_OFFSET_DATE_TIME;
    String where =
        start instanceof Time since
            ? "at " + format.format(since.time())
            : "with a snapshot that was last made current";
    return new InvalidInputException(
        "The range starts %s after its end, %s. Swap the two."
            .formatted(where, format.format(end.time())));
  }

  private static @Nullable StoredSnapshot snapshotOf(History history, @Nullable Bound bound) {
    if (bound instanceof Id id) {
      return history.snapshot(id.snapshotId());
    }
    return bound instanceof Ref ref ? history.ref(ref.name()) : null;
  }
}
