package dev.thaw.flink.source.internal.lookup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Converts Flink's lookup keys, so that a key finds the rows that Flink shows as equal to it.
 * Unlike a writer, it takes any value: one that its column cannot hold just has no row.
 */
public final class ProbeKeys implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MICROS_PER_MILLI = 1000;

  private final StructType columns;
  private final RowType declared;
  private final transient Type[] types;
  private final transient RowData.FieldGetter[] getters;

  /** {@code declared} has Flink's types of these columns. */
  public ProbeKeys(StructType columns, RowType declared) {
    this.columns = columns;
    this.declared = declared;
    this.types = new Type[columns.size()];
    this.getters = new RowData.FieldGetter[columns.size()];
    for (int i = 0; i < types.length; i++) {
      types[i] = columns.field(i).type();
      getters[i] = RowData.createFieldGetter(declared.getTypeAt(i).copy(true), i);
      if (types[i].isNested()) {
        throw new InvalidInputException(
            "Column '%s' has the nested type %s and cannot be looked up. Join on primitive columns."
                .formatted(columns.field(i).name(), types[i]));
      }
    }
  }

  /** The columns in which Flink takes several stored values as equal, with the step of times. */
  public Map<Integer, Long> rounding() {
    Map<Integer, Long> steps = new HashMap<>();
    for (int i = 0; i < types.length; i++) {
      Field field = columns.field(i);
      long step = stepOf(field.type(), declared.getTypeAt(i));
      if (step > 1 || field.type().isFloatingPoint()) {
        steps.put(field.id(), step);
      }
    }
    return steps;
  }

  private static long stepOf(Type stored, LogicalType shown) {
    return switch (stored.kind()) {
      case TIME -> MICROS_PER_MILLI;
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          TimeUnits.unitsPerSecond(stored)
              / (long) Math.pow(10, LogicalTypeChecks.getPrecision(shown));
      default -> 1;
    };
  }

  /** Makes a key the batch's only row. Returns false if no row can equal it. */
  boolean trySet(Batch probe, RowData key) {
    probe.clear();
    for (int i = 0; i < types.length; i++) {
      // A constant may have a narrower type than its column, on which a typed getter would fail.
      Object value =
          key instanceof GenericRowData row ? row.getField(i) : getters[i].getFieldOrNull(key);
      if (value == null || !tryAppend(types[i], value, probe.column(i))) {
        return false;
      }
    }
    probe.endRow();
    return true;
  }

  private static boolean tryAppend(Type type, Object value, Vector out) {
    switch (type.kind()) {
      case BOOLEAN -> ((IntVector) out).append((Boolean) value ? 1 : 0);
      case INT, DATE -> {
        long number = ((Number) value).longValue();
        ((IntVector) out).append((int) number);
        return number == (int) number;
      }
      case LONG -> ((LongVector) out).append(((Number) value).longValue());
      case FLOAT -> {
        // Adding zero turns -0.0 into 0.0. NaN equals nothing.
        double number = ((Number) value).doubleValue() + 0.0;
        ((IntVector) out).append(Float.floatToIntBits((float) number));
        return number == (float) number;
      }
      case DOUBLE -> {
        double number = ((Number) value).doubleValue() + 0.0;
        ((LongVector) out).append(Double.doubleToLongBits(number));
        return !Double.isNaN(number);
      }
      case DECIMAL -> {
        return tryAppendDecimal((DecimalType) type, (DecimalData) value, out);
      }
      case TIME -> ((LongVector) out).append(((Number) value).longValue() * MICROS_PER_MILLI);
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS -> {
        return tryAppendTimestamp(type, (TimestampData) value, (LongVector) out);
      }
      case STRING -> appendString((StringData) value, (BytesVector) out);
      case UUID, FIXED, BINARY -> ((BytesVector) out).append((byte[]) value);
      default -> {
        // A column of the type unknown holds only nulls.
        return false;
      }
    }
    return true;
  }

  private static boolean tryAppendDecimal(DecimalType type, DecimalData value, Vector out) {
    if (value.isCompact() && value.scale() == type.scale() && out instanceof LongVector narrow) {
      narrow.append(value.toUnscaledLong());
      return true;
    }
    BigDecimal scaled = value.toBigDecimal().setScale(type.scale(), RoundingMode.DOWN);
    if (scaled.compareTo(value.toBigDecimal()) != 0 || scaled.precision() > type.precision()) {
      return false;
    }
    Decimals.append(out, scaled);
    return true;
  }

  private static boolean tryAppendTimestamp(Type type, TimestampData value, LongVector out) {
    long second = Math.floorDiv(value.getMillisecond(), 1000);
    int nanos =
        Math.floorMod(value.getMillisecond(), 1000) * 1_000_000 + value.getNanoOfMillisecond();
    try {
      out.append(TimeUnits.toUnits(type, second, nanos));
      return true;
    } catch (ArithmeticException tooFineOrOutOfRange) {
      return false;
    }
  }

  private static void appendString(StringData value, BytesVector out) {
    if (value instanceof BinaryStringData binary) {
      int length = binary.getSizeInBytes();
      int start = out.appendUnfilled(length);
      BinarySegmentUtils.copyToBytes(
          binary.getSegments(), binary.getOffset(), out.data(), start, length);
    } else {
      out.append(value.toBytes());
    }
  }

  private Object readResolve() {
    return new ProbeKeys(columns, declared);
  }
}
