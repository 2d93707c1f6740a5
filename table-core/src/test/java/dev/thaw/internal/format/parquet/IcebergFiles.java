package dev.thaw.internal.format.parquet;

import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.testing.IcebergValues;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;

/** Writes and reads files with Iceberg's library. */
final class IcebergFiles {
  private IcebergFiles() {}

  static void write(Path file, StructType type, List<Row> rows, Map<String, String> properties)
      throws IOException {
    try (FileAppender<Record> appender =
        Parquet.write(org.apache.iceberg.Files.localOutput(file.toFile()))
            .schema(IcebergValues.toIcebergSchema(type))
            .createWriterFunc(GenericParquetWriter::create)
            .setAll(properties)
            .build()) {
      appender.addAll(IcebergValues.toRecords(type, rows));
    }
  }

  static List<Row> read(Path file, StructType type) throws IOException {
    var schema = IcebergValues.toIcebergSchema(type);
    try (CloseableIterable<Record> records =
        Parquet.read(org.apache.iceberg.Files.localInput(file.toFile()))
            .project(schema)
            .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
            .build()) {
      return IcebergValues.fromRecords(type, records);
    }
  }
}
