package dev.thaw.internal.data.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyCodecTest {
  private static ByteBuilder key(Type type, Object value) {
    StructType columns = Types.struct(Field.optional("k", type).withId(1));
    ByteBuilder key = new ByteBuilder();
    new KeyCodec(columns, List.of(1))
        .over(Batches.of(columns, List.of(Row.of(value))))
        .encode(0, key);
    return key;
  }

  private static String hex(Type type, Object value) {
    ByteBuilder key = key(type, value);
    return HexFormat.of().formatHex(key.array(), 0, key.length());
  }

  @Test
  void bytesSortAsValuesDoAndNoneBeginsAnother() {
    RandomRows random = new RandomRows(1);
    for (Field field : RandomRows.allTypesV3().columns()) {
      for (int i = 0;
          i < 300 && !field.type().isNested() && !field.type().equals(Types.UNKNOWN);
          i++) {
        Object left = random.value(field.type());
        Object right = random.value(field.type());
        String leftKey = hex(field.type(), left);
        String rightKey = hex(field.type(), right);
        int order =
            Integer.signum(
                Scalars.compare(
                    JavaScalars.fromJava(field, left), JavaScalars.fromJava(field, right)));
        assertThat(Integer.signum(leftKey.compareTo(rightKey)))
            .as("%s and %s", left, right)
            .isEqualTo(order);
        assertThat(leftKey.startsWith(rightKey)).isEqualTo(order == 0);
        assertThat(leftKey).isGreaterThan(hex(field.type(), null));
      }
    }
  }

  @Test
  void wideningKeepsTheBytes() {
    RandomRows random = new RandomRows(2);
    Map<Type, Type> widenings =
        Map.of(
            Types.INT,
            Types.LONG,
            Types.FLOAT,
            Types.DOUBLE,
            Types.decimal(18, 2),
            Types.decimal(38, 2));
    widenings.forEach(
        (narrow, wide) ->
            Stream.generate(() -> random.value(narrow))
                .limit(300)
                .forEach(value -> assertThat(hex(wide, value)).isEqualTo(hex(narrow, value))));
  }

  /** File names and Flink state depend on these. */
  @Test
  void bytesAndHashesNeverChange() {
    assertPinned(Types.LONG, null, "00", 914169344);
    assertPinned(Types.LONG, 0L, "80", 1668046891);
    assertPinned(Types.LONG, 300L, "82012c", -1891301305);
    assertPinned(Types.INT, -2, "7efe", -507549965);
    assertPinned(Types.BOOLEAN, true, "8101", -2077783125);
    assertPinned(Types.DOUBLE, 1.0, "01bff0000000000000", 177098769);
    assertPinned(Types.decimal(38, 2), new BigDecimal("2.00"), "81c8", 1043351020);
    assertPinned(Types.STRING, "a\0b", "016100ff620000", -1164435386);
    assertThat(KeyHash.part(-1, KeyHash.SLICES)).isEqualTo(127);
    assertThat(new SliceRange("1.2d", 3, 64).nameSuffix()).isEqualTo("-h1_1.2d_3_64");
    assertThat(SliceRange.ofFile("/t/x-h1_1.2d_3_64.parquet", "1.2d"))
        .isEqualTo(new SliceRange("1.2d", 3, 64));
    assertThat(SliceRange.ofFile("/t/x-h1_1.2d_3_64.parquet", "1.2")).isNull();
  }

  private static void assertPinned(Type type, Object value, String bytes, int hash) {
    assertThat(hex(type, value)).isEqualTo(bytes);
    assertThat(KeyHash.of(key(type, value))).isEqualTo(hash);
  }
}
