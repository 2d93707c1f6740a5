package dev.thaw.internal.snapshot.files;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.option.TableProperty;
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
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The list of data and delete file formats. To add one, implement {@link RowFileReader} and {@link
 * RowFileWriter} in a new package under {@code internal.format}, and add a constant here. Its name
 * is the one in manifests and, in lower case, the file extension.
 */
@SuppressWarnings("ImmutableEnumChecker") // The fields are references to static methods.
public enum FileFormat {
  PARQUET(ParquetReader::open, ParquetWriter::create, ParquetWriter::checkProperties),
  AVRO(AvroReader::open, AvroWriter::create, AvroWriter::checkProperties);

  private final RowFileReader.Factory readers;
  private final RowFileWriter.Factory writers;
  private final Consumer<Map<String, String>> propertyCheck;

  FileFormat(
      RowFileReader.Factory readers,
      RowFileWriter.Factory writers,
      Consumer<Map<String, String>> propertyCheck) {
    this.readers = readers;
    this.writers = writers;
    this.propertyCheck = propertyCheck;
  }

  /** The format with this name, in any letter case, if Thaw supports it. */
  public static Optional<FileFormat> named(String name) {
    return Arrays.stream(values())
        .filter(format -> format.name().equalsIgnoreCase(name.strip()))
        .findFirst();
  }

  /** The format of new files. */
  public static FileFormat forWriting(TableProperties properties) {
    String name = properties.get(TableProperty.FILE_FORMAT);
    FileFormat format = named(name).orElse(null);
    if (format == null) {
      throw new UnsupportedFeatureException(
          "Files cannot be written as '%s'. Set '%s' to %s."
              .formatted(name, TableProperty.FILE_FORMAT.key(), choices()));
    }
    return format;
  }

  static FileFormat of(ContentFile file) {
    FileFormat format = named(file.format()).orElse(null);
    if (format == null) {
      throw new UnsupportedFeatureException(
          ("%s files are not supported, and this read needs %s. Rewrite the table's files as %s"
                  + " with another engine.")
              .formatted(file.format(), file.location(), choices()));
    }
    return format;
  }

  private static String choices() {
    return Arrays.stream(values())
        .map(format -> "'" + format.name().toLowerCase(Locale.ROOT) + "'")
        .collect(Collectors.joining(" or "));
  }

  public String extension() {
    return "." + name().toLowerCase(Locale.ROOT);
  }

  /** Rejects the properties that would make {@link #create} fail. */
  public void checkProperties(TableProperties properties) {
    propertyCheck.accept(properties.values());
  }

  public RowFileWriter create(
      Storage storage, String location, StructType columns, TableProperties properties) {
    return writers.create(storage, location, columns, properties.values());
  }

  RowFileReader open(InputFile file, NameMapping mapping, AbsentColumns absent) {
    return readers.open(file, mapping, absent);
  }
}
