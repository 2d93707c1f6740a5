package dev.thaw.cli.internal.input.sql;

import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.format.FileRowReader;
import dev.thaw.cli.internal.input.format.ReadRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.ArrayResultIterator;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.table.EnrichedRowData;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads one file for Flink, and adds the columns that come from its path. A position in a file is
 * the number of rows read.
 */
final class FileBulkFormat implements BulkFormat<RowData, FileSourceSplit> {
  private static final long serialVersionUID = 1L;
  private static final int BATCH_ROWS = 256;

  /** The metadata columns of Flink's filesystem connector. */
  static final Map<String, DataType> METADATA_TYPES =
      Map.of(
          "file.path", DataTypes.STRING().notNull(),
          "file.name", DataTypes.STRING().notNull(),
          "file.size", DataTypes.BIGINT().notNull(),
          "file.modification-time", DataTypes.TIMESTAMP_LTZ(3).notNull());

  private final FileTable table;
  private final RowType produced;
  private final List<String> metadata;
  private final ReadRequest request;
  private final int[] positions;

  /** How many more rows a LIMIT needs. The source has one reader. */
  private long remaining;

  /**
   * @param produced the selected columns of the table, followed by one per metadata key
   */
  FileBulkFormat(
      FileTable table, RowType produced, List<String> metadata, boolean needsOldRows, long limit) {
    this.table = table;
    this.produced = produced;
    this.metadata = metadata;
    this.remaining = limit;
    List<String> names = produced.getFieldNames();
    int physical = names.size() - metadata.size();
    List<String> partitionKeys = table.partitions().columns().getFieldNames();
    List<String> stored =
        names.stream().limit(physical).filter(name -> !partitionKeys.contains(name)).toList();
    this.request = new ReadRequest(table.format().select(stored), needsOldRows);
    List<String> fromPath =
        Stream.concat(partitionKeys.stream(), names.stream().skip(physical)).toList();
    this.positions = EnrichedRowData.computeIndexMapping(names, stored, fromPath);
  }

  FileTable table() {
    return table;
  }

  ReadRequest request() {
    return request;
  }

  private RowData pathValues(ListedFile file) {
    Map<String, Object> values =
        Map.of(
            "file.path", StringData.fromString(file.path().getPath()),
            "file.name", StringData.fromString(file.path().getName()),
            "file.size", file.size(),
            "file.modification-time", TimestampData.fromEpochMillis(file.modified()));
    return new JoinedRowData(
        table.partitions().values(file),
        GenericRowData.of(metadata.stream().map(values::get).toArray()));
  }

  @Override
  public Reader<RowData> createReader(Configuration config, FileSourceSplit split) {
    ListedFile file = OrderedFileSource.file(split);
    return new Batches(
        pathValues(file),
        table.format().open(file, request),
        split.getReaderPosition().map(CheckpointedPosition::getRecordsAfterOffset).orElse(0L));
  }

  @Override
  public Reader<RowData> restoreReader(Configuration config, FileSourceSplit split) {
    return createReader(config, split);
  }

  @Override
  public boolean isSplittable() {
    return false;
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return InternalTypeInfo.of(produced);
  }

  private final class Batches implements Reader<RowData> {
    private final RowData pathValues;
    private final FileRowReader rows;
    private final long start;
    private long position;

    Batches(RowData pathValues, FileRowReader rows, long start) {
      this.pathValues = pathValues;
      this.rows = rows;
      this.start = start;
    }

    @Override
    public @Nullable RecordIterator<RowData> readBatch() {
      while (position < start && rows.next() != null) {
        position++;
      }
      RowData[] batch = new RowData[BATCH_ROWS];
      int count = 0;
      for (RowData row; count < batch.length && remaining > 0 && (row = rows.next()) != null; ) {
        batch[count++] =
            pathValues.getArity() == 0
                ? row
                : new EnrichedRowData(pathValues, positions).replaceMutableRow(row);
        remaining--;
      }
      if (count == 0) {
        return null;
      }
      ArrayResultIterator<RowData> records = new ArrayResultIterator<>();
      records.set(batch, count, CheckpointedPosition.NO_OFFSET, position);
      position += count;
      return records;
    }

    @Override
    public void close() throws IOException {
      rows.close();
    }
  }
}
