package dev.thaw.flink.common.internal.storage;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.WrappingProxy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a small file through Flink's Hadoop S3 plugin with one PUT, as the plugin itself stores
 * the unfinished part of an upload. Flink's public ways take three or four requests in sequence.
 * This uses the plugin's internals, and declines if they are not as expected.
 */
final class SinglePut {
  private static final Logger LOG = LoggerFactory.getLogger(SinglePut.class);
  private static final String PLUGIN = "org.apache.flink.fs.s3.common.FlinkS3FileSystem";

  private SinglePut() {}

  /** Returns false if nothing was written, and the caller must write the file in another way. */
  static boolean tryWrite(FileSystem files, Path path, byte[] content) throws IOException {
    Object plugin = files;
    while (plugin instanceof WrappingProxy<?> wrapper) {
      plugin = wrapper.getWrappedDelegate();
    }
    if (!plugin.getClass().getName().equals(PLUGIN)) {
      return false;
    }
    try {
      Field field = plugin.getClass().getDeclaredField("s3AccessHelper");
      field.setAccessible(true);
      Object helper = field.get(plugin);
      if (helper == null) {
        // The Presto plugin has none.
        return false;
      }
      Method put = field.getType().getMethod("putObject", String.class, File.class);
      // The plugin stages every upload there.
      String folder = (String) plugin.getClass().getMethod("getLocalTmpDir").invoke(plugin);
      java.nio.file.Path staged =
          Files.createTempFile(Files.createDirectories(Paths.get(folder)), ".thaw-", null);
      try {
        Files.write(staged, content);
        put.invoke(helper, path.toUri().getPath().substring(1), staged.toFile());
      } finally {
        Files.deleteIfExists(staged);
      }
      return true;
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } catch (ReflectiveOperationException e) {
      LOG.debug("This S3 plugin has other internals, so small files take more requests", e);
      return false;
    }
  }
}
