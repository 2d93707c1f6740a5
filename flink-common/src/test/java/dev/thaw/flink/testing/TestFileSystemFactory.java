package dev.thaw.flink.testing;

import java.net.URI;
import java.nio.file.Path;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** Serves local folders under the scheme {@code testfs}, which Thaw takes for a remote store. */
public final class TestFileSystemFactory implements FileSystemFactory {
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
    };
  }
}
