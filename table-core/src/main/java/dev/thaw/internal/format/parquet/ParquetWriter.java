package dev.thaw.internal.format.parquet;

import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.format.parquet.write.FileWriter;
import dev.thaw.internal.format.parquet.write.ParquetSettings;
import dev.thaw.io.Storage;
import dev.thaw.schema.StructType;
import java.util.Map;

/** Writes Parquet files as the Iceberg specification lays them out. */
public final class ParquetWriter {
  private ParquetWriter() {}

  /** Creates the file. Of the table's properties, those under {@code write.parquet} apply. */
  public static RowFileWriter create(
      Storage storage, String location, StructType columns, Map<String, String> properties) {
    return new FileWriter(storage, location, columns, ParquetSettings.parse(properties));
  }

  /** Throws {@link dev.thaw.error.InvalidInputException} for a bad codec, level or size. */
  public static void checkProperties(Map<String, String> properties) {
    ParquetSettings.parse(properties);
  }
}
