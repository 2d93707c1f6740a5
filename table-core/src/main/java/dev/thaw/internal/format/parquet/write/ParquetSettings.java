package dev.thaw.internal.format.parquet.write;

import static dev.thaw.internal.base.option.TableProperty.PARQUET_LEVEL;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.format.parquet.codec.Compression;
import java.util.Locale;
import java.util.Map;
import org.apache.parquet.format.CompressionCodec;

/**
 * The table properties that shape a Parquet file.
 *
 * @param bloomFilters by the column's full name in the table
 */
public record ParquetSettings(
    Compression compression,
    long rowGroupBytes,
    int pageBytes,
    int pageRows,
    int dictionaryBytes,
    Map<String, BloomSettings> bloomFilters) {
  public static ParquetSettings parse(Map<String, String> values) {
    OptionReader properties = new TableProperty.Values(values);
    return new ParquetSettings(
        compression(properties),
        properties.get(TableProperty.ROW_GROUP_SIZE),
        properties.get(TableProperty.PAGE_SIZE).intValue(),
        properties.get(TableProperty.PAGE_ROWS).intValue(),
        properties.get(TableProperty.DICTIONARY_SIZE).intValue(),
        BloomSettings.parse(properties));
  }

  private static Compression compression(OptionReader properties) {
    CompressionCodec codec =
        switch (properties.get(TableProperty.PARQUET_CODEC)) {
          case "zstd" -> CompressionCodec.ZSTD;
          case "gzip" -> CompressionCodec.GZIP;
          case "snappy" -> CompressionCodec.SNAPPY;
          case "lz4", "lz4_raw" -> CompressionCodec.LZ4_RAW;
          default -> CompressionCodec.UNCOMPRESSED;
        };
    // A codec without levels ignores one that is left over from another, but it must be a number.
    long level =
        codec == CompressionCodec.GZIP ? gzipLevel(properties) : properties.get(PARQUET_LEVEL);
    return new Compression(codec, (int) level);
  }

  /** Iceberg hands this level to Hadoop, which knows the levels by name. */
  private static long gzipLevel(OptionReader properties) {
    return switch (properties
        .values()
        .getOrDefault(PARQUET_LEVEL.key(), "")
        .toUpperCase(Locale.ROOT)) {
      case "DEFAULT_COMPRESSION" -> -1;
      case "NO_COMPRESSION" -> 0;
      case "BEST_SPEED" -> 1;
      case "BEST_COMPRESSION" -> 9;
      default -> properties.get(Option.number(PARQUET_LEVEL.key(), -1, 9), -1L);
    };
  }
}
