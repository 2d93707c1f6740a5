package dev.thaw.internal.metadata;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;

/** What each version of the table format allows. */
public final class FormatVersions {
  private FormatVersions() {}

  public static int parseWritable(String version) {
    return switch (version.strip()) {
      case "2" -> 2;
      case "3" -> 3;
      default ->
          throw new InvalidInputException(
              "'format-version' is '"
                  + version
                  + "', but Thaw writes versions 2 and 3. Choose one of those.");
    };
  }

  public static void checkWritable(TableMetadata metadata) {
    if (metadata.formatVersion() < 2) {
      throw new UnsupportedFeatureException(
          "Format version 1 is read, but not written. Upgrade the table: set its property"
              + " 'format-version' to '2'.");
    }
    if (metadata.properties().values().containsKey("encryption.key-id")) {
      throw new UnsupportedFeatureException(
          "Encryption is not supported, and the table has 'encryption.key-id'. Write to it with"
              + " another engine.");
    }
  }

  public static void checkFields(Type parent, int formatVersion) {
    for (Field field : parent.fields()) {
      Type.Kind kind = field.type().kind();
      boolean needsVersion3 =
          kind == Type.Kind.TIMESTAMP_NS
              || kind == Type.Kind.TIMESTAMPTZ_NS
              || kind == Type.Kind.UNKNOWN
              || field.initialDefault() != null;
      if (kind == Type.Kind.OPAQUE || (kind == Type.Kind.UNKNOWN && field.required())) {
        throw new UnsupportedFeatureException(
            "Column '" + field + "' is not supported. Choose another type.");
      } else if (needsVersion3 && formatVersion < 3) {
        throw new InvalidInputException(
            "The type or default of column '"
                + field
                + "' needs format version 3. Set 'format-version' to '3'.");
      }
      checkFields(field.type(), formatVersion);
    }
  }
}
