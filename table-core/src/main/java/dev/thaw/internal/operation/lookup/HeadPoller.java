package dev.thaw.internal.operation.lookup;

import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.SchemaConflict;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.UniqueKeyMark;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says which snapshot a probe must see. Halfway through the interval, a probe starts a poll on
 * another thread. Past the interval, probes wait for it, so a catalog that fails or hangs never
 * causes stale rows. Without probes, nothing is polled.
 */
final class HeadPoller implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HeadPoller.class);

  /**
   * The result of a poll.
   *
   * @param newest the snapshot that the plan asks for; null for a table without rows
   * @param scanned the snapshot to read for it, which differs if another engine has dropped its
   *     deletes
   * @param unique whether the summaries prove that it holds each of the plan's unique keys once
   */
  record Head(
      TableMetadata metadata,
      @Nullable StoredSnapshot newest,
      @Nullable StoredSnapshot scanned,
      boolean unique,
      long seenNanos) {}

  private final TableHandle table;
  private final TableLookup.Plan plan;
  private final LongSupplier clock;
  private final long intervalNanos;
  private final ExecutorService thread;
  private @Nullable Future<Head> pending;
  private long freshNanos;

  HeadPoller(TableHandle table, TableLookup.Plan plan, LongSupplier clock) {
    this.table = table;
    this.plan = plan;
    this.clock = clock;
    this.intervalNanos =
        plan.version() instanceof TableLookup.Newest newest
            ? TimeUnit.NANOSECONDS.convert(newest.interval())
            : Long.MAX_VALUE;
    this.thread =
        Executors.newSingleThreadExecutor(
            work -> {
              Thread poller = new Thread(work, "Lookup poller for " + table.name());
              poller.setDaemon(true);
              return poller;
            });
  }

  /** Returns null while the head in use is fresh enough. */
  @Nullable Head after(Head inUse) {
    long age = clock.getAsLong() - freshNanos;
    if (age < intervalNanos / 2) {
      return null;
    }
    Future<Head> poll = pending != null ? pending : thread.submit(() -> poll(inUse));
    pending = poll;
    if (age < intervalNanos && !poll.isDone()) {
      return null;
    }
    pending = null;
    Head head = await(poll);
    // After a pause in the probes, the result of that poll is itself too old.
    return clock.getAsLong() - head.seenNanos() < intervalNanos ? head : poll(head);
  }

  /** Polls on this thread. */
  Head now() {
    if (pending != null) {
      pending.cancel(false);
      pending = null;
    }
    return poll(null);
  }

  /**
   * Starts a head's interval. The time spent on moving to it does not count, or a slow move would
   * leave no time for probes.
   */
  void use(Head head, long movingNanos) {
    freshNanos = head.seenNanos() + movingNanos;
  }

  private static Head await(Future<Head> poll) {
    try {
      return poll.get();
    } catch (InterruptedException e) {
      throw cancelled();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  private Head poll(@Nullable Head before) {
    for (int failures = 1; ; failures++) {
      try {
        return headOf(table.refresh(), before);
      } catch (StorageException | MissingFileException e) {
        if (!(plan.version() instanceof TableLookup.Newest newest)
            || (newest.maxFailures() >= 0 && failures > newest.maxFailures())) {
          throw e;
        }
        LOG.warn("Cannot look for new commits of table {}; trying again", table.name(), e);
      }
      try {
        TimeUnit.NANOSECONDS.sleep(Math.min(intervalNanos, TimeUnit.MINUTES.toNanos(1)));
      } catch (InterruptedException e) {
        throw cancelled();
      }
    }
  }

  private static CancellationException cancelled() {
    Thread.currentThread().interrupt();
    return new CancellationException("The look-up was cancelled.");
  }

  private Head headOf(TableMetadata metadata, @Nullable Head before) {
    table.checkSameTable(plan.tableUuid(), metadata);
    StoredSnapshot newest = snapshotIn(metadata);
    if (before != null && Objects.equals(newest, before.newest())) {
      return new Head(metadata, newest, before.scanned(), before.unique(), clock.getAsLong());
    }
    StoredSnapshot scanned = null;
    if (newest != null) {
      if (plan.version() instanceof TableLookup.Newest) {
        SchemaConflict.check(plan.read(), metadata, newest);
      }
      scanned = DroppedDeletes.toScan(table, metadata, newest);
      // Fills the cache, so that probes do not wait for this file.
      table.manifests().manifestsOf(scanned);
    }
    List<Integer> key = plan.uniqueIds();
    boolean unique = key.isEmpty() || UniqueKeyMark.staysUnique(metadata, key, null, scanned);
    return new Head(metadata, newest, scanned, unique, clock.getAsLong());
  }

  private @Nullable StoredSnapshot snapshotIn(TableMetadata metadata) {
    if (plan.version() instanceof TableLookup.Newest newest) {
      return ReadStart.latest(metadata.history(), new StepPlanner(newest.branch(), null));
    }
    Long id = ((TableLookup.Fixed) plan.version()).snapshotId();
    return id == null ? null : metadata.history().snapshot(id);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
