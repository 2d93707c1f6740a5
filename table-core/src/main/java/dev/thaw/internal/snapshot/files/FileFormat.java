package dev.thaw.internal.snapshot.files;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.format.avro.AvroReader;
import dev.thaw.internal.format.avro.AvroWriter;
import dev.thaw.internal.format.parquet.read.ParquetReader;
import dev.thaw.internal.format.parquet.write.ParquetWriter;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import dev.thaw.schema.StructType;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The formats that rows are stored in. */
public enum FileFormat {
  PARQUET,
  AVRO;

  /** The format of new files. */
  public static FileFormat forWriting(TableProperties properties) {
    String name =
        Objects.requireNonNullElse(properties.get(TableProperties.FILE_FORMAT), "parquet");
    FileFormat format = named(name);
    if (format == null) {
      throw new UnsupportedFeatureException(
          "Files cannot be written as '"
              + name
              + "'. Set '"
              + TableProperties.FILE_FORMAT
              + "' to 'parquet' or 'avro'.");
    }
    return format;
  }

  static FileFormat of(ContentFile file) {
    FileFormat format = named(file.format());
    if (format == null) {
      throw new UnsupportedFeatureException(
          file.format()
              + " files are not supported, and this read needs "
              + file.location()
              + ". Rewrite the table's files as Parquet or Avro with another engine.");
    }
    return format;
  }

  private static @Nullable FileFormat named(String name) {
    return Arrays.stream(values())
        .filter(format -> format.name().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElse(null);
  }

  public String extension() {
    return "." + name().toLowerCase(Locale.ROOT);
  }

  public void checkProperties(TableProperties properties) {
    switch (this) {
      case PARQUET -> ParquetWriter.checkProperties(properties.values());
      case AVRO -> AvroWriter.checkProperties(properties.values());
    }
  }

  public RowFileWriter create(
      Storage storage, String location, StructType columns, TableProperties properties) {
    return switch (this) {
      case PARQUET -> ParquetWriter.create(storage, location, columns, properties.values());
      case AVRO -> AvroWriter.create(storage, location, columns, properties.values());
    };
  }

  RowFileReader open(InputFile file, NameMapping mapping, AbsentColumns absent) {
    return switch (this) {
      case PARQUET -> ParquetReader.open(file, mapping, absent);
      case AVRO -> AvroReader.open(file, mapping, absent);
    };
  }
}
