package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.operation.stream.ChangeRange;
import dev.thaw.internal.operation.stream.ChangeStep;
import dev.thaw.internal.operation.stream.ChangeStepReader;
import dev.thaw.row.CommittedChange;
import dev.thaw.schema.StructType;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changes of each commit in a range of history, with the current schema. Each commit's changes
 * are those of a {@link Diff} from the commit before it. Changes of expired commits are merged into
 * the next retained one. Immutable: each method that narrows it returns a new instance.
 */
public final class Changes {
  private final ReadRequest read;
  private final ChangeRange range;

  Changes(ReadRequest read, ChangeRange range) {
    this.read = read;
    this.range = range;
  }

  /** Starts after this snapshot. */
  public Changes after(long snapshotId) {
    return between(new ChangeRange.Id(snapshotId), range.end());
  }

  public Changes after(String ref) {
    return between(new ChangeRange.Ref(ref), range.end());
  }

  /** Starts with the first commit at or after a time. */
  public Changes since(Instant time) {
    return between(new ChangeRange.Time(time.atZone(ZoneOffset.UTC)), range.end());
  }

  /** Ends with this snapshot. */
  public Changes through(long snapshotId) {
    return between(range.start(), new ChangeRange.Id(snapshotId));
  }

  public Changes through(String ref) {
    return between(range.start(), new ChangeRange.Ref(ref));
  }

  public Changes through(Instant time) {
    return between(range.start(), new ChangeRange.Time(time.atZone(ZoneOffset.UTC)));
  }

  /** Follows this branch instead of {@code main}. */
  public Changes branch(String name) {
    return new Changes(read, new ChangeRange(name, range.start(), range.end(), range.net(), false));
  }

  /** Returns only the net changes from the start to the end, as if they were one commit. */
  public Changes net() {
    return new Changes(
        read, new ChangeRange(range.branch(), range.start(), range.end(), true, false));
  }

  /** See {@link Diff#select}. */
  public Changes select(String... columns) {
    return new Changes(read.select(columns), range);
  }

  /** See {@link Diff#filter}. */
  public Changes filter(Filter filter) {
    return new Changes(read.filter(filter), range);
  }

  /** See {@link Diff#key}. */
  public Changes key(String... columns) {
    return new Changes(read.key(columns), range);
  }

  /** The columns of each row. */
  public StructType columns() {
    return read.columns();
  }

  /** The changes, oldest commit first. Close the stream unless it is read to its end. */
  public Stream<CommittedChange> stream() {
    ReadRequest past = read.recalling(range.recall());
    List<ChangeStep> steps = past.table().explained(() -> range.steps(past.metadata()));
    ChangeStepReader reader =
        new ChangeStepReader(
            past.table(), past.metadata(), steps, past.query(), Workspace.standard());
    Iterator<ChangeStep> unread = steps.iterator();
    // Not flatMap, since an iterator over that would hold a whole commit in memory.
    return ReadRequest.stream(
        Cursor.concat(() -> unread.hasNext() ? open(reader, unread.next()) : null));
  }

  private Cursor<Stream<CommittedChange>> open(ChangeStepReader reader, ChangeStep step) {
    long snapshotId = Objects.requireNonNullElse(step.toId(), -1L);
    return reader
        .read(step.ordinal(), 0, 1)
        .map(read::changesIn)
        .map(batch -> batch.map(change -> new CommittedChange(change, step.ordinal(), snapshotId)));
  }

  private Changes between(ChangeRange.@Nullable Bound start, ChangeRange.@Nullable Bound end) {
    return new Changes(read, new ChangeRange(range.branch(), start, end, range.net(), false));
  }
}
