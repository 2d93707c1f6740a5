package dev.thaw.internal.operation.compact;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.write.files.WrittenFiles;
import dev.thaw.internal.write.files.WrittenFilesCodec;
import dev.thaw.io.Storage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * The result of a {@link RewriteTask}.
 *
 * @param inputs the locations of the data files that were read
 */
public record RewrittenFiles(List<String> inputs, Bytes encodedOutputs) implements Serializable {
  static RewrittenFiles of(List<String> inputs, WrittenFiles outputs) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      WrittenFilesCodec.write(outputs, new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new RewrittenFiles(inputs, Bytes.wrap(bytes.toByteArray()));
  }

  WrittenFiles outputs() {
    try {
      return WrittenFilesCodec.read(
          WrittenFilesCodec.VERSION,
          new DataInputStream(new ByteArrayInputStream(encodedOutputs.array())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Deletes the new files, which must not have been committed. */
  public void discard(Storage storage) {
    outputs().discard(storage);
  }
}
