package dev.thaw.internal.format.avro;

import dev.thaw.error.InvalidInputException;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.file.CodecFactory;

/** The compression that a table's properties ask of new Avro files. */
final class AvroCodecs {
  private static final String CODEC = "write.avro.compression-codec";
  private static final String LEVEL = "write.avro.compression-level";

  private AvroCodecs() {}

  static CodecFactory from(Map<String, String> properties) {
    String name = properties.getOrDefault(CODEC, "gzip");
    boolean withChecksum = true;
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "gzip" -> FileChecksums.deflate(level(properties, -1, 9, 6));
      case "zstd" -> CodecFactory.zstandardCodec(level(properties, -7, 22, 1), withChecksum);
      case "snappy" -> snappy();
      case "uncompressed", "none" -> CodecFactory.nullCodec();
      default -> throw invalid(CODEC, name, "gzip, zstd, snappy, uncompressed or none");
    };
  }

  private static CodecFactory snappy() {
    CodecFactory snappy = CodecFactory.snappyCodec();
    if (snappy == null) {
      throw invalid(
          CODEC, "snappy", "gzip or zstd, since Snappy's native library does not load here");
    }
    return snappy;
  }

  private static int level(Map<String, String> properties, int min, int max, int fallback) {
    String text = properties.getOrDefault(LEVEL, Integer.toString(fallback));
    return IntStream.rangeClosed(min, max)
        .filter(level -> Integer.toString(level).equals(text.strip()))
        .findFirst()
        .orElseThrow(() -> invalid(LEVEL, text, "a whole number from " + min + " to " + max));
  }

  private static InvalidInputException invalid(String property, String value, String valid) {
    return new InvalidInputException(
        "Property '" + property + "' is '" + value + "'. Set it to " + valid + ".");
  }
}
