package dev.thaw.internal.snapshot.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestMemoryTest {
  @Test
  void manifestsShareTheirSchemaSoThatReadingThemPilesNothingUp(@TempDir Path folder) {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Warehouse.insert(table, Row.of(1L, "a"));
    Warehouse.insert(table, Row.of(2L, "a"));

    List<Object> schemas =
        Edits.manifests(table).stream()
            .map(
                file ->
                    AvroFiles.<Object>parse(
                            file.toString(),
                            Storage.local().readAll(file.toString()),
                            record -> record.raw().getSchema())
                        .records()
                        .get(0))
            .toList();

    assertThat(schemas).hasSize(3).allMatch(schema -> schema == schemas.get(0));
  }
}
