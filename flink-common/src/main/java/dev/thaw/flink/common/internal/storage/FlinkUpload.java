package dev.thaw.flink.common.internal.storage;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.util.IOUtils;

/**
 * Writes to S3 by a multipart upload. A plain create in Flink's Hadoop plugin would first list the
 * bucket, to check for a folder of that name.
 */
final class FlinkUpload extends OutputStream {
  private final RecoverableFsDataOutputStream out;
  private boolean ended;

  private FlinkUpload(RecoverableFsDataOutputStream out) {
    this.out = out;
  }

  /** Other file systems get a plain create, because their recoverable writers rename files. */
  static OutputStream create(FileSystem files, Path path, boolean overwrite) throws IOException {
    if (!path.toUri().getScheme().matches("s3[anp]?")) {
      return files.create(
          path, overwrite ? FileSystem.WriteMode.OVERWRITE : FileSystem.WriteMode.NO_OVERWRITE);
    }
    try {
      return new FlinkUpload(files.createRecoverableWriter().open(path));
    } catch (UnsupportedOperationException e) {
      // The Presto plugin has no such writer. File names are unique, so no existence check is
      // needed.
      return files.create(path, FileSystem.WriteMode.OVERWRITE);
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      ended = true;
      IOUtils.closeQuietly(out);
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    if (ended) {
      return;
    }
    ended = true;
    RecoverableFsDataOutputStream.Committer committer = out.closeForCommit();
    try {
      committer.commit();
    } catch (IOException e) {
      // This commit also accepts an upload that is already complete, as after a lost reply.
      committer.commitAfterRecovery();
    }
  }
}
