package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import java.nio.ByteBuffer;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.jspecify.annotations.Nullable;

/** Collects the bounds of a chunk's pages. */
final class ColumnIndexBuilder {
  private static final int HEAP_PER_PAGE = 200;

  private final WrittenColumn column;
  private final ColumnIndex index = new ColumnIndex();
  private @Nullable Object lastLower;
  private @Nullable Object lastUpper;
  private boolean ascending = true;
  private boolean descending = true;
  private boolean hasNaN;
  private long heapBytes;

  ColumnIndexBuilder(WrittenColumn column) {
    this.column = column;
  }

  void add(ValueStats page) {
    hasNaN |= page.nans() > 0;
    byte[] min = {};
    byte[] max = {};
    if (page.min() != null && page.max() != null) {
      Object lower = Bounds.lower(column, page.min());
      Object upper = Bounds.upper(column, page.max());
      trackOrder(lastLower, lower);
      trackOrder(lastUpper, upper);
      lastLower = lower;
      lastUpper = upper;
      min = Bounds.encode(column, lower);
      max = Bounds.encode(column, upper);
    }
    index.addToNull_pages(page.nulls() == page.count());
    index.addToNull_counts(page.nulls());
    index.addToMin_values(ByteBuffer.wrap(min));
    index.addToMax_values(ByteBuffer.wrap(max));
    if (column.type().isFloatingPoint()) {
      index.addToNan_counts(page.nans());
    }
    heapBytes += HEAP_PER_PAGE + min.length + max.length;
  }

  private void trackOrder(@Nullable Object last, Object next) {
    int order = last == null ? 0 : Scalars.compare(last, next);
    ascending &= order <= 0;
    descending &= order >= 0;
  }

  long heapBytes() {
    return heapBytes;
  }

  /** The serialized index; empty if there is a NaN. See {@link Bounds#statistics}. */
  byte[] build() {
    index.setBoundary_order(
        ascending
            ? BoundaryOrder.ASCENDING
            : descending ? BoundaryOrder.DESCENDING : BoundaryOrder.UNORDERED);
    return hasNaN ? new byte[0] : Thrift.toBytes(index);
  }
}
