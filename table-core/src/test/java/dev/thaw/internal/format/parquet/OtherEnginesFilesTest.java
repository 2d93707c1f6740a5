package dev.thaw.internal.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.junit.jupiter.api.Test;

/** Files that Spark, Flink, Impala and others wrote read as Iceberg's library reads them. */
class OtherEnginesFilesTest {
  @Test
  void readsEveryFileOfTheSharedTables() throws IOException {
    Path tables = Servers.otherEnginesTables();
    List<Path> files;
    try (Stream<Path> all = Files.walk(tables)) {
      files = all.filter(OtherEnginesFilesTest::isParquet).toList();
    }

    assertThat(files).isNotEmpty();
    for (Path file : files) {
      try (ParquetFileReader reader = ExampleFiles.open(file)) {
        Schema stored =
            IcebergValues.fromIceberg(
                ParquetSchemaUtil.convert(reader.getFileMetaData().getSchema()));
        // Iceberg's reader computes the row lineage columns instead of returning what is stored.
        StructType type =
            new StructType(
                stored.columns().stream()
                    .filter(field -> !MetadataColumns.metadataFieldIds().contains(field.id()))
                    .toList());
        ParquetFiles.assertHolds(file, type, IcebergFiles.read(file, type));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(file.toString(), e);
      }
    }
  }

  /** Hive's files have no extension. */
  private static boolean isParquet(Path file) {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(4), "PAR1".getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
