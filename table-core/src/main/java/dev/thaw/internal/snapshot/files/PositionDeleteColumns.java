package dev.thaw.internal.snapshot.files;

import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;

/** The columns of a position delete file, from the Iceberg specification. */
public final class PositionDeleteColumns {
  public static final Field FILE_PATH =
      Field.required("file_path", Types.STRING).withId(2147483546);
  public static final Field POSITION = Field.required("pos", Types.LONG).withId(2147483545);
  public static final StructType BOTH = Types.struct(FILE_PATH, POSITION);

  private PositionDeleteColumns() {}
}
