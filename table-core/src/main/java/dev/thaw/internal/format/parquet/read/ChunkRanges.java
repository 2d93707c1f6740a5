package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.ByteSource;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.internal.format.parquet.encoding.ValueDecoder;
import dev.thaw.internal.format.parquet.read.ValueConversions.ValueConversion;
import dev.thaw.io.InputFile;
import dev.thaw.schema.Type;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Value ranges of the requested type, from a chunk's statistics and column index. Unreliable
 * statistics are ignored, and the index is read on first use.
 */
final class ChunkRanges {
  private static final long UNKNOWN = -1;

  record PageRange(ValueRange range, int endRow) {}

  private record Pages(ColumnIndex index, PageLocations locations) {}

  private final InputFile file;
  private final StoredRowGroup group;
  private final StoredColumn column;
  private final Type type;
  private final ValueConversion conversion;
  private final boolean orderDeclared;
  private final ValueRange whole;
  private boolean pagesRead;
  private @Nullable Pages pages;

  ChunkRanges(
      InputFile file,
      Footer footer,
      StoredRowGroup group,
      StoredColumn column,
      Type type,
      ValueConversion conversion) {
    this.file = file;
    this.group = group;
    this.column = column;
    this.type = type;
    this.conversion = conversion;
    this.orderDeclared = footer.declaresOrder(column);
    Statistics statistics = group.chunk(column).getMeta_data().getStatistics();
    whole = statistics == null ? ValueRange.ANY : decode(statistics, group.rowCount());
  }

  ValueRange ofChunk() {
    return whole;
  }

  /** The range of the page that holds a row. */
  PageRange at(int row) {
    if (!pagesRead) {
      pages = readPages();
      pagesRead = true;
    }
    if (pages == null) {
      return new PageRange(whole, group.endRow());
    }
    int page = pages.locations().pageOf(row);
    int endRow = pages.locations().endRow(page);
    return new PageRange(
        decode(pages.index(), page, endRow - pages.locations().firstRow(page)), endRow);
  }

  private @Nullable Pages readPages() {
    ColumnChunk chunk = group.chunk(column);
    if (chunk.getColumn_index_offset() <= 0 || chunk.getColumn_index_length() <= 0) {
      return null;
    }
    PageLocations locations = PageLocations.read(file, group, chunk);
    if (locations == null || locations.count() == 1) {
      return null;
    }
    ByteSource bytes =
        PageLocations.indexBytes(
            file, group, chunk.getColumn_index_offset(), chunk.getColumn_index_length());
    ColumnIndex index = Thrift.read(bytes, new ColumnIndex());
    int count = locations.count();
    MalformedException.check(
        index.getNull_pagesSize() == count
            && index.getMin_valuesSize() == count
            && index.getMax_valuesSize() == count,
        "a column index does not match its offset index");
    return new Pages(index, locations);
  }

  private ValueRange decode(Statistics statistics, int rows) {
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

  private ValueRange decode(ColumnIndex index, int page, int rows) {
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
