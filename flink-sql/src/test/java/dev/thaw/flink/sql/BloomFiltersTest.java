package dev.thaw.flink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.Row;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BloomFiltersTest extends SqlTestBase {
  @Test
  void aSearchForRandomKeysReadsNoPagesOfOtherFiles() throws IOException {
    batchSession();
    run(
        "CREATE TABLE t (id STRING PRIMARY KEY NOT ENFORCED, v INT)"
            + " WITH ('write.parquet.bloom-filter-fpp.column.id' = '0.001')");
    Random random = new Random(1);
    List<String> keys =
        Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
            .limit(400)
            .toList();
    for (int from : List.of(0, 100, 200, 300)) {
      List<Path> before = Warehouse.files(warehouse());
      commit(
          "default.t",
          writer ->
              IntStream.range(from, from + 100)
                  .forEach(i -> writer.insert(Row.of(keys.get(i), i))));
      for (Path file : Warehouse.files(warehouse())) {
        if (from != 100 && !before.contains(file) && file.toString().endsWith(".parquet")) {
          spoilFirstPage(file);
        }
      }
    }

    assertThat(query("SELECT v FROM t WHERE id = '%s'".formatted(keys.get(150))))
        .containsExactly("+I[150]");
    assertThat(
            query(
                "SELECT v FROM t WHERE id IN ('%s', '%s', '7')"
                    .formatted(keys.get(101), keys.get(199))))
        .containsExactlyInAnyOrder("+I[101]", "+I[199]");
    assertRefused("INSERT INTO t SELECT * FROM t WHERE id = '%s'".formatted(keys.get(250)))
        .contains(".parquet");
  }

  private static void spoilFirstPage(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, 4, 100, (byte) 0);
    Files.write(file, bytes);
  }
}
