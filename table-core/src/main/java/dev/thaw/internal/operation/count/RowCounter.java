package dev.thaw.internal.operation.count;

import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Types;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the rows that some commits to one table added and removed. Safe for several threads.
 *
 * <p>A writer knows the rows that it added, but not how many its deletes removed. That is the added
 * rows minus the growth of the table, which a diff with no columns gives. Consecutive commits share
 * one diff, so counting keeps up with a stream.
 */
public final class RowCounter {
  /** The commits after {@code from}, up to and including {@code to}. */
  private record Span(StoredSnapshot from, StoredSnapshot to, RowCommit last, long added) {}

  private final Workspace workspace;
  private final Deque<Span> uncounted = new ArrayDeque<>();
  private final Object counting = new Object();
  private @Nullable StoredSnapshot newest;
  private long added;
  private long removed;
  private @Nullable ThawException permanentFailure;

  public RowCounter(Workspace workspace) {
    this.workspace = workspace;
  }

  /** Reads nothing, and does not wait for {@link #countRemoved}. */
  public synchronized void add(RowCommit commit) {
    StoredSnapshot snapshot = commit.snapshot();
    // A task that runs again finds its earlier commit.
    if (snapshot == null || (newest != null && newest.id() == snapshot.id())) {
      return;
    }
    newest = snapshot;
    added += commit.addedRows();
    Span last = uncounted.peekLast();
    Long parentId = snapshot.parentId();
    if (parentId == null || snapshot.operation().equals("append") || permanentFailure != null) {
      return;
    } else if (last != null && snapshot.isChildOf(last.to())) {
      uncounted.removeLast();
      uncounted.addLast(new Span(last.from(), snapshot, commit, last.added() + commit.addedRows()));
      return;
    }
    try {
      StoredSnapshot parent = commit.metadata().history().snapshot(parentId);
      uncounted.addLast(new Span(parent, snapshot, commit, commit.addedRows()));
    } catch (ThawException e) {
      permanentFailure = e;
    }
  }

  public synchronized long added() {
    return added;
  }

  /**
   * The rows that the commits so far have removed. It reads the snapshots before them, so call it
   * before those expire. After a failure, another call tries again.
   */
  public long countRemoved() {
    synchronized (counting) {
      for (Span span = take(); span != null; span = take()) {
        try {
          removed += span.added() - growth(span);
        } catch (RuntimeException e) {
          putBack(span, e);
          throw e;
        }
      }
      return removed;
    }
  }

  private synchronized @Nullable Span take() {
    if (permanentFailure != null) {
      throw permanentFailure;
    }
    return uncounted.pollFirst();
  }

  private synchronized void putBack(Span span, RuntimeException failure) {
    if (failure instanceof MissingFileException expired) {
      permanentFailure = expired;
      uncounted.clear();
    } else {
      uncounted.addFirst(span);
    }
  }

  private long growth(Span span) {
    ManifestCache manifests = span.last().table().manifests();
    Long before = listedRows(manifests.manifestsOf(span.from()));
    Long after = listedRows(manifests.manifestsOf(span.to()));
    return before != null && after != null ? after - before : growthByDiff(span);
  }

  /** A snapshot's rows, if its manifest list is enough to count them. */
  private static @Nullable Long listedRows(List<Manifest> manifests) {
    long rows = 0;
    for (Manifest manifest : manifests) {
      Manifest.Counts counts = manifest.counts();
      if (counts == null || (manifest.holdsDeletes() && counts.liveRows() > 0)) {
        return null;
      }
      rows += counts.liveRows();
    }
    return rows;
  }

  private long growthByDiff(Span span) {
    Differ differ = new Differ(span.last().table(), span.last().metadata(), workspace);
    Query noColumns = Query.scan(Types.struct(), Condition.always());
    long growth = 0;
    try (Cursor<ChangeBatch> changes = differ.diff(span.from(), span.to(), noColumns)) {
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        for (ChangeKind kind : batch.kinds()) {
          growth += kind.adds() ? 1 : -1;
        }
      }
    }
    return growth;
  }
}
