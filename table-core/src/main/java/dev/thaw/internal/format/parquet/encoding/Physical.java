package dev.thaw.internal.format.parquet.encoding;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Types;
import org.apache.parquet.format.SchemaElement;

/** Parquet's physical types. */
public enum Physical {
  BOOLEAN(1),
  INT32(4),
  INT64(8),
  INT96(12),
  FLOAT(4),
  DOUBLE(8),
  BYTE_ARRAY(0),
  FIXED_LEN_BYTE_ARRAY(0);

  private final int width;

  Physical(int width) {
    this.width = width;
  }

  public static Physical of(SchemaElement element) {
    return valueOf(element.getType().name());
  }

  public org.apache.parquet.format.Type toThrift() {
    return org.apache.parquet.format.Type.valueOf(name());
  }

  /** The bytes per value, with a boolean as one; 0 where they vary. */
  public int width(SchemaElement element) {
    return this == FIXED_LEN_BYTE_ARRAY ? element.getType_length() : width;
  }

  public boolean isBytes() {
    return this == BYTE_ARRAY || this == FIXED_LEN_BYTE_ARRAY;
  }

  /** A vector for values exactly as they are stored. */
  public Vector newVector(int capacity) {
    return Vector.of(
        switch (this) {
          case BOOLEAN, INT32, FLOAT -> Types.INT;
          case INT64, DOUBLE -> Types.LONG;
          case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> Types.BINARY;
        },
        capacity);
  }
}
