package dev.thaw.schema;

import java.util.List;

/** Every type that Thaw reads and writes. Nested fields get their ids when a schema is built. */
public final class Types {
  public static final Type BOOLEAN = new SimpleType(Type.Kind.BOOLEAN);
  public static final Type INT = new SimpleType(Type.Kind.INT);
  public static final Type LONG = new SimpleType(Type.Kind.LONG);
  public static final Type FLOAT = new SimpleType(Type.Kind.FLOAT);
  public static final Type DOUBLE = new SimpleType(Type.Kind.DOUBLE);
  public static final Type DATE = new SimpleType(Type.Kind.DATE);
  public static final Type TIME = new SimpleType(Type.Kind.TIME);
  public static final Type TIMESTAMP = new SimpleType(Type.Kind.TIMESTAMP);
  public static final Type TIMESTAMPTZ = new SimpleType(Type.Kind.TIMESTAMPTZ);
  public static final Type STRING = new SimpleType(Type.Kind.STRING);
  public static final Type UUID = new SimpleType(Type.Kind.UUID);
  public static final Type BINARY = new SimpleType(Type.Kind.BINARY);

  /** Needs format version 3. */
  public static final Type TIMESTAMP_NS = new SimpleType(Type.Kind.TIMESTAMP_NS);

  /** Needs format version 3. */
  public static final Type TIMESTAMPTZ_NS = new SimpleType(Type.Kind.TIMESTAMPTZ_NS);

  /** Always null, and never stored. Needs format version 3. */
  public static final Type UNKNOWN = new SimpleType(Type.Kind.UNKNOWN);

  private Types() {}

  public static DecimalType decimal(int precision, int scale) {
    return new DecimalType(precision, scale);
  }

  public static FixedType fixed(int length) {
    return new FixedType(length);
  }

  public static StructType struct(Field... fields) {
    return new StructType(List.of(fields));
  }

  /** A list whose elements may be null. */
  public static ListType list(Type element) {
    return new ListType(Field.optional("element", element));
  }

  /** A map whose values may be null. */
  public static MapType map(Type key, Type value) {
    return new MapType(Field.required("key", key), Field.optional("value", value));
  }
}
