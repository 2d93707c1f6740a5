package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.output.Text;
import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.operation.count.RowCounter;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.Retention;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The rows that the commits of one statement add to each table and remove from it. */
public final class WrittenRows implements CommitListeners.Listener, AutoCloseable {
  private static final Duration INTERVAL = Duration.ofSeconds(5);
  private static final Duration MARGIN = Duration.ofMinutes(1);

  private record Target(String name, String location, CommitTarget destination) {
    String describe() {
      return name
          + (destination.branch().equals(History.MAIN) ? "" : ", branch " + destination.branch())
          + (destination.wapId() == null ? "" : ", staged as " + destination.wapId());
    }
  }

  private final JobCounts jobs;
  private final Thread caller = Thread.currentThread();
  private final Map<Target, RowCounter> tallies = new ConcurrentHashMap<>();
  private final Timer timer = new Timer("thaw-row-counts", true);

  /** Open it on the thread that starts the statement, before it does. */
  public WrittenRows(JobCounts jobs) {
    this.jobs = jobs;
    CommitListeners.add(this);
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            tallies.values().forEach(WrittenRows::catchUp);
          }
        },
        INTERVAL.toMillis(),
        INTERVAL.toMillis());
  }

  @Override
  public void committed(@Nullable JobID job, RowCommit commit) {
    if (job == null ? !Thread.currentThread().equals(caller) : !jobs.includes(job)) {
      return;
    }
    RowCounter tally =
        tallies.computeIfAbsent(
            new Target(commit.table().name(), commit.metadata().location(), commit.destination()),
            target -> new RowCounter(Workspace.standard()));
    tally.add(commit);
    // The job waits for the count only if its own clean-up could remove what the count reads.
    if (mayExpireSoon(commit)) {
      catchUp(tally);
    }
  }

  private static boolean mayExpireSoon(RowCommit commit) {
    Retention retention = commit.metadata().properties().retention();
    StoredSnapshot snapshot = commit.snapshot();
    Long parentId = snapshot == null ? null : snapshot.parentId();
    StoredSnapshot parent = parentId == null ? null : commit.metadata().history().find(parentId);
    long shortestLife = Math.min(retention.minAgeMillis(), retention.maxAgeMillis());
    return parent != null
        && retention.isAutomatic()
        && commit.table().nowMillis() + MARGIN.toMillis() - parent.timestampMillis() > shortestLife;
  }

  private static void catchUp(RowCounter tally) {
    try {
      tally.countRemoved();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(WrittenRows.class).info("The count of removed rows is put off", e);
    }
  }

  /**
   * One line per table, such as {@code db.t: 2 rows added, 1 removed}. Call it once the statement's
   * job has stopped.
   */
  public List<String> lines() {
    Stream<String> untouched =
        jobs.insertTargets().stream()
            .filter(
                name -> tallies.keySet().stream().noneMatch(target -> target.name().equals(name)))
            .map(name -> name + ": 0 rows added, 0 removed");
    return Stream.concat(
            tallies.entrySet().stream()
                .map(entry -> entry.getKey().describe() + ": " + describe(entry.getValue())),
            untouched)
        .sorted()
        .toList();
  }

  public boolean hasCommits() {
    return !tallies.isEmpty();
  }

  private static String describe(RowCounter tally) {
    String added = Text.count(tally.added(), "row") + " added";
    try {
      return added + String.format(Locale.ROOT, ", %,d removed", tally.countRemoved());
    } catch (RuntimeException e) {
      // The write has succeeded, and must not look as if it had failed.
      return added
          + ". The removed rows could not be counted: "
          + Objects.requireNonNullElse(e.getMessage(), e.toString());
    }
  }

  @Override
  public void close() {
    CommitListeners.remove(this);
    timer.cancel();
  }
}
