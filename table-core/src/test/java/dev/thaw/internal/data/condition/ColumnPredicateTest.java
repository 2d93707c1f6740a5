package dev.thaw.internal.data.condition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnPredicateTest {
  private static final Schema SCHEMA = Schema.builder().optional("x", Types.DOUBLE).build();
  private static final List<Double> VALUES =
      List.of(9.0, 3.0, Double.NaN, 7.0, -0.0, 5.0, 8.0, 1.0, 6.0, 3.0);

  @Test
  void matchesAsAShortListDoes() {
    Filter in = Filter.in("x", VALUES);

    assertThat(passing(in)).containsExactly(0, 1, 2);
    assertThat(passing(in.negate())).containsExactly(3, 4);
  }

  @Test
  void keepsTheGivenOrderInItsDescriptionWhichStateDependsOn() {
    Schema ints = Schema.builder().optional("x", Types.INT).build();

    assertThat(Condition.bind(Filter.in("x", List.of(9, 1, 8, 2, 7, 3, 6, 4, 5)), ints).describe())
        .startsWith("1 IN[09000000, 01000000, 08000000");
  }

  private static int[] passing(Filter filter) {
    List<Row> rows =
        Stream.of(9.0, 0.0, 1.0, 2.0, Double.NaN, null).map(value -> Row.of(value)).toList();
    Batch batch = Batches.of(SCHEMA.struct(), rows);
    return IntStream.range(0, rows.size())
        .filter(Condition.bind(filter, SCHEMA).over(SCHEMA.struct(), batch))
        .toArray();
  }
}
