package dev.thaw.internal.format.parquet.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.value.TimeUnits;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.io.InputFile;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A Parquet file that belongs to no table, read with the columns and types that it declares. */
public final class ForeignParquetFile implements AutoCloseable {
  private static final int INT96_BYTES = 12;
  private static final int UNSIGNED_LONG_DIGITS = 20;

  /**
   * How one field is read.
   *
   * @param raw the type to ask the reader for
   * @param convert turns a value of that type into one of {@code type}
   */
  private record Reading(Type type, Type raw, UnaryOperator<Object> convert) {
    static Reading of(Type type) {
      return new Reading(type, type, value -> value);
    }

    @Nullable Object apply(@Nullable Object value) {
      return value == null ? null : convert.apply(value);
    }
  }

  private final InputFile file;
  private final AbsentColumns absent;
  private final Footer footer;
  private final Reading rows;

  private ForeignParquetFile(InputFile file) {
    this.file = file;
    this.absent = new AbsentColumns(file.location(), Map.of());
    this.footer = Footer.read(file, NameMapping.NONE, absent, ForeignParquetFile::numberFields);
    this.rows = struct(footer.schema().root());
  }

  /** The result owns the file. If opening fails, the file is closed. */
  public static ForeignParquetFile open(InputFile file) {
    try {
      return new ForeignParquetFile(file);
    } catch (RuntimeException | Error failure) {
      try (file) {
        throw failure;
      }
    }
  }

  /** The reader finds fields by id, and such a file may have none, or only some. */
  private static void numberFields(List<SchemaElement> schema) {
    for (int i = 0; i < schema.size(); i++) {
      schema.get(i).setField_id(i + 1);
    }
  }

  /**
   * The columns, all optional and without ids. A timestamp has a type with nanoseconds if the file
   * can hold them, but its values may lie outside that type's range.
   */
  public StructType columns() {
    return (StructType) rows.type();
  }

  public long rowCount() {
    return footer.rowCount();
  }

  public Cursor<List<Row>> read() {
    StructType raw = (StructType) rows.raw();
    return new BatchCursor(file, footer, absent, raw, RoaringBitmap.bitmapOfRange(0, rowCount()))
        .map(
            batch ->
                IntStream.range(0, batch.size())
                    .mapToObj(row -> (Row) rows.convert().apply(JavaValues.row(raw, batch, row)))
                    .toList());
  }

  private Reading reading(StoredField field) {
    if (field instanceof StoredField.Primitive primitive) {
      return primitive(primitive.column());
    } else if (field instanceof StoredField.Repeated repeated) {
      return repeated.isMap()
          ? map(((StoredField.Struct) repeated.element()).members())
          : list(reading(repeated.element()));
    }
    return struct((StoredField.Struct) field);
  }

  private Reading struct(StoredField.Struct struct) {
    List<Reading> members = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    List<Field> raw = new ArrayList<>();
    for (StoredField.Member member : struct.members()) {
      Reading reading = reading(member.field());
      members.add(reading);
      fields.add(Field.optional(member.name(), reading.type()));
      raw.add(
          Field.optional(member.name(), reading.raw()).withId(Objects.requireNonNull(member.id())));
    }
    if (fields.stream().map(Field::name).distinct().count() < fields.size()) {
      throw new InvalidInputException(
          file.location() + " has two columns of one name. Write it again with distinct names.");
    }
    return new Reading(
        new StructType(fields),
        new StructType(raw),
        row -> {
          @Nullable Object[] values = new Object[members.size()];
          for (int i = 0; i < values.length; i++) {
            values[i] = members.get(i).apply(((Row) row).get(i));
          }
          return Row.of(values);
        });
  }

  private static Reading list(Reading element) {
    return new Reading(
        Types.list(element.type()),
        Types.list(element.raw()),
        list -> ((List<?>) list).stream().map(element::apply).toList());
  }

  private Reading map(List<StoredField.Member> entry) {
    Reading key = reading(entry.get(0).field());
    Reading value = entry.size() > 1 ? reading(entry.get(1).field()) : Reading.of(Types.UNKNOWN);
    return new Reading(
        Types.map(key.type(), value.type()),
        Types.map(key.raw(), value.raw()),
        raw -> {
          Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
          ((Map<?, ?>) raw).forEach((k, v) -> map.put(key.apply(k), value.apply(v)));
          return map;
        });
  }

  private Reading primitive(StoredColumn column) {
    LogicalType logical = column.logical();
    if (column.isAlwaysNull()) {
      return Reading.of(Types.UNKNOWN);
    } else if (column.hasOrderOfItsOwn() || (column.isDecimal() && column.precision() > 38)) {
      throw unsupported(column, "has the type " + column.describeType());
    } else if (column.isDecimal()) {
      return Reading.of(Types.decimal(column.precision(), column.scale()));
    } else if (column.isDate()) {
      return Reading.of(Types.DATE);
    } else if (logical.isSetTIME()
        || column.is(ConvertedType.TIME_MILLIS, ConvertedType.TIME_MICROS)) {
      return column.unitsPerSecond() > 1_000_000
          ? new Reading(Types.TIME, Types.LONG, nanos -> LocalTime.ofNanoOfDay((Long) nanos))
          : Reading.of(Types.TIME);
    } else if (column.unitsPerSecond() > 0) {
      boolean hasZone = !logical.isSetTIMESTAMP() || logical.getTIMESTAMP().isIsAdjustedToUTC();
      return column.unitsPerSecond() > 1_000_000
          ? Reading.of(hasZone ? Types.TIMESTAMPTZ_NS : Types.TIMESTAMP_NS)
          : Reading.of(hasZone ? Types.TIMESTAMPTZ : Types.TIMESTAMP);
    } else if (logical.isSetSTRING()
        || logical.isSetENUM()
        || logical.isSetJSON()
        || column.is(ConvertedType.UTF8, ConvertedType.ENUM, ConvertedType.JSON)) {
      return new Reading(Types.STRING, Types.BINARY, bytes -> text(column, (ByteBuffer) bytes));
    }
    return switch (column.physical()) {
      case BOOLEAN -> Reading.of(Types.BOOLEAN);
      case INT32 -> Reading.of(column.isUnsigned() ? Types.LONG : Types.INT);
      case INT64 -> column.isUnsigned() ? unsignedLong(column) : Reading.of(Types.LONG);
      case INT96 ->
          new Reading(
              Types.TIMESTAMPTZ_NS, Types.fixed(INT96_BYTES), bytes -> int96((ByteBuffer) bytes));
      case FLOAT -> Reading.of(Types.FLOAT);
      case DOUBLE -> Reading.of(Types.DOUBLE);
      case BYTE_ARRAY -> Reading.of(Types.BINARY);
      case FIXED_LEN_BYTE_ARRAY ->
          Reading.of(logical.isSetUUID() ? Types.UUID : Types.fixed(column.width()));
    };
  }

  private Object text(StoredColumn column, ByteBuffer bytes) {
    try {
      return UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw unsupported(column, "has a string that is not UTF-8");
    }
  }

  /** Removes the annotation, with which the reader would refuse the values above 2^63. */
  private static Reading unsignedLong(StoredColumn column) {
    column.element().unsetLogicalType();
    column.element().unsetConverted_type();
    return new Reading(
        Types.decimal(UNSIGNED_LONG_DIGITS, 0),
        Types.LONG,
        bits -> new BigDecimal(Long.toUnsignedString((Long) bits)));
  }

  /** No timestamp type has both the range and the precision of an INT96. */
  private static Instant int96(ByteBuffer bytes) {
    long day =
        bytes.order(ByteOrder.LITTLE_ENDIAN).getInt(Long.BYTES)
            - ValueConversions.JULIAN_DAY_OF_EPOCH;
    return Instant.ofEpochSecond(day * TimeUnits.SECONDS_PER_DAY, bytes.getLong(0));
  }

  private UnsupportedFeatureException unsupported(StoredColumn column, String problem) {
    return new UnsupportedFeatureException(
        "Column '%s' of %s %s, which a table cannot hold. Write the file again with another type."
            .formatted(column.name(), file.location(), problem));
  }

  @Override
  public void close() {
    file.close();
  }
}
