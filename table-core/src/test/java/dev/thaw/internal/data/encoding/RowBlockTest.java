package dev.thaw.internal.data.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Warehouse;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RowBlockTest {
  private static final StructType ALL = RandomRows.allTypesV3().struct();
  private static final StructType FLAT =
      new StructType(ALL.fields().stream().filter(field -> !field.type().isNested()).toList());

  static List<StructType> columns() {
    return List.of(ALL, FLAT, Types.struct());
  }

  @ParameterizedTest
  @MethodSource("columns")
  void hasTheBytesOfTheRowCodecAndGivesTheRowsBack(StructType columns) {
    RandomRows random = new RandomRows(1);
    RowBlock block = new RowBlock(columns);
    for (int count : new int[] {300, 0, 1, 40}) {
      assertRoundTrip(block, columns, random.rows(columns, count));
    }
  }

  @Test
  void takesValuesWhoseLengthsNeedSeveralBytes() {
    assertRoundTrip(
        new RowBlock(Warehouse.KEYED.struct()),
        Warehouse.KEYED.struct(),
        IntStream.of(0, 127, 128, 16_383, 16_384, 2_097_151, 2_097_152, 1)
            .mapToObj(length -> Row.of((long) length, "x".repeat(length)))
            .toList());
  }

  @Test
  void isFullBeforeWideRowsOfNullsWouldOverfillABatch() {
    Schema.Builder wide = Schema.builder();
    IntStream.range(0, 1000).forEach(i -> wide.column(Field.optional("c" + i, Types.LONG)));
    StructType columns = wide.build().struct();
    RowBlock block = new RowBlock(columns);
    while (!block.isFull()) {
      block.add(new byte[1000], 0, 1000);
    }

    Batch batch = Batch.empty(columns);
    block.drainTo(batch);
    assertThat(batch.usedBytes()).isBetween((long) Batch.MAX_BYTES, Batch.MAX_BYTES + 8000L);
  }

  private static void assertRoundTrip(RowBlock block, StructType columns, List<Row> rows) {
    Batch batch = Batches.of(columns, rows);
    block.encode(batch);
    for (int row = 0; row < rows.size(); row++) {
      ByteBuilder expected = new ByteBuilder();
      RowCodec.encode(batch, row, expected);
      ByteBuilder actual = new ByteBuilder();
      block.copyRow(row, actual);
      assertThat(Arrays.copyOf(actual.array(), actual.length()))
          .isEqualTo(Arrays.copyOf(expected.array(), expected.length()));
    }

    // Behind rows that are there already.
    block.drainTo(batch);
    assertThat(Batches.rows(columns, batch))
        .isEqualTo(Stream.concat(rows.stream(), rows.stream()).toList());
    assertThat(block.size()).isZero();
  }
}
