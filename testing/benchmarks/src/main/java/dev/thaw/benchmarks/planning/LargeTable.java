package dev.thaw.benchmarks.planning;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * The metadata of a year of orders, written by Iceberg's library in a hundred commits. Files follow
 * one another by day and by order number, and have statistics for eleven columns.
 */
final class LargeTable {
  static final int FILES = Integer.getInteger("thaw.files", 1_000_000);
  static final long ROWS_PER_FILE = 100_000;
  static final int DAYS = 365;

  private static final int COMMITS = 100;
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "number", Types.LongType.get()),
          Types.NestedField.required(2, "day", Types.IntegerType.get()),
          Types.NestedField.optional(3, "id", Types.StringType.get()),
          Types.NestedField.optional(4, "customer", Types.LongType.get()),
          Types.NestedField.optional(5, "product", Types.LongType.get()),
          Types.NestedField.optional(6, "quantity", Types.LongType.get()),
          Types.NestedField.optional(7, "cents", Types.LongType.get()),
          Types.NestedField.optional(8, "placed", Types.TimestampType.withZone()),
          Types.NestedField.optional(9, "status", Types.StringType.get()),
          Types.NestedField.optional(10, "city", Types.StringType.get()),
          Types.NestedField.optional(11, "note", Types.StringType.get()));

  private LargeTable() {}

  static Table load(Path folder) {
    return new HadoopTables(new Configuration()).load(folder.toString());
  }

  static int dayOf(long file) {
    return (int) (file * DAYS / FILES);
  }

  static void write(Path folder) {
    PartitionSpec spec = PartitionSpec.builderFor(SCHEMA).identity("day").build();
    Table table = new HadoopTables(new Configuration()).create(SCHEMA, spec, folder.toString());
    Random random = new Random(1);
    long file = 0;
    for (long commit = 1; commit <= COMMITS; commit++) {
      AppendFiles append = table.newFastAppend();
      for (; file < FILES * commit / COMMITS; file++) {
        append.appendFile(fileOf(table, file, random));
      }
      append.commit();
    }
  }

  private static DataFile fileOf(Table table, long file, Random random) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (Types.NestedField column : SCHEMA.columns()) {
      List<?> bounds =
          switch (column.name()) {
            case "number" -> List.of(file * ROWS_PER_FILE, (file + 1) * ROWS_PER_FILE - 1);
            case "day" -> List.of(dayOf(file), dayOf(file));
            default ->
                column.type().equals(Types.StringType.get())
                    ? List.of("a" + random.nextInt(1000), "z" + random.nextInt(1000))
                    : List.of(random.nextLong(1000), 1_000_000 + random.nextLong(1000));
          };
      sizes.put(column.fieldId(), 200_000 + random.nextLong(10_000));
      values.put(column.fieldId(), ROWS_PER_FILE);
      nulls.put(column.fieldId(), 0L);
      lower.put(column.fieldId(), Conversions.toByteBuffer(column.type(), bounds.get(0)));
      upper.put(column.fieldId(), Conversions.toByteBuffer(column.type(), bounds.get(1)));
    }
    PartitionData partition = new PartitionData(table.spec().partitionType());
    partition.set(0, dayOf(file));
    UUID name = new UUID(random.nextLong(), random.nextLong());
    return DataFiles.builder(table.spec())
        .withPath(table.location() + "/data/day=" + dayOf(file) + "/" + name + ".parquet")
        .withPartition(partition)
        .withFileSizeInBytes(2_300_000)
        .withMetrics(new Metrics(ROWS_PER_FILE, sizes, values, nulls, Map.of(), lower, upper))
        .withSplitOffsets(List.of(4L))
        .build();
  }
}
