package dev.thaw.internal.data.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.IntVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import dev.thaw.testing.Warehouse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyColumnsTest {
  private static final StructType ALL = RandomRows.allTypesV3().struct();

  /** The encoded key is the judge of which keys are one. */
  @Test
  void agreesWithTheEncodedKeysOfEveryType() {
    List<Row> rows = new RandomRows(1).rows(ALL, 60);
    List<Row> reversed = new ArrayList<>(rows);
    Collections.reverse(reversed);
    Batch left = Batches.of(ALL, rows);
    Batch right = Batches.of(ALL, reversed);
    List<Integer> ids =
        ALL.fields().stream().filter(field -> !field.type().isNested()).map(Field::id).toList();

    ids.forEach(id -> assertAgree(new KeyCodec(ALL, List.of(id)), left, right));
    assertAgree(new KeyCodec(ALL, ids), left, right);
  }

  private static void assertAgree(KeyCodec codec, Batch left, Batch right) {
    KeyColumns leftKeys = codec.columnsOf(left);
    KeyColumns rightKeys = codec.columnsOf(right);
    List<ByteBuffer> leftBytes = encoded(codec, left);
    List<ByteBuffer> rightBytes = encoded(codec, right);
    List<String> disagreements = new ArrayList<>();
    for (int i = 0; i < left.size(); i++) {
      for (int j = 0; j < right.size(); j++) {
        boolean same = leftBytes.get(i).equals(rightBytes.get(j));
        if (leftKeys.hasSameBits(i, rightKeys, j) != same
            || (same && leftKeys.hashes()[i] != rightKeys.hashes()[j])) {
          disagreements.add(i + " and " + j);
        }
      }
    }
    assertThat(disagreements).as("%s", codec.fields()).isEmpty();
  }

  private static List<ByteBuffer> encoded(KeyCodec codec, Batch batch) {
    List<ByteBuffer> keys = new ArrayList<>();
    for (int row = 0; row < batch.size(); row++) {
      ByteBuilder key = new ByteBuilder();
      codec.over(batch).encode(row, key);
      keys.add(ByteBuffer.wrap(key.array(), 0, key.length()));
    }
    return keys;
  }

  @Test
  void hashesIgnoreWhichNanItIsAndWhatANullsSlotHolds() {
    StructType columns =
        Schema.builder()
            .column(Field.optional("d", Types.DOUBLE))
            .column(Field.optional("f", Types.FLOAT))
            .column(Field.optional("s", Types.STRING))
            .build()
            .struct();
    Batch batch = Batch.empty(columns);
    for (int row = 0; row < 4; row++) {
      ((LongVector) batch.column(0))
          .append(row < 2 ? Double.doubleToLongBits(Double.NaN) + row : row);
      ((IntVector) batch.column(1)).append(row < 2 ? Float.floatToIntBits(Float.NaN) + row : row);
      ((BytesVector) batch.column(2)).append(new byte[row / 3]);
      batch.endRow();
    }
    for (int i = 0; i < columns.size(); i++) {
      batch.column(i).markNull(2);
      batch.column(i).markNull(3);
    }

    long[] hashes =
        new KeyCodec(columns, columns.fields().stream().map(Field::id).toList())
            .columnsOf(batch)
            .hashes();
    assertThat(hashes).containsExactly(hashes[0], hashes[0], hashes[2], hashes[2]);
  }

  @Test
  void aFilterKeepsAllItsKeysAndFewOthersUntilItIsOverfull() {
    int[] rows = IntStream.range(0, 1000).toArray();
    KeyFilter roomy = new KeyFilter(1000, Long.MAX_VALUE);
    KeyFilter overfull = new KeyFilter(1000, 64);
    roomy.add(numbers(0, 1000), rows);
    overfull.add(numbers(0, 1000), rows);

    assertThat(roomy.candidates(numbers(0, 1000), rows)).isEqualTo(rows);
    assertThat(roomy.candidates(numbers(1000, 2000), rows)).hasSizeLessThan(50);
    assertThat(overfull.candidates(numbers(0, 1000), rows)).isEqualTo(rows);
  }

  private static KeyColumns numbers(long from, long to) {
    StructType columns = Warehouse.KEYED.struct();
    return new KeyCodec(columns, Warehouse.KEYED.keyIds())
        .columnsOf(
            Batches.of(
                columns, LongStream.range(from, to).mapToObj(id -> Row.of(id, "")).toList()));
  }
}
