package dev.thaw.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;

/** Searches a folder for a text, and decodes its files with Parquet's and Avro's own libraries. */
public final class Residue {
  private static final org.apache.hadoop.conf.Configuration HADOOP =
      new org.apache.hadoop.conf.Configuration();

  private Residue() {}

  /** The files and folders that have the text in their name, their bytes or their values. */
  public static List<Path> of(String text, Path folder) {
    String hex = HexFormat.of().formatHex(text.getBytes(UTF_8));
    try (Stream<Path> entries = Files.walk(folder)) {
      List<Path> found = new ArrayList<>();
      for (Path path : entries.sorted().toList()) {
        String content = path + (Files.isRegularFile(path) ? contentOf(path) : "");
        if (content.contains(text) || content.contains(hex)) {
          found.add(path);
        }
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String contentOf(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    String raw = new String(bytes, ISO_8859_1);
    StringBuilder content = new StringBuilder(raw);
    if (raw.startsWith("PAR1") && raw.endsWith("PAR1") && raw.length() > 4) {
      try (ParquetReader<Group> rows =
          ParquetReader.builder(new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
              .withConf(HADOOP)
              .build()) {
        for (Group row = rows.read(); row != null; row = rows.read()) {
          content.append(row);
        }
      }
    } else if (raw.startsWith("Obj\1")) {
      try (var records =
          new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
        records.forEach(content::append);
      }
    }
    return content.toString();
  }
}
