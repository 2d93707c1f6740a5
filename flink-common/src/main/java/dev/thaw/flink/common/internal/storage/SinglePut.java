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
        String key = path.toUri().getPath().substring(1);
        if (!tryWithoutDeletingMarkers(helper, key, staged.toFile())) {
          put.invoke(helper, key, staged.toFile());
        }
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

  /**
   * After a PUT, Hadoop by default makes another request to delete any folder markers above the
   * file, which no Iceberg reader looks at. This has Hadoop build the PUT, with its encryption and
   * access settings, and sends only that. A failure is left to the usual way, which retries and
   * explains it.
   */
  private static boolean tryWithoutDeletingMarkers(Object helper, String key, File content) {
    try {
      Object hadoop = fieldOf(helper, "s3a");
      // S3Guard must be told of each file.
      if ((Boolean) hadoop.getClass().getMethod("hasMetadataStore").invoke(hadoop)) {
        return false;
      }
      Object writes = fieldOf(helper, "s3accessHelper");
      Method build =
          writes.getClass().getMethod("createPutObjectRequest", String.class, File.class);
      Method client = hadoop.getClass().getDeclaredMethod("getAmazonS3Client");
      client.setAccessible(true);
      client
          .getReturnType()
          .getMethod("putObject", build.getReturnType())
          .invoke(client.invoke(hadoop), build.invoke(writes, key, content));
      return true;
    } catch (ReflectiveOperationException e) {
      LOG.debug("Cannot write {} with one request", key, e);
      return false;
    }
  }

  private static Object fieldOf(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
