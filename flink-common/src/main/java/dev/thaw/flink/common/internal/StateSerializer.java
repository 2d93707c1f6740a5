package dev.thaw.flink.common.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Serializes one kind of Flink state. To change its format, raise its version, and keep its reader
 * working for every earlier one.
 *
 * @param contents what the state holds, for errors
 * @param version the format that the writer produces, counted from 1
 */
public record StateSerializer<T>(String contents, int version, Writer<T> writer, Reader<T> reader)
    implements SimpleVersionedSerializer<T> {
  /** Writes the newest format. */
  public interface Writer<T> {
    void write(T value, DataOutput out) throws IOException;
  }

  /** Reads any format up to the serializer's own. */
  public interface Reader<T> {
    T read(int storedVersion, DataInput in) throws IOException;
  }

  /** For a list of such values. It is stored as its size and then the values. */
  public StateSerializer<List<T>> forList(String listContents) {
    return new StateSerializer<>(
        listContents,
        version,
        (values, out) -> {
          out.writeInt(values.size());
          for (T value : values) {
            writer.write(value, out);
          }
        },
        (storedVersion, in) -> {
          List<T> values = new ArrayList<>();
          for (int left = in.readInt(); left > 0; left--) {
            values.add(reader.read(storedVersion, in));
          }
          return values;
        });
  }

  @Override
  public int getVersion() {
    return version;
  }

  @Override
  public byte[] serialize(T value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    writer.write(value, new DataOutputStream(bytes));
    return bytes.toByteArray();
  }

  @Override
  public T deserialize(int storedVersion, byte[] bytes) throws IOException {
    if (storedVersion < 1 || storedVersion > version) {
      throw new IOException(
          "The state of %s has format version %d, but this release of Thaw reads only 1 to %d."
                  .formatted(contents, storedVersion, version)
              + " Restore it with the release that wrote it, or a newer one.");
    }
    return reader.read(storedVersion, new DataInputStream(new ByteArrayInputStream(bytes)));
  }
}
