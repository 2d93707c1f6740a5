package dev.thaw.internal.format.avro;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/**
 * Parses and caches schemas. Many files share one, and parsing it can cost more than reading their
 * rows.
 */
final class SchemaCache {
  // The limit also rejects a recursive schema.
  private static final int MAX_DEPTH = 500;
  // With named types, a short text can describe exponentially many fields.
  private static final int MAX_TYPES = 1 << 20;
  private static final int MAX_CACHED_CHARACTERS = 1 << 18;

  private static final Cache<String, Schema> PARSED =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_CACHED_CHARACTERS)
          .<String, Schema>weigher((text, schema) -> text.length())
          .build();

  private SchemaCache() {}

  static Schema parse(String text) {
    return PARSED.get(
        text,
        unused -> {
          Schema schema =
              new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(text);
          var unusedCount = count(schema, 0, 0);
          return schema;
        });
  }

  private static int count(Schema schema, int depth, int before) {
    if (depth > MAX_DEPTH || before >= MAX_TYPES) {
      throw new IllegalArgumentException("a schema that nests without end or is too large");
    }
    int count = before + 1;
    for (Schema child : childrenOf(schema)) {
      count = count(child, depth + 1, count);
    }
    return count;
  }

  static List<Schema> childrenOf(Schema schema) {
    return switch (schema.getType()) {
      case RECORD -> schema.getFields().stream().map(Schema.Field::schema).toList();
      case UNION -> schema.getTypes();
      case ARRAY -> List.of(schema.getElementType());
      case MAP -> List.of(schema.getValueType());
      default -> List.of();
    };
  }
}
