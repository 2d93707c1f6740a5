package dev.thaw.flink.common.internal.row;

import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Appends decimals. In a generic row, a value's scale may differ from the declared one. */
final class DecimalAppender implements ValueAppender {
  private final TypePair pair;
  private final DecimalType type;
  private final int declaredPrecision;
  private final long compactLimit;

  DecimalAppender(TypePair pair) {
    this.pair = pair;
    this.type = (DecimalType) pair.table();
    this.declaredPrecision = LogicalTypeChecks.getPrecision(pair.flink());
    this.compactLimit =
        BigInteger.TEN.pow(Math.min(type.precision(), Vector.MAX_LONG_DIGITS)).longValueExact();
  }

  @Override
  public void append(RowData row, int position, Vector out) {
    DecimalData value = row.getDecimal(position, declaredPrecision, type.scale());
    if (value == null) {
      // A binary row returns null for a number beyond the declared precision.
      throw pair.cannotStore("a number with more digits than " + pair.flink());
    } else if (!fitsAsLong(value)) {
      Decimals.append(out, exactly(value.toBigDecimal()));
    } else if (out instanceof LongVector narrow) {
      narrow.append(value.toUnscaledLong());
    } else {
      appendWide(value.toUnscaledLong(), (BytesVector) out);
    }
  }

  private boolean fitsAsLong(DecimalData value) {
    return value.isCompact()
        && value.scale() == type.scale()
        && value.toUnscaledLong() > -compactLimit
        && value.toUnscaledLong() < compactLimit;
  }

  private BigDecimal exactly(BigDecimal value) {
    BigDecimal scaled = value.setScale(type.scale(), RoundingMode.DOWN);
    if (scaled.compareTo(value) != 0 || scaled.precision() > type.precision()) {
      throw pair.cannotStore(value.toPlainString());
    }
    return scaled;
  }

  private static void appendWide(long unscaled, BytesVector out) {
    int start = out.appendUnfilled(Decimals.WIDE_BYTES);
    long rest = unscaled;
    for (int i = start + Decimals.WIDE_BYTES - 1; i >= start; i--) {
      out.data()[i] = (byte) rest;
      rest >>= Byte.SIZE;
    }
  }
}
