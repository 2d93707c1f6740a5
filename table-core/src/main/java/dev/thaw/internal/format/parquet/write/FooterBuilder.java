package dev.thaw.internal.format.parquet.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.format.ColumnStats;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.parquet.encoding.BloomFilter;
import dev.thaw.internal.format.parquet.encoding.Thrift;
import dev.thaw.internal.format.parquet.write.ChunkPages.WrittenChunk;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;

/** Writes row groups, and ends the file with their page indexes and the footer. */
final class FooterBuilder {
  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
  // Readers ignore the statistics unless the writer's name has this form.
  private static final String CREATED_BY = "thaw version 0.1.0";
  private static final int TINY_FILE_BYTES = 16 << 10;
  private static final int HEAP_PER_CHUNK = 700;
  private static final int FOOTER_BYTES_PER_CHUNK = 100;

  private final FileLayout layout;
  private final FileOutput out;
  private final List<RowGroup> rowGroups = new ArrayList<>();
  private final List<WrittenChunk> chunks = new ArrayList<>();
  private final ValueStats[] columnTotals;
  private final long[] sizes;
  private long indexBytes;
  private long boundBytes;

  FooterBuilder(FileLayout layout, FileOutput out) {
    this.layout = layout;
    this.out = out;
    sizes = new long[layout.columns().size()];
    columnTotals = new ValueStats[sizes.length];
    Arrays.fill(columnTotals, ValueStats.EMPTY);
  }

  long estimatedLength() {
    return indexBytes
        + out.checksumBytes()
        + (long) FOOTER_BYTES_PER_CHUNK * (chunks.size() + sizes.length);
  }

  long heapBytes() {
    return indexBytes
        + out.checksumBytes()
        + boundBytes
        + (long) HEAP_PER_CHUNK * (chunks.size() + sizes.length);
  }

  void writeRowGroup(List<ChunkWriter> writers, long rows) {
    startFile();
    RowGroup group = new RowGroup().setNum_rows(rows).setFile_offset(out.position());
    long rawSize = 0;
    boundBytes = 0;
    for (int i = 0; i < writers.size(); i++) {
      WrittenChunk written = writers.get(i).finish(out);
      ColumnMetaData metadata = written.chunk().getMeta_data();
      group.addToColumns(written.chunk());
      chunks.add(written);
      rawSize += metadata.getTotal_uncompressed_size();
      sizes[i] += metadata.getTotal_compressed_size();
      columnTotals[i] = columnTotals[i].plus(writers.get(i).stats());
      indexBytes += written.columnIndex().length + written.offsetIndex().length;
      boundBytes += columnTotals[i].heapBytes();
    }
    rowGroups.add(
        group
            .setTotal_byte_size(rawSize)
            .setTotal_compressed_size(out.position() - group.getFile_offset()));
    writeBloomFilters(writers, group);
    out.flush();
  }

  /** They follow their row group, so that none is held until the file ends. */
  private void writeBloomFilters(List<ChunkWriter> writers, RowGroup group) {
    for (int i = 0; i < writers.size(); i++) {
      BloomFilter filter = writers.get(i).finishBloom();
      if (filter != null) {
        byte[] bytes = filter.toBytes();
        group
            .getColumns()
            .get(i)
            .getMeta_data()
            .setBloom_filter_offset(out.position())
            .setBloom_filter_length(bytes.length);
        out.writeWithChecksum(bytes);
      }
    }
  }

  FileSummary finish() {
    startFile();
    // In a tiny file they would be a fifth of the bytes, and would only repeat the footer.
    if (out.position() > TINY_FILE_BYTES || chunks.stream().anyMatch(chunk -> chunk.pages() > 1)) {
      writePageIndexes();
    }
    long rows = rowGroups.stream().mapToLong(RowGroup::getNum_rows).sum();
    byte[] footer =
        Thrift.toBytes(
            new FileMetaData(1, layout.elements(), rows, rowGroups)
                .setCreated_by(CREATED_BY)
                .setColumn_orders(
                    Collections.nCopies(
                        sizes.length, ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))));
    out.writeFooter(footer);
    out.write(MAGIC);
    out.complete();
    return new FileSummary(
        rows,
        out.position(),
        columnStats(),
        rowGroups.stream().map(RowGroup::getFile_offset).toList());
  }

  private void startFile() {
    if (out.position() == 0) {
      out.write(MAGIC);
    }
  }

  private void writePageIndexes() {
    for (WrittenChunk written : chunks) {
      if (written.columnIndex().length > 0) {
        written
            .chunk()
            .setColumn_index_offset(out.position())
            .setColumn_index_length(written.columnIndex().length);
        out.writeWithChecksum(written.columnIndex());
      }
    }
    for (WrittenChunk written : chunks) {
      written
          .chunk()
          .setOffset_index_offset(out.position())
          .setOffset_index_length(written.offsetIndex().length);
      out.writeWithChecksum(written.offsetIndex());
    }
  }

  private Map<Integer, ColumnStats> columnStats() {
    Map<Integer, ColumnStats> byId = new LinkedHashMap<>();
    for (int i = 0; i < sizes.length; i++) {
      WrittenColumn column = layout.columns().get(i);
      ValueStats stats = columnTotals[i];
      boolean flat = column.maxRepetition() == 0;
      if (column.type().kind() != Type.Kind.UNKNOWN) {
        byId.put(
            column.field().id(),
            new ColumnStats(
                sizes[i],
                stats.count(),
                stats.nulls(),
                stats.nans(),
                flat ? stats.min() : null,
                flat ? stats.max() : null));
      }
    }
    return Collections.unmodifiableMap(byId);
  }
}
