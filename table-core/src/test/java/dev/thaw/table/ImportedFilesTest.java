package dev.thaw.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.filter.Filter;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import dev.thaw.testing.ForeignTable;
import dev.thaw.testing.Judge;
import dev.thaw.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files without field ids that another engine has added to a table. */
class ImportedFilesTest {
  private static final Schema SCHEMA =
      Schema.builder()
          .optional("id", Types.LONG)
          .optional("region", Types.STRING)
          .optional("status", Types.STRING)
          .build();
  private static final Row EXPECTED = Row.of(1L, "EU", "SHIPPED");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"parquet, true", "parquet, false", "avro, true"})
  void anIdentityPartitionsValueComesBeforeTheFilesOwnColumn(String format, boolean mapped)
      throws IOException {
    Table table = imported(format, mapped).thaw();

    assertThat(Warehouse.rows(table)).containsExactly(EXPECTED);
    assertThat(table.newScan().filter(Filter.equal("region", "EU")).rows())
        .containsExactly(EXPECTED);
    assertThat(table.newScan().filter(Filter.equal("region", "old")).rows()).isEmpty();
    if (format.equals("parquet")) {
      assertThat(Judge.rows(table)).containsExactly(EXPECTED);
    }
  }

  @Test
  void deletesGoByThePartitionsValueDespiteTheFilesBounds() throws IOException {
    ForeignTable foreign = imported("parquet", true);
    long before = foreign.iceberg().currentSnapshot().snapshotId();
    PartitionSpec spec = foreign.iceberg().spec();
    foreign.addDeletes(foreign.equalityDeletes(spec, List.of("region"), false, List.of(EXPECTED)));
    assertThat(Warehouse.rows(foreign.thaw())).isEmpty();

    foreign.iceberg().manageSnapshots().rollbackTo(before).commit();
    Warehouse.deleteWhere(foreign.thaw(), Filter.equal("region", "EU"));
    assertThat(Warehouse.rows(foreign.thaw())).isEmpty();
  }

  @Test
  void anAvroEnumIsAString() throws IOException {
    assertThat(imported("avro", true).thaw().newScan().select("status").rows())
        .containsExactly(Row.of("SHIPPED"));
  }

  /** The file lies in {@code region=EU}, and its own column says {@code old}. */
  private ForeignTable imported(String format, boolean mapped) throws IOException {
    ForeignTable foreign = ForeignTable.create(folder.resolve("t"), SCHEMA, "region");
    org.apache.iceberg.Table table = foreign.iceberg();
    NameMapping mapping = MappingUtil.create(table.schema());
    if (mapped) {
      table
          .updateProperties()
          .set("schema.name-mapping.default", NameMappingParser.toJson(mapping))
          .commit();
    }
    Path file = folder.resolve("imported." + format);
    Metrics metrics = format.equals("avro") ? writeAvro(file) : writeParquet(file, mapping);
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withMetrics(metrics)
                .withPartitionPath("region=EU")
                .build())
        .commit();
    return foreign;
  }

  private static Metrics writeParquet(Path file, NameMapping mapping) throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message m {optional int64 id; optional binary region (STRING); optional binary status"
                + " (ENUM);}");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      writer.write(
          new SimpleGroup(type)
              .append("id", 1L)
              .append("region", "old")
              .append("status", "SHIPPED"));
    }
    return ParquetUtil.fileMetrics(
        org.apache.iceberg.Files.localInput(file.toFile()), MetricsConfig.getDefault(), mapping);
  }

  private static Metrics writeAvro(Path file) throws IOException {
    org.apache.avro.Schema status = SchemaBuilder.enumeration("status").symbols("NEW", "SHIPPED");
    org.apache.avro.Schema type =
        SchemaBuilder.record("r")
            .fields()
            .requiredLong("id")
            .requiredString("region")
            .name("status")
            .type()
            .optional()
            .type(status)
            .endRecord();
    try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.create(type, file.toFile());
      writer.append(
          new GenericRecordBuilder(type)
              .set("id", 1L)
              .set("region", "old")
              .set("status", new GenericData.EnumSymbol(status, "SHIPPED"))
              .build());
    }
    return new Metrics(1L, null, null, null, null);
  }
}
