package dev.thaw.internal.format.avro;

import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.testing.Batches;
import dev.thaw.testing.IcebergValues;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.roaringbitmap.RoaringBitmap;

/** Writes and reads whole files, with our code and with Iceberg's. */
final class AvroFiles {
  static final String CODEC = "write.avro.compression-codec";

  private AvroFiles() {}

  static FileSummary write(Path path, StructType type, List<Row> rows, String codec) {
    try (RowFileWriter writer =
        AvroWriter.create(Storage.local(), path.toString(), type, Map.of(CODEC, codec))) {
      writer.write(Batches.of(type, rows.subList(0, rows.size() / 2)));
      writer.flush();
      writer.write(Batches.of(type, rows.subList(rows.size() / 2, rows.size())));
      return writer.finish();
    }
  }

  static RowFileReader open(Path path, NameMapping mapping, Map<Integer, Object> constants) {
    return AvroReader.open(
        Storage.local().open(path.toString()),
        mapping,
        new AbsentColumns(path.toString(), constants));
  }

  static List<Row> read(Path path, StructType type, int rowCount) {
    try (RowFileReader reader = open(path, NameMapping.NONE, Map.of())) {
      return Batches.rows(type, reader.read(type, RoaringBitmap.bitmapOfRange(0, rowCount)));
    }
  }

  static void writeWithIceberg(Path path, StructType type, List<Row> rows, String codec)
      throws IOException {
    try (FileAppender<Record> appender =
        Avro.write(org.apache.iceberg.Files.localOutput(path.toFile()))
            .schema(IcebergValues.toIcebergSchema(type))
            .set(CODEC, codec)
            .createWriterFunc(DataWriter::create)
            .build()) {
      appender.addAll(IcebergValues.toRecords(type, rows));
    }
  }

  static List<Row> readWithIceberg(Path path, StructType type) throws IOException {
    try (CloseableIterable<Record> records =
        Avro.read(org.apache.iceberg.Files.localInput(path.toFile()))
            .project(IcebergValues.toIcebergSchema(type))
            .createResolvingReader(PlannedDataReader::create)
            .build()) {
      return IcebergValues.fromRecords(type, records);
    }
  }
}
