package dev.thaw.internal.format.avro;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.base.option.TableProperty;
import java.util.Map;
import org.apache.avro.file.CodecFactory;

/** Chooses the compression of new Avro files from the table's properties. */
record AvroCodecs(@Override Map<String, String> values) implements OptionReader {
  static CodecFactory from(Map<String, String> properties) {
    return new AvroCodecs(properties).codec();
  }

  @Override
  public String noun() {
    return "Property";
  }

  private CodecFactory codec() {
    boolean withChecksum = true;
    return switch (get(TableProperty.AVRO_CODEC)) {
      case "gzip" -> AvroChecksums.deflate(level(-1, 9, 6));
      case "zstd" -> CodecFactory.zstandardCodec(level(-7, 22, 1), withChecksum);
      case "snappy" -> snappy();
      default -> CodecFactory.nullCodec();
    };
  }

  private CodecFactory snappy() {
    CodecFactory snappy = CodecFactory.snappyCodec();
    if (snappy == null) {
      throw invalid(
          TableProperty.AVRO_CODEC,
          "gzip or zstd, since Snappy's native library does not load here");
    }
    return snappy;
  }

  private int level(int min, int max, long fallback) {
    return get(Option.number(TableProperty.AVRO_LEVEL.key(), min, max), fallback).intValue();
  }
}
