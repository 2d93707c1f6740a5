package dev.thaw.flink.common.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Serializes one kind of Flink state. To change its format, raise the version that the subclass
 * passes in, and keep {@link #read} working for every earlier one.
 */
public abstract class StateSerializer<T> implements SimpleVersionedSerializer<T> {
  private final String contents;
  private final int version;

  /**
   * @param contents what the state holds, for errors
   * @param version the format that {@link #write} produces, counted from 1
   */
  protected StateSerializer(String contents, int version) {
    this.contents = contents;
    this.version = version;
  }

  protected abstract void write(T value, DataOutput out) throws IOException;

  /** {@code storedVersion} is never newer than this serializer's own. */
  protected abstract T read(int storedVersion, DataInput in) throws IOException;

  @Override
  public final int getVersion() {
    return version;
  }

  @Override
  public final byte[] serialize(T value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    write(value, new DataOutputStream(bytes));
    return bytes.toByteArray();
  }

  @Override
  public final T deserialize(int storedVersion, byte[] bytes) throws IOException {
    if (storedVersion < 1 || storedVersion > version) {
      throw new IOException(
          "The state of %s has format version %d, but this release of Thaw reads only 1 to %d."
                  .formatted(contents, storedVersion, version)
              + " Restore it with the release that wrote it, or a newer one.");
    }
    return read(storedVersion, new DataInputStream(new ByteArrayInputStream(bytes)));
  }
}
