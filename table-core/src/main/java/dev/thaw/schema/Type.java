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

  default boolean isNested() {
    return kind() == Kind.STRUCT || kind() == Kind.LIST || kind() == Kind.MAP;
  }

  default boolean isFloatingPoint() {
    return kind() == Kind.FLOAT || kind() == Kind.DOUBLE;
  }
}
