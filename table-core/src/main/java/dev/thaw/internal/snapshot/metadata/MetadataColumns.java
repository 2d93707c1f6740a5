package dev.thaw.internal.snapshot.metadata;

import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.List;
import java.util.stream.Stream;

/** The columns that the Iceberg specification reserves, with their names and field ids. */
public final class MetadataColumns {
  public static final Field FILE = Field.required("_file", Types.STRING).withId(2147483646);
  public static final Field POSITION = Field.required("_pos", Types.LONG).withId(2147483645);

  /** Null before format version 3, as is {@link #LAST_UPDATED}. */
  public static final Field ROW_ID = Field.optional("_row_id", Types.LONG).withId(2147483540);

  public static final Field LAST_UPDATED =
      Field.optional("_last_updated_sequence_number", Types.LONG).withId(2147483539);

  /** The metadata columns that a query can select. */
  public static final List<Field> ALL = List.of(FILE, POSITION, ROW_ID, LAST_UPDATED);

  /** The columns of a position delete file. */
  public static final StructType POSITION_DELETE =
      Types.struct(
          Field.required("file_path", Types.STRING).withId(2147483546),
          Field.required("pos", Types.LONG).withId(2147483545));

  private MetadataColumns() {}

  /** The columns, followed by the two that a rewritten row keeps in format version 3. */
  public static StructType withLineage(StructType columns) {
    return new StructType(
        Stream.concat(columns.fields().stream(), Stream.of(ROW_ID, LAST_UPDATED)).toList());
  }
}
