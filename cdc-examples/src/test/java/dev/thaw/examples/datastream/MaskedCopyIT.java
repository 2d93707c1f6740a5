package dev.thaw.examples.datastream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.row.Row;
import dev.thaw.testing.Judge;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MaskedCopyIT {
  @Test
  void theCopyFollowsInsertsUpdatesAndDeletes(@TempDir Path warehouse) throws Exception {
    List<String> output = new ArrayList<>();
    Main.run(warehouse, output::add);

    assertThat(output)
        .containsExactly(
            "Two customers sign up: [[1, ***@example.com], [2, ***@example.org]]",
            "One moves, one leaves: [[1, ***@example.net]]");
    assertThat(
            Judge.rows(Catalog.open(warehouse).loadTable(TableName.parse("shop.masked_customers"))))
        .containsExactly(Row.of(1L, "***@example.net"));
  }
}
