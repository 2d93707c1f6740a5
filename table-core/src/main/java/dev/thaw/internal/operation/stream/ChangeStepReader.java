package dev.thaw.internal.operation.stream;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.read.diff.StepsAhead;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the steps of a {@link ChangeRange}, on one thread and in any order. */
public final class ChangeStepReader {
  private final TableMetadata metadata;
  private final List<ChangeStep> steps;
  private final Query query;
  private final Differ differ;
  private final StepsAhead ahead;
  private int following;

  public ChangeStepReader(
      TableHandle table,
      TableMetadata metadata,
      List<ChangeStep> steps,
      Query query,
      Workspace workspace) {
    this.metadata = metadata;
    this.steps = steps;
    this.query = query;
    this.differ = new Differ(table, metadata, workspace);
    this.ahead = new StepsAhead(table, query);
  }

  /** Reads one share. Each change is in exactly one, and the order within it is deterministic. */
  public Cursor<ChangeBatch> read(int ordinal, int share, int shares) {
    // Readers that take turns would each fetch the others' steps.
    if (ordinal == following && shares == 1) {
      ahead.fetch(targetsFrom(ordinal), metadata, ReaderPartition.whole());
    }
    following = ordinal + 1;
    StoredSnapshot from = find(steps.get(ordinal).fromId());
    StoredSnapshot to = find(steps.get(ordinal).toId());
    List<Integer> hashIds =
        query.keyIds().isEmpty() ? Projections.primitiveIds(query.columns()) : query.keyIds();
    return differ.diff(
        from,
        to,
        query,
        shares > 1 && differ.mayRemoveRows(from, to)
            ? new ReaderPartition.ByHash(share, shares, hashIds)
            : new ReaderPartition.ByPosition(share, shares));
  }

  private List<StoredSnapshot> targetsFrom(int ordinal) {
    return steps.subList(ordinal, Math.min(steps.size(), ordinal + StepsAhead.SNAPSHOTS)).stream()
        .flatMap(step -> Stream.ofNullable(find(step.toId())))
        .toList();
  }

  private @Nullable StoredSnapshot find(@Nullable Long id) {
    return id == null ? null : metadata.history().snapshot(id);
  }
}
