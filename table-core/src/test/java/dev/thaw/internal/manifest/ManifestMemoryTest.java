package dev.thaw.internal.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.table.Table;
import dev.thaw.testing.Edits;
import dev.thaw.testing.Warehouse;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestMemoryTest {
  @Test
  void readingAManifestLeavesNothingOnTheHeap(@TempDir Path folder) {
    Table table = Warehouse.newTable(folder, Warehouse.KEYED, "");
    Warehouse.insert(table, Row.of(1L, "a"));
    WeakReference<Object> schema =
        AvroFiles.read(
                Storage.local(),
                Edits.manifests(table).get(0).toString(),
                record -> new WeakReference<Object>(record.raw().getSchema()))
            .get(0);
    for (int attempt = 0; attempt < 10 && schema.get() != null; attempt++) {
      System.gc();
    }
    assertThat(schema.get()).as("the file's Avro schema").isNull();
  }
}
