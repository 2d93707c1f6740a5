package dev.thaw.cli.internal.sql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.LoggerFactory;

/** A temporary folder that is deleted when it is closed or the JVM shuts down. */
public final class ScratchFolder implements AutoCloseable {
  private final Path folder;
  private final Thread atExit = new Thread(this::delete);

  public ScratchFolder(String prefix) throws IOException {
    folder = Files.createTempDirectory(prefix);
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  public Path folder() {
    return folder;
  }

  @Override
  public void close() {
    delete();
    ShutdownHookUtil.removeShutdownHook(
        atExit, "scratch folder", LoggerFactory.getLogger(ScratchFolder.class));
  }

  private void delete() {
    FileUtils.deleteDirectoryQuietly(folder.toFile());
  }
}
