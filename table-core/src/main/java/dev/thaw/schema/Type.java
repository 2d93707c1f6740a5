package dev.thaw.schema;

import java.io.Serializable;
import java.util.List;

/**
 * An Iceberg type. {@link Types} has the constants and factories. {@code toString} gives Iceberg's
 * spelling.
 */
public sealed interface Type extends Serializable
    permits SimpleType, DecimalType, FixedType, StructType, ListType, MapType, OpaqueType {

  /** What sort of type this is, for use in a {@code switch}. */
  enum Kind {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ,
    TIMESTAMP_NS,
    TIMESTAMPTZ_NS,
    STRING,
    UUID,
    FIXED,
    BINARY,
    UNKNOWN,
    STRUCT,
    LIST,
    MAP,
    OPAQUE
  }

  Kind kind();

  /** The fields of a struct, the element of a list, or the key and value of a map. */
  default List<Field> fields() {
    return List.of();
  }

  /**
   * For Thaw's own modules: the same kind of nested type with other {@link #fields}. A primitive
   * type stays as it is.
   */
  default Type withFields(List<Field> fields) {
    return switch (kind()) {
      case STRUCT -> new StructType(fields);
      case LIST -> new ListType(fields.get(0));
      case MAP -> new MapType(fields.get(0), fields.get(1));
      default -> this;
    };
  }

  /**
   * Whether every Iceberg reader can read this type's values as the other, wider one. Format
   * version 3 also allows date to timestamp, but few readers support that.
   */
  default boolean widensTo(Type other) {
    return switch (kind()) {
      case UNKNOWN -> true;
      case INT -> other.kind() == Kind.LONG;
      case FLOAT -> other.kind() == Kind.DOUBLE;
      case DECIMAL ->
          other instanceof DecimalType wider
              && wider.scale() == ((DecimalType) this).scale()
              && wider.precision() > ((DecimalType) this).precision();
      default -> false;
    };
  }

  default boolean isNested() {
    return kind() == Kind.STRUCT || kind() == Kind.LIST || kind() == Kind.MAP;
  }

  default boolean isFloatingPoint() {
    return kind() == Kind.FLOAT || kind() == Kind.DOUBLE;
  }
}
