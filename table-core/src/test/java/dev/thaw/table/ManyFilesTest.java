package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.CorruptFileException;
import dev.thaw.filter.Filter;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** More files than the manifest cache holds are planned in another way. */
class ManyFilesTest {
  @TempDir Path folder;

  @Test
  void plansWhatIcebergPlansAndRefusesACutManifest() throws IOException {
    Table table = Warehouse.newTable(folder, Warehouse.KEYLESS, "");
    org.apache.iceberg.Table judged = Judge.load(table);
    Random random = new Random(1);
    List<DataFile> files = new ArrayList<>();
    for (int commit = 0; commit < 4; commit++) {
      AppendFiles append = judged.newFastAppend();
      for (int i = 0; i < 3000; i++) {
        files.add(fileOf(judged, files.size(), random.nextLong(-1000, 1000)));
        append.appendFile(files.get(files.size() - 1));
      }
      append.commit();
    }
    var removal = judged.newDelete();
    files.subList(0, 500).forEach(removal::deleteFile);
    removal.commit();

    List<String> expected = new ArrayList<>();
    try (var tasks = judged.newScan().filter(Expressions.equal("id", -3L)).planFiles()) {
      tasks.forEach(task -> expected.add(task.file().location()));
    }
    assertThat(plan(table)).hasSizeBetween(10, 200).containsExactlyInAnyOrderElementsOf(expected);

    Path manifest = Path.of(judged.currentSnapshot().allManifests(judged.io()).get(1).path());
    byte[] bytes = Files.readAllBytes(manifest);
    Files.write(manifest, Arrays.copyOf(bytes, bytes.length - 100));
    assertThatThrownBy(() -> plan(table))
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContaining(manifest.getFileName().toString());
  }

  private static List<String> plan(Table table) {
    TableHandle handle = TableAccess.handle(table);
    TableMetadata metadata = handle.refresh();
    Condition condition = Condition.bind(Filter.equal("id", -3L), metadata.schema());
    return new Differ(handle, metadata, Workspace.standard())
        .filesToScan(metadata.history().current(), condition).stream()
            .map(entry -> entry.file().location())
            .toList();
  }

  private static DataFile fileOf(org.apache.iceberg.Table table, int number, long lowest) {
    return DataFiles.builder(table.spec())
        .withPath(table.location() + "/data/" + number + ".parquet")
        .withFileSizeInBytes(1000)
        .withMetrics(
            new Metrics(
                10L,
                null,
                Map.of(1, 10L),
                Map.of(1, 0L),
                null,
                Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), lowest)),
                Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), lowest + 9))))
        .build();
  }
}
