package dev.thaw.flink.testing;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** Serves local folders under the scheme {@code testfs}, which Thaw takes for a remote store. */
public final class TestFileSystemFactory implements FileSystemFactory {
  /**
   * The first write of a file with this name breaks off once the file exists, and its first read
   * fails.
   */
  public static final String FLAKY = "flaky";

  private static final Set<String> FAILED = ConcurrentHashMap.newKeySet();

  private static boolean failsNow(String action, org.apache.flink.core.fs.Path file) {
    return file.getName().equals(FLAKY) && FAILED.add(action + file);
  }

  public static String locationOf(Path folder) {
    return "testfs://bucket" + folder.toAbsolutePath();
  }

  @Override
  public String getScheme() {
    return "testfs";
  }

  @Override
  public FileSystem create(URI uri) {
    return new LocalFileSystem() {
      @Override
      public URI getUri() {
        return URI.create("testfs://bucket/");
      }

      @Override
      public FSDataOutputStream create(org.apache.flink.core.fs.Path file, WriteMode mode)
          throws IOException {
        FSDataOutputStream out = super.create(file, mode);
        if (failsNow("write", file)) {
          out.write(new byte[100]);
          out.close();
        }
        return out;
      }

      @Override
      public FSDataInputStream open(org.apache.flink.core.fs.Path file) throws IOException {
        FSDataInputStream in = super.open(file);
        if (failsNow("read", file)) {
          in.close();
        }
        return in;
      }
    };
  }
}
