package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.ParquetChecksums;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;

/** A row group and the position of its first row in the file. */
record StoredRowGroup(
    int firstRow, int rowCount, List<ColumnChunk> chunks, ParquetChecksums checksums) {
  int endRow() {
    return firstRow + rowCount;
  }

  ColumnChunk chunk(StoredColumn column) {
    ColumnChunk chunk = chunks.get(column.index());
    ColumnMetaData metadata = chunk.getMeta_data();
    MalformedException.check(
        metadata != null
            && metadata.getType() == column.element().getType()
            && metadata.getPath_in_schema().equals(column.path()),
        "a column chunk does not match the schema");
    MalformedException.check(
        column.isRepeated()
            ? metadata.getNum_values() >= rowCount
            : metadata.getNum_values() == rowCount,
        "a column chunk does not match its row group's size");
    if (column.maxDefinition() == 0 && metadata.isSetStatistics()) {
      LevelChecks.checkNoNulls(metadata.getStatistics().getNull_count());
    }
    return chunk;
  }
}
