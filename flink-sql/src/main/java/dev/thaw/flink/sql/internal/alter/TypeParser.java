package dev.thaw.flink.sql.internal.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Parses types in the syntax of Flink, Iceberg or Spark. */
public final class TypeParser {
  /** Types that Flink lacks, or for which it would default to one byte or to whole seconds. */
  private static final Map<String, Type> ICEBERG_TYPES =
      Map.of(
          "LONG", Types.LONG,
          "REAL", Types.FLOAT,
          "BINARY", Types.BINARY,
          "VARCHAR", Types.STRING,
          "TIME", Types.TIME,
          "UUID", Types.UUID,
          "TIMESTAMP_NTZ", Types.TIMESTAMP,
          "TIMESTAMPTZ", Types.TIMESTAMPTZ,
          "TIMESTAMP_NS", Types.TIMESTAMP_NS,
          "TIMESTAMPTZ_NS", Types.TIMESTAMPTZ_NS);

  private final Tokens tokens;
  private boolean narrowed;

  TypeParser(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Parses a text that holds one column's type and nothing else. */
  public static Type parse(String column, String text) {
    Tokens tokens = new Tokens(text);
    Type type = new TypeParser(tokens).type(column);
    if (!tokens.atEnd()) {
      throw tokens.expected("the end of the type");
    }
    return type;
  }

  /** Whether a type such as SMALLINT was read, which is stored as a wider one. */
  boolean narrowed() {
    return narrowed;
  }

  /** Consumes {@code type [NOT NULL] [COMMENT 'text']}. */
  Field field(String name) {
    Type type = type(name);
    boolean required = tokens.accept("NOT NULL");
    tokens.accept("NULL");
    String doc =
        tokens.accept("COMMENT") || tokens.isString(tokens.position())
            ? tokens.string("a comment in quotes")
            : null;
    return Field.optional(name, type).withRequired(required).withDoc(doc);
  }

  Type type(String column) {
    if (tokens.accept("ARRAY <", "LIST <")) {
      return closed(new ListType(field("element").withDoc(null)), ">");
    } else if (tokens.accept("MAP <")) {
      Field key = field("key").withRequired(true).withDoc(null);
      tokens.expect(",");
      return closed(new MapType(key, field("value").withDoc(null)), ">");
    } else if (tokens.accept("ROW <", "STRUCT <")) {
      return closed(struct(), ">");
    } else if (tokens.accept("ROW (")) {
      return closed(struct(), ")");
    }
    return primitive(column);
  }

  private Type closed(Type type, String bracket) {
    tokens.expect(bracket);
    return type;
  }

  private StructType struct() {
    List<Field> fields = new ArrayList<>();
    do {
      String name = tokens.name("a field's name");
      tokens.accept(":");
      fields.add(field(name));
    } while (tokens.accept(","));
    return new StructType(fields);
  }

  private Type primitive(String column) {
    int start = tokens.position();
    tokens.name("a type");
    tokens.accept("PRECISION");
    if (tokens.at("(")) {
      tokens.skip();
    }
    tokens.accept("WITH LOCAL TIME ZONE", "WITHOUT TIME ZONE");
    String text = tokens.text(start, tokens.position());
    Type known = ICEBERG_TYPES.get(text.toUpperCase(Locale.ROOT));
    if (known != null) {
      return known;
    }
    LogicalType declared;
    try {
      declared = LogicalTypeParser.parse(text, TypeParser.class.getClassLoader());
    } catch (ValidationException e) {
      throw new InvalidInputException(
          "Column '" + column + "' cannot have the type " + text + ". " + e.getMessage(), e);
    }
    if (declared.is(LogicalTypeRoot.UNRESOLVED)) {
      throw new InvalidInputException(
          "Column '%s' has the unknown type %s. Use one such as INT, BIGINT, STRING or"
                  .formatted(column, text)
              + " DECIMAL(10, 2).");
    }
    Type stored = FlinkTypes.toThaw(column, declared, TableMetadata.NEWEST_FORMAT_VERSION).type();
    narrowed |= !FlinkTypes.toFlink(stored).equals(declared);
    return stored;
  }
}
