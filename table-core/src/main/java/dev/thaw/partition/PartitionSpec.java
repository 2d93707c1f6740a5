package dev.thaw.partition;

import dev.thaw.schema.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** How a table's rows are grouped into files. */
public record PartitionSpec(int id, List<PartitionField> fields) implements Serializable {
  /** For Thaw's own modules: Iceberg numbers partition fields from here. */
  public static final int FIRST_FIELD_ID = 1000;

  public PartitionSpec {
    fields = List.copyOf(fields);
  }

  public static PartitionSpec unpartitioned() {
    return new PartitionSpec(0, List.of());
  }

  /**
   * Reads a list such as {@code region, days(ts), bucket(16, id)}. Transform names take any letter
   * case and a plural s, arguments come in either order, and a column's name may be in back-quotes.
   */
  public static PartitionSpec parse(Schema schema, String partitioning) {
    return new PartitionSpec(0, new PartitioningParser(schema, partitioning).fields());
  }

  /** Whether all rows are in one partition. Equality deletes of such a spec are global. */
  public boolean isUnpartitioned() {
    return fields.stream().allMatch(field -> field.transform().kind() == Transform.Kind.VOID);
  }

  /** The text that {@link #parse} reads. */
  public String describe(Schema schema) {
    StringJoiner terms = new StringJoiner(", ");
    for (PartitionField field : fields) {
      String name = schema.nameOf(field.sourceId());
      String column = name.matches("[A-Za-z_][\\w.]*") ? name : "`" + name.replace("`", "``") + "`";
      Transform transform = field.transform();
      String function = transform.kind().name().toLowerCase(Locale.ROOT);
      switch (transform.kind()) {
        case IDENTITY -> terms.add(column);
        case BUCKET, TRUNCATE ->
            terms.add(function + "(" + transform.parameter() + ", " + column + ")");
        case YEAR, MONTH, DAY, HOUR -> terms.add(function + "s(" + column + ")");
        case UNKNOWN -> terms.add(transform.name() + "(" + column + ")");
        case VOID -> {}
      }
    }
    return terms.toString();
  }
}
