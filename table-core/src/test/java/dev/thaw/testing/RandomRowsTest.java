package dev.thaw.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.List;
import org.junit.jupiter.api.Test;

class RandomRowsTest {
  private final Schema schema = RandomRows.allTypesV3();
  private final StructType type = schema.struct();
  private final List<Row> rows = new RandomRows(1).rows(type, 300);

  @Test
  void aSeedDecidesTheRows() {
    assertThat(new RandomRows(1).rows(type, 300)).isEqualTo(rows);
  }

  @Test
  void rowsSurviveVectors() {
    assertThat(Batches.rows(type, Batches.of(type, rows))).isEqualTo(rows);
  }

  @Test
  void schemasAndRowsSurviveIceberg() {
    assertThat(IcebergValues.fromIceberg(IcebergValues.toIceberg(schema))).isEqualTo(schema);
    assertThat(IcebergValues.fromRecords(type, IcebergValues.toRecords(type, rows)))
        .isEqualTo(rows);
  }
}
