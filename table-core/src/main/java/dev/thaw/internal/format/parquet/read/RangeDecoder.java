package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.ValueDecoder;
import dev.thaw.schema.Type;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Converts a column's statistics to ranges of the requested type, and ignores unreliable ones.
 *
 * @param orderDeclared whether the file declares that bounds follow the order of the column's type
 */
record RangeDecoder(
    StoredColumn column, Type type, ValueConversion conversion, boolean orderDeclared) {
  private static final long UNKNOWN = -1;

  ValueRange ofChunk(Statistics statistics, int rows) {
    long nulls = statistics.isSetNull_count() ? statistics.getNull_count() : UNKNOWN;
    long nans = statistics.isSetNan_count() ? statistics.getNan_count() : UNKNOWN;
    if (statistics.isSetMin_value() && statistics.isSetMax_value()) {
      return range(
          bound(statistics.getMin_value(), orderDeclared),
          bound(statistics.getMax_value(), orderDeclared),
          nulls,
          nans,
          true);
    }
    boolean hasOldBounds = statistics.isSetMin() && statistics.isSetMax();
    return range(
        bound(statistics.getMin(), false),
        bound(statistics.getMax(), false),
        nulls,
        nans,
        hasOldBounds || nulls != rows);
  }

  ValueRange ofPage(ColumnIndex index, int page, int rows) {
    int pages = index.getNull_pagesSize();
    long nulls = index.getNull_countsSize() == pages ? index.getNull_counts().get(page) : UNKNOWN;
    long nans = index.getNan_countsSize() == pages ? index.getNan_counts().get(page) : UNKNOWN;
    if (index.getNull_pages().get(page)) {
      // Some writers mark a page as all null when they only kept no statistics for it.
      return nulls == rows ? ValueRange.only(null) : ValueRange.ANY;
    }
    return range(
        bound(Bytes.copyOf(index.getMin_values().get(page)).array(), orderDeclared),
        bound(Bytes.copyOf(index.getMax_values().get(page)).array(), orderDeclared),
        nulls,
        nans,
        true);
  }

  private ValueRange range(
      @Nullable Object lower, @Nullable Object upper, long nulls, long nans, boolean mayHaveValue) {
    boolean mayHaveNull = column.maxDefinition() > 0 && nulls != 0;
    boolean mayHaveNaN = mayHaveValue && type.isFloatingPoint() && nans != 0;
    if (lower == null || upper == null || Scalars.compare(lower, upper) > 0) {
      return new ValueRange(null, null, mayHaveValue, mayHaveNull, mayHaveNaN);
    }
    // A bound of -0.0 or 0.0 may stand for both.
    return new ValueRange(
        lower.equals(0.0) ? (Object) (-0.0) : lower,
        upper.equals(-0.0) ? (Object) 0.0 : upper,
        true,
        mayHaveNull,
        mayHaveNaN);
  }

  /** Without a declared order, bounds were compared as signed, which is right only for numbers. */
  private boolean isOrdered(boolean declared) {
    return switch (column.physical()) {
      case BOOLEAN, FLOAT, DOUBLE -> true;
      case INT32, INT64 -> declared || !column.isUnsigned();
      case FIXED_LEN_BYTE_ARRAY -> declared && !column.hasOrderOfItsOwn();
      // A truncated decimal is a different number, and truncation cannot be detected.
      case BYTE_ARRAY -> declared && !column.isDecimal() && !column.hasOrderOfItsOwn();
      case INT96 -> false;
    };
  }

  private @Nullable Object bound(byte @Nullable [] plain, boolean declared) {
    if (plain == null
        || !isOrdered(declared)
        || (column.width() > 0 && plain.length != column.width())) {
      return null;
    }
    Vector stored = column.physical().newVector(1);
    if (stored instanceof BytesVector bytes) {
      bytes.append(plain);
    } else {
      ValueDecoder.of(Encoding.PLAIN, column.physical(), column.width(), new ByteSource(plain), 1)
          .read(stored, 1);
    }
    Vector converted = Vector.of(type, 1);
    try {
      conversion.apply(stored, converted);
    } catch (ArithmeticException outOfRange) {
      return null;
    }
    return Scalars.get(type, converted, 0);
  }
}
