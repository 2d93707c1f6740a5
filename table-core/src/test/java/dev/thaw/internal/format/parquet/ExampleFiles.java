package dev.thaw.internal.format.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.format.parquet.encoding.LittleEndian;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Files as parquet-java writes and sees them, with layouts that Iceberg's library never makes. */
final class ExampleFiles {
  private ExampleFiles() {}

  static Path write(Path folder, String fields, int count, BiConsumer<Group, Integer> fill)
      throws IOException {
    return write(folder, fields, count, fill, builder -> builder);
  }

  static Path write(
      Path folder,
      String fields,
      int count,
      BiConsumer<Group, Integer> fill,
      UnaryOperator<ExampleParquetWriter.Builder> options)
      throws IOException {
    Path file = folder.resolve(UUID.randomUUID() + ".parquet");
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    try (var writer =
        options
            .apply(ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema))
            .build()) {
      for (int i = 0; i < count; i++) {
        Group row = new SimpleGroup(schema);
        fill.accept(row, i);
        writer.write(row);
      }
    }
    return file;
  }

  static ParquetFileReader open(Path file) throws IOException {
    return ParquetFileReader.open(new LocalInputFile(file));
  }

  static int footerStart(byte[] file) {
    return file.length - 8 - LittleEndian.getInt(file, file.length - 8);
  }

  static FileMetaData footer(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    return Util.readFileMetaData(new ByteArrayInputStream(bytes, footerStart(bytes), bytes.length));
  }

  /** Leaves a file as an earlier release wrote it, by spoiling the signature before its footer. */
  static void hideChecksums(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int end = footerStart(bytes);
    if (new String(bytes, 0, end, ISO_8859_1).endsWith("Thaw-CRC32C:")) {
      bytes[end - 1] = 0;
      Files.write(file, bytes);
    }
  }

  static void editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
    hideChecksums(file);
    FileMetaData footer = footer(file);
    edit.accept(footer);
    byte[] bytes = Files.readAllBytes(file);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes, 0, footerStart(bytes));
    finish(out, footer, file);
  }

  static void editChunks(Path file, Consumer<ColumnChunk> edit) throws IOException {
    editFooter(
        file, footer -> footer.getRow_groups().forEach(group -> group.getColumns().forEach(edit)));
  }

  static void dropPageIndexes(Path file) throws IOException {
    editChunks(
        file,
        chunk -> {
          chunk.unsetOffset_index_offset();
          chunk.unsetOffset_index_length();
          chunk.unsetColumn_index_offset();
          chunk.unsetColumn_index_length();
        });
  }

  /** Adds the footer to a file's front part, and saves it. */
  static void finish(ByteArrayOutputStream out, FileMetaData footer, Path file) throws IOException {
    int start = out.size();
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - start).array());
    out.write("PAR1".getBytes(UTF_8));
    Files.write(file, out.toByteArray());
  }
}
