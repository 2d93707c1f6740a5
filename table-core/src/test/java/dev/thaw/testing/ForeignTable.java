package dev.thaw.testing;

import dev.thaw.catalog.TableLoader;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.OutputFileFactory;

/** A table that Apache Iceberg's library writes. Rows have the table's current columns. */
public final class ForeignTable {
  private final org.apache.iceberg.Table table;
  private FileFormat format = FileFormat.PARQUET;

  private ForeignTable(org.apache.iceberg.Table table) {
    this.table = table;
  }

  public static ForeignTable of(Table table) {
    return new ForeignTable(Judge.load(table));
  }

  /**
   * Partitions by the named column unless that is empty. Properties come as key, value, key, value.
   */
  public static ForeignTable create(
      Path folder, Schema schema, String partitionColumn, String... properties) {
    org.apache.iceberg.Schema columns = IcebergValues.toIceberg(schema);
    PartitionSpec spec =
        partitionColumn.isEmpty()
            ? PartitionSpec.unpartitioned()
            : PartitionSpec.builderFor(columns).identity(partitionColumn).build();
    return new ForeignTable(
        Judge.tables().create(columns, spec, Warehouse.mapOf(properties), folder.toString()));
  }

  public org.apache.iceberg.Table iceberg() {
    return table;
  }

  public Table thaw() {
    return TableLoader.fromLocation(table.location()).load();
  }

  public int formatVersion() {
    return TableUtil.formatVersion(table);
  }

  public StructType columns() {
    return IcebergValues.fromIceberg(table.schema().asStruct());
  }

  /** Sets the format of the files written from now on. */
  public ForeignTable writing(FileFormat newFormat) {
    format = newFormat;
    return this;
  }

  /** Commits, and returns the id of the current snapshot. */
  public long commit(SnapshotUpdate<?> update) {
    update.commit();
    return table.currentSnapshot().snapshotId();
  }

  public long append(Row... rows) {
    var append = table.newAppend();
    dataFiles(List.of(rows)).forEach(append::appendFile);
    return commit(append);
  }

  public long addDeletes(List<DeleteFile> deletes) {
    RowDelta delta = table.newRowDelta();
    deletes.forEach(delta::addDeletes);
    return commit(delta);
  }

  /** The current data files, each with its deletes. */
  public List<FileScanTask> tasks() {
    return Judge.tasks(table.newScan());
  }

  /** One file for each partition. */
  public List<DataFile> dataFiles(List<Row> rows) {
    List<DataFile> files = new ArrayList<>();
    byPartition(table.spec(), rows)
        .forEach(
            (partition, records) -> {
              var writer =
                  writers().build().newDataWriter(newFile(format), table.spec(), partition);
              writer.write(records);
              close(writer);
              files.add(writer.toDataFile());
            });
    return files;
  }

  /** Deletes by the named columns, in one file for each of the rows' partitions of the spec. */
  public List<DeleteFile> equalityDeletes(
      PartitionSpec spec, List<String> names, boolean wholeRows, List<Row> rows) {
    org.apache.iceberg.Schema stored = wholeRows ? table.schema() : table.schema().select(names);
    int[] ids = names.stream().mapToInt(name -> table.schema().findField(name).fieldId()).toArray();
    List<DeleteFile> files = new ArrayList<>();
    byPartition(spec, rows)
        .forEach(
            (partition, records) -> {
              var writer =
                  writers()
                      .equalityFieldIds(ids)
                      .equalityDeleteRowSchema(stored)
                      .build()
                      .newEqualityDeleteWriter(newFile(format), spec, partition);
              for (Record record : records) {
                Record narrow = org.apache.iceberg.data.GenericRecord.create(stored);
                stored
                    .columns()
                    .forEach(
                        column -> narrow.setField(column.name(), record.getField(column.name())));
                writer.write(narrow);
              }
              close(writer);
              files.add(writer.toDeleteFile());
            });
    return files;
  }

  /** One position delete file for data files that share a partition. */
  public DeleteFile positionDeletes(Map<DataFile, ? extends Collection<Long>> positions) {
    List<DataFile> files =
        positions.keySet().stream().sorted(Comparator.comparing(DataFile::location)).toList();
    var writer =
        writers()
            .build()
            .newPositionDeleteWriter(
                newFile(format),
                table.specs().get(files.get(0).specId()),
                files.get(0).partition());
    for (DataFile file : files) {
      new TreeSet<>(positions.get(file))
          .forEach(
              position ->
                  writer.write(PositionDelete.<Record>create().set(file.location(), position)));
    }
    close(writer);
    return writer.toDeleteFile();
  }

  /** One deletion vector for each data file, all in one Puffin file. */
  public List<DeleteFile> vectors(Map<DataFile, ? extends Collection<Long>> positions) {
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            OutputFileFactory.builderFor(table, 1, 1).format(FileFormat.PUFFIN).build(),
            path -> null);
    positions.forEach(
        (file, deleted) ->
            deleted.forEach(
                position ->
                    writer.delete(
                        file.location(),
                        position,
                        table.specs().get(file.specId()),
                        file.partition())));
    close(writer);
    return writer.result().deleteFiles();
  }

  private Map<StructLike, List<Record>> byPartition(PartitionSpec spec, List<Row> rows) {
    Map<StructLike, List<Record>> groups = new LinkedHashMap<>();
    for (Record record : IcebergValues.toRecords(columns(), rows)) {
      PartitionKey key = new PartitionKey(spec, table.schema());
      key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(record));
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(record);
    }
    return groups;
  }

  private GenericFileWriterFactory.Builder writers() {
    return new GenericFileWriterFactory.Builder(table)
        .dataFileFormat(format)
        .deleteFileFormat(format);
  }

  private EncryptedOutputFile newFile(FileFormat fileFormat) {
    return OutputFileFactory.builderFor(table, 1, 1).format(fileFormat).build().newOutputFile();
  }

  private static void close(java.io.Closeable writer) {
    try {
      writer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
