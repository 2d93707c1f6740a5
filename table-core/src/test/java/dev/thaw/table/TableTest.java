package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableTest {
  @TempDir Path warehouse;

  @Test
  void writesScansAndDiffs() {
    Schema schema =
        Schema.builder()
            .required("id", Types.LONG)
            .optional("region", Types.STRING)
            .primaryKey("id")
            .build();
    try (Catalog catalog = Catalog.open(warehouse)) {
      catalog.createDatabase("db", Map.of());
      Table table =
          catalog.createTable(
              new TableName("db", "t"), schema, PartitionSpec.parse(schema, "region"), Map.of());
      try (TableWriter writer = table.newWriter()) {
        long first =
            writer.insert(Row.of(1L, "eu")).insert(Row.of(2L, "eu")).commit().orElseThrow().id();
        long second =
            writer
                .insert(Row.of(1L, "us"))
                .delete(Row.of(2L, null))
                .insert(Row.of(3L, null))
                .commit()
                .orElseThrow()
                .id();

        assertThat(table.newScan().rows())
            .containsExactlyInAnyOrder(Row.of(1L, "us"), Row.of(3L, null));
        assertThat(Judge.rows(table)).containsExactlyInAnyOrder(Row.of(1L, "us"), Row.of(3L, null));
        assertThat(table.newDiff(first, second).changes().map(Change::toString))
            .containsExactly("-U[1, eu]", "+U[1, us]", "-D[2, eu]", "+I[3, null]");
      }
    }
  }
}
