package dev.thaw.internal.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.data.value.Decimals;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.format.avro.FieldDecoders.FieldDecoder;
import dev.thaw.schema.DecimalType;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.Type;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Decoders of primitive values, with Iceberg's type promotions. */
final class PrimitiveDecoders {
  private static final FieldDecoder INT =
      (in, out) -> ((IntVector) out).append(in.decoder().readInt());
  // Avro encodes ints and longs alike.
  private static final FieldDecoder LONG =
      (in, out) -> ((LongVector) out).append(in.decoder().readLong());
  private static final FieldDecoder BOOLEAN =
      (in, out) -> ((IntVector) out).append(in.decoder().readBoolean() ? 1 : 0);
  private static final FieldDecoder FLOAT =
      (in, out) -> ((IntVector) out).append(Float.floatToIntBits(in.decoder().readFloat()));
  private static final FieldDecoder DOUBLE =
      (in, out) -> ((LongVector) out).append(Double.doubleToLongBits(in.decoder().readDouble()));
  private static final FieldDecoder FLOAT_AS_DOUBLE =
      (in, out) -> ((LongVector) out).append(Double.doubleToLongBits(in.decoder().readFloat()));

  private PrimitiveDecoders() {}

  /** Returns null if the stored type cannot be read as the wanted one. */
  static @Nullable FieldDecoder of(Schema stored, Type wanted) {
    Schema.Type physical = stored.getType();
    String logical = Objects.requireNonNullElse(stored.getProp(AvroSchemas.LOGICAL_TYPE), "");
    boolean integral = physical == Schema.Type.INT || physical == Schema.Type.LONG;
    boolean fixed = physical == Schema.Type.FIXED;
    boolean bytes = fixed || physical == Schema.Type.BYTES || physical == Schema.Type.STRING;
    return switch (wanted.kind()) {
      case BOOLEAN -> physical == Schema.Type.BOOLEAN ? BOOLEAN : null;
      case INT -> physical == Schema.Type.INT ? INT : null;
      case DATE ->
          physical == Schema.Type.INT && (logical.isEmpty() || logical.equals("date")) ? INT : null;
      case LONG -> integral ? LONG : null;
      case FLOAT -> physical == Schema.Type.FLOAT ? FLOAT : null;
      case DOUBLE ->
          physical == Schema.Type.DOUBLE
              ? DOUBLE
              : physical == Schema.Type.FLOAT ? FLOAT_AS_DOUBLE : null;
      case TIME -> integral ? time(physical, logical) : null;
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          integral ? timestamp(physical, logical, wanted) : null;
      case STRING, BINARY ->
          bytes ? bytes(stored) : physical == Schema.Type.ENUM ? symbol(stored) : null;
      case UUID -> fixed && stored.getFixedSize() == 16 ? bytes(stored) : null;
      case FIXED ->
          fixed && stored.getFixedSize() == ((FixedType) wanted).length() ? bytes(stored) : null;
      case DECIMAL ->
          bytes && logical.equals("decimal") ? decimal(stored, (DecimalType) wanted) : null;
      case UNKNOWN, STRUCT, LIST, MAP, OPAQUE -> null;
    };
  }

  private static @Nullable FieldDecoder time(Schema.Type physical, String logical) {
    return switch (logical) {
      case "time-millis" -> times(1000);
      case "time-micros", "" -> physical == Schema.Type.LONG ? LONG : null;
      default -> null;
    };
  }

  private static @Nullable FieldDecoder timestamp(
      Schema.Type physical, String logical, Type wanted) {
    long perSecond = TimeUnits.unitsPerSecond(wanted);
    boolean local = wanted.kind() == Type.Kind.TIMESTAMP || wanted.kind() == Type.Kind.TIMESTAMP_NS;
    return switch (logical) {
      case "date" -> local ? times(TimeUnits.SECONDS_PER_DAY * perSecond) : null;
      case "timestamp-millis", "local-timestamp-millis" -> times(perSecond / 1000);
      case "timestamp-micros", "local-timestamp-micros" -> times(perSecond / 1_000_000);
      case "timestamp-nanos", "local-timestamp-nanos" -> flooredBy(1_000_000_000 / perSecond);
      case "" -> physical == Schema.Type.LONG ? LONG : null;
      default -> null;
    };
  }

  private static FieldDecoder times(long factor) {
    return factor == 1
        ? LONG
        : (in, out) ->
            ((LongVector) out).append(Math.multiplyExact(in.decoder().readLong(), factor));
  }

  private static FieldDecoder flooredBy(long divisor) {
    return divisor == 1
        ? LONG
        : (in, out) -> ((LongVector) out).append(Math.floorDiv(in.decoder().readLong(), divisor));
  }

  private static FieldDecoder bytes(Schema stored) {
    return (in, out) -> {
      int length = length(stored, in);
      BytesVector vector = (BytesVector) out;
      int start = vector.appendUnfilled(length);
      in.decoder().readFixed(vector.data(), start, length);
    };
  }

  private static FieldDecoder symbol(Schema stored) {
    List<byte[]> symbols =
        stored.getEnumSymbols().stream().map(name -> name.getBytes(UTF_8)).toList();
    return (in, out) -> {
      int index = in.decoder().readEnum();
      if (index < 0 || index >= symbols.size()) {
        throw new IOException("an enum without symbol " + index);
      }
      ((BytesVector) out).append(symbols.get(index));
    };
  }

  private static @Nullable FieldDecoder decimal(Schema stored, DecimalType wanted) {
    Object scale = Objects.requireNonNullElse(stored.getObjectProp("scale"), 0);
    if (!scale.equals(wanted.scale())
        || !(stored.getObjectProp("precision") instanceof Integer precision)
        || precision > wanted.precision()) {
      return null;
    }
    // Some writers pad values beyond the widest decimal.
    byte[] buffer = new byte[4 * Decimals.WIDE_BYTES];
    return (in, out) -> {
      int length = length(stored, in);
      if (length == 0 || length > buffer.length) {
        throw new IOException("a decimal of " + length + " bytes");
      }
      in.decoder().readFixed(buffer, 0, length);
      if (!Decimals.tryAppend(out, buffer, 0, length)) {
        throw new IOException("a number too large for " + wanted);
      }
    };
  }

  private static int length(Schema stored, Block in) throws IOException {
    return stored.getType() == Schema.Type.FIXED
        ? in.checkLength(stored.getFixedSize())
        : in.readLength();
  }
}
