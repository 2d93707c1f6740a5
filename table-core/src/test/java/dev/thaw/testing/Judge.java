package dev.thaw.testing;

import dev.thaw.row.Row;
import dev.thaw.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Apache Iceberg's library, as the independent reader of a table's folder. */
public final class Judge {
  private static final Configuration HADOOP = new Configuration();

  static {
    HADOOP.set("fs.file.impl", QuickFileSystem.class.getName());
    HADOOP.setBoolean("fs.file.impl.disable.cache", true);
  }

  /** Without its native library, Hadoop starts a process to set each file's permissions. */
  public static final class QuickFileSystem extends org.apache.hadoop.fs.LocalFileSystem {
    public QuickFileSystem() {
      super(
          new org.apache.hadoop.fs.RawLocalFileSystem() {
            @Override
            public void setPermission(
                org.apache.hadoop.fs.Path path,
                org.apache.hadoop.fs.permission.FsPermission permission) {}
          });
    }
  }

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

  /** The data files that a scan would read, each with its deletes. */
  public static List<org.apache.iceberg.FileScanTask> tasks(org.apache.iceberg.TableScan scan) {
    try (var tasks = scan.planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
