package dev.thaw.flink.sql.internal.definition;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.schema.Schema;
import java.util.List;
import org.apache.flink.table.catalog.TableDistribution;

/** Flink's {@code DISTRIBUTED BY} as a partition field. */
public final class Buckets {
  private Buckets() {}

  /** Without a column, the buckets are of the primary key. */
  public static String termOf(TableDistribution distribution, Schema schema) {
    List<String> columns =
        distribution.getBucketKeys().isEmpty()
            ? schema.keyIds().stream().map(schema::nameOf).toList()
            : distribution.getBucketKeys();
    if (distribution.getKind() == TableDistribution.Kind.RANGE
        || columns.size() != 1
        || distribution.getBucketCount().isEmpty()) {
      throw new InvalidInputException(
          "Iceberg's buckets are a fixed number of hashes of one column. Write DISTRIBUTED BY (id)"
              + " INTO 16 BUCKETS, or use an option such as 'partitioning'='bucket(4, a), bucket(4,"
              + " b)'.");
    }
    return "bucket("
        + distribution.getBucketCount().get()
        + ", "
        + Tokens.quotedName(columns.get(0))
        + ")";
  }
}
