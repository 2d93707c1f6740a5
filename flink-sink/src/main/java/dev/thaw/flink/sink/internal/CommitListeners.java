package dev.thaw.flink.sink.internal;

import dev.thaw.internal.operation.count.RowCommit;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;

/**
 * Reports commits to a program that runs Flink in its own process. Flink's accumulators cannot do
 * that, since a job that is cancelled or fails returns none.
 */
public final class CommitListeners {
  /** Called on the thread that committed. It must not throw. */
  public interface Listener {
    /** The job is null for a statement that needs none, and so commits on its caller's thread. */
    void committed(@Nullable JobID job, RowCommit commit);
  }

  private static final List<Listener> LISTENERS = new CopyOnWriteArrayList<>();

  private CommitListeners() {}

  public static void add(Listener listener) {
    LISTENERS.add(listener);
  }

  public static void remove(Listener listener) {
    LISTENERS.remove(listener);
  }

  public static void announce(@Nullable JobID job, RowCommit commit) {
    LISTENERS.forEach(listener -> listener.committed(job, commit));
  }
}
