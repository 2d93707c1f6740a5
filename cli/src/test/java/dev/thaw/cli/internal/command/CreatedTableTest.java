package dev.thaw.cli.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.table.TableWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CreatedTableTest {
  private static final TableName NAME = TableName.parse("shop.t");
  private static final Schema SCHEMA = Schema.builder().optional("id", Types.INT).build();

  @ParameterizedTest
  @ValueSource(strings = {"written", "altered", "created again"})
  void aTableThatSomeoneElseHasTouchedStays(String change, @TempDir Path warehouse) {
    try (Catalog catalog = Catalog.open(warehouse)) {
      CreatedTable created = new CreatedTable(catalog, NAME);
      created.create(SCHEMA, PartitionSpec.unpartitioned(), Map.of());
      switch (change) {
        case "written" -> {
          try (TableWriter writer = catalog.loadTable(NAME).newWriter()) {
            writer.insert(Row.of(1)).commit();
          }
        }
        case "altered" -> catalog.loadTable(NAME).updateProperties(Map.of("owner", "x"), Set.of());
        default -> {
          catalog.dropTable(NAME);
          catalog.createTable(NAME, SCHEMA, PartitionSpec.unpartitioned(), Map.of());
        }
      }

      created.undo();

      assertThat(catalog.tableExists(NAME)).isTrue();
    }
  }
}
