package dev.thaw.internal.format.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import dev.thaw.testing.Batches;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.RandomRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroWriterTest {
  private final StructType type = RandomRows.allTypesV3().struct();
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "ZSTD", "snappy", "uncompressed", "none"})
  void icebergReadsEveryType(String codec) throws IOException {
    List<Row> rows = new RandomRows(1).rows(type, 500);
    Path path = folder.resolve("data.avro");
    assertThat(AvroFiles.write(path, type, rows, codec))
        .isEqualTo(new FileSummary(500, Files.size(path), Map.of(), List.of()));
    assertThat(AvroFiles.readWithIceberg(path, type)).isEqualTo(rows);
    assertThat(AvroFiles.read(path, type, 500)).isEqualTo(rows);
  }

  @Test
  void aFileWithoutRowsHasEveryIdAndType() throws IOException {
    Path path = folder.resolve("data.avro");
    AvroFiles.write(path, type, List.of(), "gzip");
    assertThat(AvroFiles.readWithIceberg(path, type)).isEmpty();
    assertThat(AvroFiles.read(path, type, 0)).isEmpty();
    try (var reader = new DataFileReader<>(path.toFile(), new GenericDatumReader<>())) {
      var stored = reader.getSchema();
      assertThat(IcebergValues.fromIceberg(AvroSchemaUtil.toIceberg(stored).asStruct()))
          .isEqualTo(type);
    }
  }

  @Test
  void sanitizesNamesAsIcebergDoes() throws IOException {
    List<String> names = List.of("1st", "a b", "a.b-c", "größe", "😀", "_ok9", "a_x20b");
    Schema.Builder builder = Schema.builder();
    names.forEach(name -> builder.optional(name, Types.INT));
    StructType odd = builder.build().struct();
    List<Row> rows = new RandomRows(2).rows(odd, 10);
    Path path = folder.resolve("data.avro");
    AvroFiles.write(path, odd, rows, "gzip");

    assertThat(AvroFiles.readWithIceberg(path, odd)).isEqualTo(rows);
    try (var reader = new DataFileReader<>(path.toFile(), new GenericDatumReader<>())) {
      assertThat(reader.getSchema().getFields().subList(0, 6).stream().map(field -> field.name()))
          .isEqualTo(names.subList(0, 6).stream().map(AvroSchemaUtil::makeCompatibleName).toList());
    }
  }

  @Test
  void estimatesItsLength() {
    try (RowFileWriter writer = create(type, Map.of(AvroFiles.CODEC, "none"))) {
      writer.write(Batches.of(type, new RandomRows(3).rows(type, 400)));
      long estimate = writer.estimatedLength();
      assertThat(writer.finish().sizeInBytes()).isBetween(estimate, estimate + 40);
    }
  }

  @Test
  void cannotFinishAfterAFailure() {
    StructType ids = Schema.builder().required("id", Types.LONG).build().struct();
    try (RowFileWriter writer = create(ids, Map.of())) {
      assertThatThrownBy(
              () -> writer.write(Batches.of(ids, List.of(Row.of(1L), Row.of((Object) null)))))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("id");
      assertThatThrownBy(writer::finish).isInstanceOf(IllegalStateException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "lzo,1,compression-codec,zstd",
    "gzip,10,compression-level,to 9",
    "zstd,high,compression-level,to 22"
  })
  void refusesBadProperties(String codec, String level, String property, String valid) {
    assertThatThrownBy(
            () ->
                AvroWriter.checkProperties(
                    Map.of(AvroFiles.CODEC, codec, "write.avro.compression-level", level)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("write.avro." + property, valid);
  }

  private RowFileWriter create(StructType columns, Map<String, String> properties) {
    return AvroWriter.create(
        Storage.local(), folder.resolve("data.avro").toString(), columns, properties);
  }
}
