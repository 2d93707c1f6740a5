package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.io.Storage;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes batches as row groups. After a failure its columns may differ in length, so it stops. */
public final class ParquetWriter implements RowFileWriter {
  private final String location;
  private final ParquetSettings options;
  private final FileLayout layout;
  private final FileOutput out;
  private final FooterBuilder footer;
  private final Map<Integer, BloomSettings> bloomsById = new HashMap<>();
  private List<ChunkWriter> chunks = List.of();
  private long groupRows;
  private boolean usable = true;
  private boolean closed;

  private ParquetWriter(
      Storage storage, String location, StructType columns, ParquetSettings options) {
    this.location = location;
    this.options = options;
    layout = new FileLayout(columns);
    if (!options.bloomFilters().isEmpty()) {
      findBlooms(columns, "");
    }
    out = new FileOutput(storage, location);
    footer = new FooterBuilder(layout, out);
  }

  public static RowFileWriter create(
      Storage storage, String location, StructType columns, Map<String, String> properties) {
    return new ParquetWriter(storage, location, columns, ParquetSettings.parse(properties));
  }

  /** Rejects the {@code write.parquet.*} properties that {@link #create} would reject. */
  public static void checkProperties(Map<String, String> properties) {
    ParquetSettings.parse(properties);
  }

  @Override
  public void write(Batch batch) {
    begin();
    long rowBytes = batch.usedBytes() / Math.max(1, batch.size()) + 1;
    for (int from = 0, to; from < batch.size(); from = to) {
      if (groupRows == 0) {
        chunks = layout.columns().stream().map(this::newChunk).toList();
      }
      long rowsThatFit = (options.rowGroupBytes() - groupLength()) / rowBytes;
      to = from + (int) Math.max(1, Math.min(batch.size() - from, rowsThatFit));
      layout.write(batch, from, to, chunks);
      groupRows += to - from;
      if (groupLength() >= options.rowGroupBytes()
          || chunks.stream().anyMatch(ChunkWriter::isBloomFull)) {
        endRowGroup();
      }
    }
    usable = true;
  }

  @Override
  public long estimatedLength() {
    return closed ? out.position() : out.position() + groupLength() + footer.estimatedLength();
  }

  @Override
  public long bufferedBytes() {
    long bytes = footer.heapBytes();
    for (ChunkWriter chunk : chunks) {
      bytes += chunk.heapBytes();
    }
    return bytes;
  }

  @Override
  public void flush() {
    begin();
    endRowGroup();
    usable = true;
  }

  @Override
  public FileSummary finish() {
    begin();
    endRowGroup();
    FileSummary summary = footer.finish();
    closed = true;
    return summary;
  }

  @Override
  public void close() {
    usable = false;
    chunks = List.of();
    if (!closed) {
      closed = true;
      out.abandon();
    }
  }

  private void findBlooms(Type parent, String prefix) {
    for (Field field : parent.fields()) {
      BloomSettings settings = options.bloomFilters().get(prefix + field.name());
      if (settings != null) {
        bloomsById.put(field.id(), settings);
      }
      if (field.type().isNested()) {
        findBlooms(field.type(), prefix + field.name() + ".");
      }
    }
  }

  private ChunkWriter newChunk(WrittenColumn column) {
    return new ChunkWriter(column, options, bloomsById.get(column.field().id()));
  }

  /** The writer stays unusable until the calling operation succeeds. */
  private void begin() {
    if (!usable) {
      throw new IllegalStateException("The writer of " + location + " is closed or has failed");
    }
    usable = false;
  }

  private long groupLength() {
    long length = 0;
    for (ChunkWriter chunk : chunks) {
      length += chunk.estimatedLength();
    }
    return length;
  }

  private void endRowGroup() {
    if (groupRows > 0) {
      footer.writeRowGroup(chunks, groupRows);
      chunks = List.of();
      groupRows = 0;
    }
  }
}
