package dev.thaw.internal.snapshot.files;

import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.List;
import java.util.stream.Stream;

/** Where a row lies and since when, under the names and ids of the Iceberg specification. */
public final class OriginColumns {
  public static final Field FILE = Field.required("_file", Types.STRING).withId(2147483646);
  public static final Field POSITION = Field.required("_pos", Types.LONG).withId(2147483645);

  /** Null before format version 3, as is {@link #LAST_UPDATED}. */
  public static final Field ROW_ID = Field.optional("_row_id", Types.LONG).withId(2147483540);

  public static final Field LAST_UPDATED =
      Field.optional("_last_updated_sequence_number", Types.LONG).withId(2147483539);

  public static final List<Field> ALL = List.of(FILE, POSITION, ROW_ID, LAST_UPDATED);

  private OriginColumns() {}

  /** The named top-level columns, or these where the table has none of that name. */
  public static StructType orStored(Schema schema, List<String> names) {
    return new StructType(
        names.stream()
            .map(
                name ->
                    ALL.stream()
                        .filter(
                            field -> field.name().equals(name) && schema.struct().indexOf(name) < 0)
                        .findFirst()
                        .orElseGet(() -> Projections.named(schema, List.of(name)).field(0)))
            .toList());
  }

  /** The columns, followed by the two that a rewritten row keeps in format version 3. */
  public static StructType withLineage(StructType columns) {
    return new StructType(
        Stream.concat(columns.fields().stream(), Stream.of(ROW_ID, LAST_UPDATED)).toList());
  }
}
