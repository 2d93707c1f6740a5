package dev.thaw.internal.operation.stream;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyHash;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.consumer.Inheritance;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.List;

/**
 * Picks, from the step of an earlier lane, the changes that are still due in one {@link
 * Inheritance.Part}. It must get all of the step's batches, in order.
 */
final class PartFilter {
  private final Inheritance.Part part;
  private final Query query;
  private final int width;
  private final KeyCodec hashed;
  private final long[] toSkip;
  private final ByteBuilder key = new ByteBuilder();
  private long seen;

  PartFilter(Inheritance.Part part, Query query, Layout tableLayout) {
    List<Integer> hashIds = part.origin().layout().hashIds();
    StructType columns = Projections.plus(query.columns(), hashIds, tableLayout);
    this.part = part;
    this.query = query.select(columns);
    this.width = query.columns().size();
    this.hashed = new KeyCodec(columns, hashIds);
    this.toSkip = part.counts().stream().mapToLong(Inheritance.Count::emitted).toArray();
  }

  /**
   * Whether the rows that this lane has counted are the same with the hashed columns added. They
   * are not if a query without a key has stopped selecting one, since fewer rows then cancel out.
   */
  static boolean canTakeOver(Lane lane, Query query) {
    return lane.emitted() == 0
        || lane.inherited() != null
        || lane.layout().kind() == LaneLayout.Kind.KEYED
        || Projections.primitiveIds(query.columns()).containsAll(lane.layout().hashIds());
  }

  /** The query to read the step with. */
  Query query() {
    return query;
  }

  ChangeBatch due(ChangeBatch batch) {
    KeyCodec.Encoder keys = hashed.over(batch.rows());
    LaneLayout layout = part.origin().layout();
    int first = layout.firstSlice(part.origin().index());
    int slices = layout.lastSlice(part.origin().index()) - first + 1;
    // An origin takes appends by file, whatever their hash, so that is folded into its slices.
    boolean folds = layout.kind() == LaneLayout.Kind.APPENDS;
    int[] rows = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++, seen++) {
      int hash = KeyHash.slice(keys.keyOf(row, key));
      int slice = folds ? first + hash % slices : hash;
      if (seen >= part.origin().emitted() && isDue(slice)) {
        rows[count++] = row;
      }
    }
    return new ChangeBatch(
        batch.rows().firstColumns(width).select(rows, count),
        Arrays.stream(rows, 0, count)
            .mapToObj(row -> batch.kinds()[row])
            .toArray(ChangeKind[]::new));
  }

  private boolean isDue(int slice) {
    // Each count covers the slices of the next.
    for (int i = 0; i < toSkip.length; i++) {
      Inheritance.Count count = part.counts().get(i);
      if (slice < count.firstSlice() || slice > count.lastSlice() || toSkip[i]-- > 0) {
        return false;
      }
    }
    return part.overlaps(slice, slice);
  }
}
