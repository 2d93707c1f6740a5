package dev.thaw.internal.data.vector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.testing.Batches;
import dev.thaw.testing.RandomRows;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 5, 50, 95})
  void aSelectionHoldsThePickedRowsAndCanGrow(int percent) {
    StructType columns = RandomRows.allTypesV3().struct();
    List<Row> rows = new RandomRows(percent).rows(columns, 200);
    Random random = new Random(percent);
    int[] picked = IntStream.range(0, 200).filter(row -> random.nextInt(100) < percent).toArray();
    Batch source = Batches.of(columns, rows);

    Batch selected = source.select(Arrays.copyOf(picked, 200), picked.length);
    for (int i = 0; i < columns.size(); i++) {
      selected.column(i).appendFrom(source.column(i), 7);
    }
    selected.endRow();

    assertThat(Batches.rows(columns, selected))
        .isEqualTo(
            IntStream.concat(Arrays.stream(picked), IntStream.of(7)).mapToObj(rows::get).toList());
  }
}
