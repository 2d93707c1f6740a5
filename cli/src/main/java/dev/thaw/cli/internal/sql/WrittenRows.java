package dev.thaw.cli.internal.sql;

import dev.thaw.flink.sink.internal.CommitListeners;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.operation.count.StatementRowCounts;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** Listens for the commits of one statement, and counts the rows that they add and remove. */
public final class WrittenRows implements CommitListeners.Listener, AutoCloseable {
  private static final long INTERVAL_SECONDS = 5;

  private final JobCounts jobs;
  private final Thread caller = Thread.currentThread();
  private final StatementRowCounts counts = new StatementRowCounts();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("thaw-row-counts"));

  /** Must be created before the statement starts, on the thread that starts it. */
  public WrittenRows(JobCounts jobs) {
    this.jobs = jobs;
    // A statement that is skipped must not report the tables of the one before it.
    jobs.reset();
    CommitListeners.add(this);
    var unused =
        timer.scheduleWithFixedDelay(
            counts::catchUp, INTERVAL_SECONDS, INTERVAL_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public void committed(@Nullable JobID job, RowCommit commit) {
    if (job == null ? Thread.currentThread().equals(caller) : jobs.includes(job)) {
      counts.add(commit);
    }
  }

  /** Returns one line per written table. Call it after the statement's job has stopped. */
  public List<String> lines() {
    return counts.lines(jobs.insertTargets());
  }

  public boolean hasCommits() {
    return counts.hasCommits();
  }

  @Override
  public void close() {
    CommitListeners.remove(this);
    timer.shutdown();
  }
}
