package dev.thaw.internal.compact;

import dev.thaw.internal.commit.Leftovers;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.value.Bytes;
import dev.thaw.internal.write.WrittenFiles;
import dev.thaw.internal.write.WrittenFilesCodec;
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
public record Rewritten(List<String> inputs, Bytes encodedOutputs) implements Serializable {
  static Rewritten of(List<String> inputs, WrittenFiles outputs) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      WrittenFilesCodec.write(outputs, new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Rewritten(inputs, Bytes.wrap(bytes.toByteArray()));
  }

  List<ContentFile> outputs() {
    try {
      return WrittenFilesCodec.read(
              new DataInputStream(new ByteArrayInputStream(encodedOutputs.array())))
          .files();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Deletes the new files, which must not have been committed. */
  public void discard(Storage storage) {
    Leftovers.delete(storage, outputs().stream().map(ContentFile::location).toList());
  }
}
