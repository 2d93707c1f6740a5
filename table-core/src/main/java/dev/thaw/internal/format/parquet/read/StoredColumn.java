package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.Physical;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * A primitive column of a file. Its meaning may be given by a logical type or by the older
 * converted type.
 *
 * @param index its place in each row group
 */
record StoredColumn(
    int index,
    List<String> path,
    SchemaElement element,
    Physical physical,
    int maxDefinition,
    int maxRepetition) {
  int width() {
    return physical.width(element);
  }

  boolean isRepeated() {
    return maxRepetition > 0;
  }

  LogicalType logical() {
    return element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
  }

  boolean is(ConvertedType... types) {
    return Arrays.asList(types).contains(element.getConverted_type());
  }

  boolean isAlwaysNull() {
    return logical().isSetUNKNOWN();
  }

  /** Whether the column holds bytes that do not sort bytewise. */
  boolean hasOrderOfItsOwn() {
    return logical().isSetFLOAT16() || is(ConvertedType.INTERVAL);
  }

  boolean isDate() {
    return logical().isSetDATE() || is(ConvertedType.DATE);
  }

  boolean isDecimal() {
    return logical().isSetDECIMAL() || is(ConvertedType.DECIMAL);
  }

  int precision() {
    return logical().isSetDECIMAL()
        ? logical().getDECIMAL().getPrecision()
        : element.getPrecision();
  }

  int scale() {
    return logical().isSetDECIMAL() ? logical().getDECIMAL().getScale() : element.getScale();
  }

  boolean isUnsigned() {
    return logical().isSetINTEGER()
        ? !logical().getINTEGER().isIsSigned()
        : is(
            ConvertedType.UINT_8,
            ConvertedType.UINT_16,
            ConvertedType.UINT_32,
            ConvertedType.UINT_64);
  }

  /** The units per second of a time or timestamp; 0 for any other type. */
  long unitsPerSecond() {
    if (logical().isSetTIME() || logical().isSetTIMESTAMP()) {
      var unit =
          logical().isSetTIME()
              ? logical().getTIME().getUnit()
              : logical().getTIMESTAMP().getUnit();
      MalformedException.check(unit.isSet(), "a time has an unknown unit");
      return unit.isSetMILLIS() ? 1_000 : unit.isSetMICROS() ? 1_000_000 : 1_000_000_000;
    } else if (is(ConvertedType.TIME_MILLIS, ConvertedType.TIMESTAMP_MILLIS)) {
      return 1_000;
    }
    return is(ConvertedType.TIME_MICROS, ConvertedType.TIMESTAMP_MICROS) ? 1_000_000 : 0;
  }

  String name() {
    return String.join(".", path);
  }

  String describeType() {
    String stored =
        physical == Physical.FIXED_LEN_BYTE_ARRAY
            ? physical + "(" + width() + ")"
            : physical.name();
    if (isDecimal()) {
      return stored + " decimal(" + precision() + ", " + scale() + ")";
    }
    return element.isSetConverted_type() ? stored + " " + element.getConverted_type() : stored;
  }
}
