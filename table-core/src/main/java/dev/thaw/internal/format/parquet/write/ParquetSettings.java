package dev.thaw.internal.format.parquet.write;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.format.parquet.codec.Compression;
import java.util.Locale;
import java.util.Map;
import org.apache.parquet.format.CompressionCodec;

/** The table properties that shape a Parquet file. */
public record ParquetSettings(
    Compression compression, long rowGroupBytes, int pageBytes, int pageRows, int dictionaryBytes) {
  private static final String PREFIX = "write.parquet.";
  private static final int MAX_PAGE_BYTES = 1 << 30;
  // The library's own default, 3, takes twice the time for a few percent of the size.
  private static final int ZSTD_LEVEL = 1;

  public static ParquetSettings parse(Map<String, String> properties) {
    return new ParquetSettings(
        compression(properties),
        number(properties, "row-group-size-bytes", 128 << 20, 1, Long.MAX_VALUE),
        (int) number(properties, "page-size-bytes", 1 << 20, 1, MAX_PAGE_BYTES),
        (int) number(properties, "page-row-limit", 20_000, 1, Integer.MAX_VALUE),
        (int) number(properties, "dict-size-bytes", 2 << 20, 1, MAX_PAGE_BYTES));
  }

  private static Compression compression(Map<String, String> properties) {
    String codec = properties.getOrDefault(PREFIX + "compression-codec", "zstd");
    String level = "compression-level";
    return switch (codec.strip().toLowerCase(Locale.ROOT)) {
      case "zstd" ->
          new Compression(
              CompressionCodec.ZSTD, (int) number(properties, level, ZSTD_LEVEL, -131_072, 22));
      case "gzip" -> new Compression(CompressionCodec.GZIP, gzipLevel(properties));
      case "snappy" -> withoutLevel(CompressionCodec.SNAPPY, properties);
      case "lz4", "lz4_raw" -> withoutLevel(CompressionCodec.LZ4_RAW, properties);
      case "none", "uncompressed" -> withoutLevel(CompressionCodec.UNCOMPRESSED, properties);
      default ->
          throw invalid(
              "compression-codec",
              codec,
              "one of zstd, snappy, gzip, lz4, lz4_raw, none, uncompressed");
    };
  }

  /** Iceberg hands this level to Hadoop, which knows the levels by name. */
  private static int gzipLevel(Map<String, String> properties) {
    return switch (properties
        .getOrDefault(PREFIX + "compression-level", "")
        .toUpperCase(Locale.ROOT)) {
      case "DEFAULT_COMPRESSION" -> -1;
      case "NO_COMPRESSION" -> 0;
      case "BEST_SPEED" -> 1;
      case "BEST_COMPRESSION" -> 9;
      default -> (int) number(properties, "compression-level", -1, -1, 9);
    };
  }

  /** A level left over from another codec does no harm, but it must be a number. */
  private static Compression withoutLevel(CompressionCodec codec, Map<String, String> properties) {
    return new Compression(codec, (int) number(properties, "compression-level", 0, -131_072, 22));
  }

  private static long number(
      Map<String, String> properties, String name, long fallback, long min, long max) {
    String text = properties.get(PREFIX + name);
    if (text == null) {
      return fallback;
    }
    String valid = "a whole number from " + min + (max == Long.MAX_VALUE ? " up" : " to " + max);
    long value;
    try {
      value = Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw invalid(name, text, valid);
    }
    if (value < min || value > max) {
      throw invalid(name, text, valid);
    }
    return value;
  }

  private static InvalidInputException invalid(String name, String value, String valid) {
    return new InvalidInputException(
        "Property '" + PREFIX + name + "' is '" + value + "'. Set it to " + valid + ".");
  }
}
