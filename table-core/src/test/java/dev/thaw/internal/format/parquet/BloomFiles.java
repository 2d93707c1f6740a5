package dev.thaw.internal.format.parquet;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.schema.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.parquet.format.ColumnMetaData;

/** Short ways to test the bloom filters of a column {@code v}. */
final class BloomFiles {
  private BloomFiles() {}

  /** Turns the filter on, beside more properties as {@link ParquetFiles#properties} takes them. */
  static Map<String, String> filtered(Object... more) {
    Map<String, String> properties = ParquetFiles.properties(more);
    properties.put("write.parquet.bloom-filter-enabled.column.v", "true");
    return properties;
  }

  static ColumnMetaData firstChunk(Path file) throws IOException {
    return ExampleFiles.footer(file).getRow_groups().get(0).getColumns().get(0).getMeta_data();
  }

  /** How many rows the filters leave. */
  static int kept(Path file, Schema schema, Filter filter) {
    return kept(Storage.local().open(file.toString()), schema, filter);
  }

  static int kept(InputFile file, Schema schema, Filter filter) {
    try (RowFileReader reader = ParquetFiles.open(file)) {
      var rows = ParquetFiles.all((int) reader.countRows());
      reader.pruneByBloomFilters(rows, Condition.bind(filter, schema));
      return rows.getCardinality();
    }
  }
}
