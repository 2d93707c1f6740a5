package dev.thaw.internal.snapshot.metadata;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;

/** What each version of the table format allows. */
public final class FormatVersions {
  /** JSON and Avro parsers give up at about twice this, and the table could not be read again. */
  public static final int MAX_NESTING = 100;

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

  public static UnsupportedFeatureException encrypted(String what) {
    return new UnsupportedFeatureException(
        "Encryption is not supported, and %s is encrypted. Read the table with another engine."
            .formatted(what));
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

  public static void checkNesting(Field column) {
    if (nestsDeeper(column.type(), MAX_NESTING)) {
      throw new InvalidInputException(
          "Column '%s' nests more than %s structs, lists and maps in each other. Flatten it."
              .formatted(column.name(), MAX_NESTING));
    }
  }

  private static boolean nestsDeeper(Type type, int levels) {
    return type.isNested()
        && (levels == 0
            || type.fields().stream().anyMatch(field -> nestsDeeper(field.type(), levels - 1)));
  }
}
