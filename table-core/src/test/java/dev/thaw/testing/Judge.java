package dev.thaw.testing;

import dev.thaw.row.Row;
import dev.thaw.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Apache Iceberg's library, as the independent reader of a table's folder. */
public final class Judge {
  private static final Configuration HADOOP = new Configuration();

  private Judge() {}

  public static HadoopTables tables() {
    return new HadoopTables(HADOOP);
  }

  public static org.apache.iceberg.Table load(Table table) {
    return tables().load(table.location());
  }

  /** The current rows. */
  public static List<Row> rows(Table table) {
    org.apache.iceberg.Table judged = load(table);
    return rows(judged.schema(), IcebergGenerics.read(judged).build());
  }

  /** The rows of a snapshot, with the current schema. */
  public static List<Row> rows(Table table, long snapshotId) {
    org.apache.iceberg.Table judged = load(table);
    return rows(
        judged.schema(),
        IcebergGenerics.read(judged).useSnapshot(snapshotId).project(judged.schema()).build());
  }

  /** Drains and closes the records. */
  public static List<Row> rows(
      org.apache.iceberg.Schema schema, CloseableIterable<Record> records) {
    try (records) {
      return IcebergValues.fromRecords(IcebergValues.fromIceberg(schema).struct(), records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
