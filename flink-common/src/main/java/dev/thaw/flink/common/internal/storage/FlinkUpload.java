package dev.thaw.flink.common.internal.storage;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.util.IOUtils;

/**
 * Writes to S3 by a multipart upload. A plain create of Flink's Hadoop plugin would list the bucket
 * first, to rule out a folder of that name.
 */
final class FlinkUpload extends OutputStream {
  private final RecoverableFsDataOutputStream out;
  private boolean ended;

  private FlinkUpload(RecoverableFsDataOutputStream out) {
    this.out = out;
  }

  /** In other file systems a recoverable writer renames, so they get a plain create. */
  static OutputStream create(FileSystem files, Path path, boolean overwrite) throws IOException {
    if (!path.toUri().getScheme().matches("s3[anp]?")) {
      return files.create(
          path, overwrite ? FileSystem.WriteMode.OVERWRITE : FileSystem.WriteMode.NO_OVERWRITE);
    }
    try {
      return new FlinkUpload(files.createRecoverableWriter().open(path));
    } catch (UnsupportedOperationException e) {
      // The Presto plugin has none. Thaw's file names are unique, so no look is needed.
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
      // This one also accepts an upload that is complete already, as it is when a reply was lost.
      committer.commitAfterRecovery();
    }
  }
}
