package dev.thaw.internal.write.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.SchemaJson;
import dev.thaw.internal.snapshot.metadata.SpecJson;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The encoding of uncommitted files in Flink state. Version 1 ends before the merge rules. */
public final class WrittenFilesCodec {
  public static final int VERSION = 2;

  private static final int NULL = 0;
  private static final int LONG = 1;
  private static final int DOUBLE = 2;
  private static final int DECIMAL = 3;
  private static final int BYTES = 4;

  private interface Writer<T> {
    void write(T value) throws IOException;
  }

  private interface Reader<T> {
    T read() throws IOException;
  }

  private WrittenFilesCodec() {}

  public static void write(WrittenFiles written, DataOutput out) throws IOException {
    out.writeUTF(written.tableUuid());
    writeBytes(SchemaJson.write(written.schema()).toString().getBytes(UTF_8), out);
    writeBytes(SpecJson.write(written.spec()).toString().getBytes(UTF_8), out);
    writeFiles(written.files(), out);
    String rules = written.mergeRules();
    writeScalar(rules == null ? null : Bytes.utf8(rules), out);
    writeAll(written.parts(), out, part -> writePart(part, out));
  }

  public static WrittenFiles read(int version, DataInput in) throws IOException {
    String tableUuid = in.readUTF();
    Schema schema = SchemaJson.read(Json.parse(readBytes(in)));
    PartitionSpec spec = SpecJson.read(Json.parse(readBytes(in)));
    List<ContentFile> files = readFiles(in);
    if (version == 1) {
      return new WrittenFiles(tableUuid, schema, spec, files, List.of(), "");
    }
    String rules = readScalar(in) instanceof Bytes text ? text.text() : null;
    return new WrittenFiles(tableUuid, schema, spec, files, readAll(in, () -> readPart(in)), rules);
  }

  private static void writePart(WriterPart part, DataOutput out) throws IOException {
    out.writeUTF(part.writer());
    writeAll(part.ownFiles(), out, out::writeUTF);
    out.writeBoolean(part.byPosition());
    writeFiles(part.deletedKeys(), out);
    writeScalar(part.lookup().snapshotId(), out);
    writeAll(part.lookup().uncommitted(), out, out::writeUTF);
    writeAll(
        part.lookup().replaced().entrySet(),
        out,
        rows -> {
          out.writeUTF(rows.getKey());
          ByteBuffer bytes = ByteBuffer.allocate(rows.getValue().serializedSizeInBytes());
          rows.getValue().serialize(bytes);
          writeBytes(bytes.array(), out);
        });
    WriterPart.Merge merge = part.merge();
    out.writeBoolean(merge != null);
    if (merge != null) {
      out.writeBoolean(merge.done());
      writeBytes(merge.omittedFields().getBytes(UTF_8), out);
      writeFiles(merge.changes(), out);
      writeFiles(merge.remembered(), out);
    }
  }

  private static WriterPart readPart(DataInput in) throws IOException {
    return new WriterPart(
        in.readUTF(),
        readAll(in, in::readUTF),
        in.readBoolean(),
        readFiles(in),
        new WriterPart.Lookup((Long) readScalar(in), readAll(in, in::readUTF), readPositions(in)),
        in.readBoolean()
            ? new WriterPart.Merge(
                in.readBoolean(), new String(readBytes(in), UTF_8), readFiles(in), readFiles(in))
            : null);
  }

  private static Map<String, RoaringBitmap> readPositions(DataInput in) throws IOException {
    Map<String, RoaringBitmap> byDataFile = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      RoaringBitmap positions = new RoaringBitmap();
      byDataFile.put(in.readUTF(), positions);
      positions.deserialize(ByteBuffer.wrap(readBytes(in)));
    }
    return byDataFile;
  }

  private static void writeFiles(List<ContentFile> files, DataOutput out) throws IOException {
    writeAll(files, out, file -> writeFile(file, out));
  }

  private static List<ContentFile> readFiles(DataInput in) throws IOException {
    return readAll(in, () -> readFile(in));
  }

  // A wide schema is too long for writeUTF.
  private static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  private static void writeFile(ContentFile file, DataOutput out) throws IOException {
    out.writeUTF(file.content().name());
    out.writeUTF(file.location());
    out.writeUTF(file.format());
    out.writeInt(file.partition().specId());
    writeAll(file.partition().values(), out, value -> writeScalar(value, out));
    out.writeLong(file.recordCount());
    out.writeLong(file.sizeInBytes());
    FileMetrics metrics = file.metrics();
    for (Map<Integer, ?> map :
        List.of(
            metrics.columnSizes(),
            metrics.valueCounts(),
            metrics.nullCounts(),
            metrics.nanCounts(),
            metrics.lowerBounds(),
            metrics.upperBounds())) {
      writeAll(
          map.keySet(),
          out,
          id -> {
            out.writeInt(id);
            writeScalar(map.get(id), out);
          });
    }
    writeAll(file.equalityIds(), out, out::writeInt);
    writeAll(file.details().splitOffsets(), out, out::writeLong);
  }

  private static ContentFile readFile(DataInput in) throws IOException {
    return new ContentFile(
        ContentFile.Content.valueOf(in.readUTF()),
        in.readUTF(),
        in.readUTF(),
        new Partition(in.readInt(), readScalars(in)),
        in.readLong(),
        in.readLong(),
        new FileMetrics(
            readMap(in, Long.class),
            readMap(in, Long.class),
            readMap(in, Long.class),
            readMap(in, Long.class),
            readMap(in, Bytes.class),
            readMap(in, Bytes.class)),
        readAll(in, in::readInt),
        null,
        ContentFile.Details.ofNewFile(readAll(in, in::readLong)));
  }

  private static List<@Nullable Object> readScalars(DataInput in) throws IOException {
    List<@Nullable Object> scalars = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      scalars.add(readScalar(in));
    }
    return Collections.unmodifiableList(scalars);
  }

  private static <V> Map<Integer, V> readMap(DataInput in, Class<V> valueType) throws IOException {
    Map<Integer, V> map = new TreeMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      map.put(in.readInt(), valueType.cast(requireNonNull(readScalar(in))));
    }
    return map;
  }

  private static void writeScalar(@Nullable Object scalar, DataOutput out) throws IOException {
    if (scalar instanceof Long value) {
      out.writeByte(LONG);
      out.writeLong(value);
    } else if (scalar instanceof Double value) {
      out.writeByte(DOUBLE);
      out.writeDouble(value);
    } else if (scalar instanceof BigDecimal value) {
      out.writeByte(DECIMAL);
      out.writeUTF(value.toString());
    } else if (scalar instanceof Bytes value) {
      out.writeByte(BYTES);
      writeBytes(value.array(), out);
    } else {
      out.writeByte(NULL);
    }
  }

  private static @Nullable Object readScalar(DataInput in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case NULL -> null;
      case LONG -> in.readLong();
      case DOUBLE -> in.readDouble();
      case DECIMAL -> new BigDecimal(in.readUTF());
      case BYTES -> Bytes.wrap(readBytes(in));
      default -> throw new IOException("Unknown value tag " + tag + " in the sink's state");
    };
  }

  private static <T> void writeAll(Collection<T> values, DataOutput out, Writer<T> writer)
      throws IOException {
    out.writeInt(values.size());
    for (T value : values) {
      writer.write(value);
    }
  }

  private static <T> List<T> readAll(DataInput in, Reader<T> reader) throws IOException {
    List<T> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(reader.read());
    }
    return Collections.unmodifiableList(values);
  }
}
