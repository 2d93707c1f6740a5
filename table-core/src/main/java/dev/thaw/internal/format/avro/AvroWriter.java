package dev.thaw.internal.format.avro;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.OptionReader;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.retry.StorageCalls;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.format.avro.FieldEncoders.FieldEncoder;
import dev.thaw.io.Storage;
import dev.thaw.schema.StructType;
import it.unimi.dsi.fastutil.io.FastByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes an Avro data or delete file. */
public final class AvroWriter implements RowFileWriter {
  private static final Logger LOG = LoggerFactory.getLogger(AvroWriter.class);

  private final String location;
  private final FieldEncoder[] encoders;
  private final CountingOutput out;
  private final DataFileWriter<Void> container = new DataFileWriter<>(new GenericDatumWriter<>());
  private final FastByteArrayOutputStream row = new FastByteArrayOutputStream();
  private final Encoder rowEncoder = EncoderFactory.get().directBinaryEncoder(row, null);
  private long rowCount;
  private long unwrittenBytes;
  private boolean usable = true;

  private AvroWriter(String location, FieldEncoder[] encoders, OutputStream out) {
    this.location = location;
    this.encoders = encoders;
    this.out = new CountingOutput(out);
  }

  public static RowFileWriter create(
      Storage storage, String location, StructType columns, Map<String, String> properties) {
    CodecFactory codec = codecOf(new TableProperty.Values(properties));
    Schema schema = AvroSchemas.of(columns);
    byte[] marker = AvroChecksums.newMarker(schema.toString());
    AvroWriter writer =
        new AvroWriter(location, FieldEncoders.allOf(columns.fields()), storage.create(location));
    try {
      writer.run(() -> writer.container.setCodec(codec).create(schema, writer.out, marker));
    } catch (RuntimeException e) {
      writer.close();
      throw e;
    }
    return writer;
  }

  /** Rejects the {@code write.avro.*} properties that {@link #create} would reject. */
  public static void checkProperties(Map<String, String> properties) {
    codecOf(new TableProperty.Values(properties));
  }

  private static CodecFactory codecOf(OptionReader properties) {
    CodecFactory codec =
        switch (properties.get(TableProperty.AVRO_CODEC)) {
          case "gzip" -> AvroChecksums.deflate(level(properties, -1, 9, 6));
          case "zstd" ->
              CodecFactory.zstandardCodec(level(properties, -7, 22, 1), /* useChecksum= */ true);
          case "snappy" -> CodecFactory.snappyCodec();
          default -> CodecFactory.nullCodec();
        };
    if (codec == null) {
      throw properties.invalid(
          TableProperty.AVRO_CODEC,
          "gzip or zstd, since Snappy's native library does not load here");
    }
    return codec;
  }

  private static int level(OptionReader properties, int min, int max, long fallback) {
    return properties
        .get(Option.number(TableProperty.AVRO_LEVEL.key(), min, max), fallback)
        .intValue();
  }

  @Override
  public void write(Batch batch) {
    run(
        () -> {
          for (int i = 0; i < batch.size(); i++) {
            append(batch, i);
          }
        });
  }

  private void append(Batch batch, int position) throws IOException {
    row.reset();
    for (int c = 0; c < encoders.length; c++) {
      encoders[c].encode(batch.column(c), position, rowEncoder);
    }
    long lengthBefore = out.count;
    container.appendEncoded(ByteBuffer.wrap(row.array, 0, row.length));
    unwrittenBytes = out.count == lengthBefore ? unwrittenBytes + row.length : 0;
    rowCount++;
  }

  @Override
  public long estimatedLength() {
    return out.count + unwrittenBytes;
  }

  @Override
  public long bufferedBytes() {
    return DataFileConstants.DEFAULT_SYNC_INTERVAL + unwrittenBytes;
  }

  @Override
  public void flush() {
    run(container::flush);
    unwrittenBytes = 0;
  }

  @Override
  public FileSummary finish() {
    run(container::close);
    usable = false;
    unwrittenBytes = 0;
    return new FileSummary(rowCount, out.count, Map.of(), List.of());
  }

  @Override
  public void close() {
    usable = false;
    try {
      out.close();
    } catch (IOException e) {
      LOG.warn("Cannot close the unfinished file {}", location, e);
    }
  }

  // Avro discards a block that it failed to write, so finishing afterwards would lose rows.
  private void run(StorageCalls.Action action) {
    if (!usable) {
      throw new IllegalStateException("The writer of " + location + " is closed or has failed.");
    }
    usable = false;
    StorageCalls.run("write", location, action);
    usable = true;
  }

  /** Counts the bytes written. The underlying stream is closed only once. */
  private static final class CountingOutput extends FilterOutputStream {
    private long count;

    CountingOutput(OutputStream out) {
      super(out);
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      count++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      count += length;
    }
  }
}
