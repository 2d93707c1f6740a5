package dev.thaw.table;

import dev.thaw.row.Row;
import dev.thaw.schema.StructType;
import dev.thaw.testing.IcebergValues;
import dev.thaw.testing.Judge;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;

/**
 * Iceberg's planning, readers and delete filter, put together as its Spark reader does: any
 * snapshot is read with the current schema, and deletes may match on dropped columns.
 */
record IcebergScans(org.apache.iceberg.Table table) {
  List<Row> rows(long snapshotId) {
    return tasks(snapshotId).stream().flatMap(task -> liveRows(task).values().stream()).toList();
  }

  List<FileScanTask> tasks(long snapshotId) {
    return Judge.tasks(table.newScan().useSnapshot(snapshotId));
  }

  /** By position. */
  Map<Long, Row> liveRows(FileScanTask task) {
    Schema schema = withDroppedColumns();
    StructType columns = IcebergValues.fromIceberg(table.schema().asStruct());
    Map<Long, Row> rows = new TreeMap<>();
    try (CloseableIterable<Record> records =
        deletesOf(task)
            .filter(
                FormatModelRegistry.<Record, Object>readBuilder(
                        task.file().format(), Record.class, table.io().newInputFile(task.file()))
                    .project(schema)
                    .idToConstant(constantsOf(task))
                    .build())) {
      records.forEach(
          record ->
              rows.put((Long) record.getField("_pos"), IcebergValues.fromRecord(columns, record)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  List<Long> deletedPositions(FileScanTask task) {
    List<Long> positions = new ArrayList<>();
    var index = deletesOf(task).deletedRowPositions();
    if (index != null) {
      index.forEach(positions::add);
    }
    return positions;
  }

  private static Map<Integer, ?> constantsOf(FileScanTask task) {
    return PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant);
  }

  private GenericDeleteFilter deletesOf(FileScanTask task) {
    return new GenericDeleteFilter(table.io(), task, withDroppedColumns(), withDroppedColumns());
  }

  private Schema withDroppedColumns() {
    Map<Integer, NestedField> fields = new LinkedHashMap<>();
    table.schema().columns().forEach(field -> fields.put(field.fieldId(), field));
    for (Schema old : new TreeMap<>(table.schemas()).descendingMap().values()) {
      old.columns()
          .forEach(
              field ->
                  fields.putIfAbsent(
                      field.fieldId(),
                      NestedField.from(field).withName("dropped" + field.fieldId()).build()));
    }
    fields.put(MetadataColumns.ROW_POSITION.fieldId(), MetadataColumns.ROW_POSITION);
    return new Schema(List.copyOf(fields.values()));
  }
}
