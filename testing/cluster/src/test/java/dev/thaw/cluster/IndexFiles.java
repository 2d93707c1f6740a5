package dev.thaw.cluster;

import dev.thaw.servers.flink.SqlClient;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** The folder of all key indexes. It outlives the processes, so that new ones find old files. */
final class IndexFiles {
  private final Path folder;
  private int deleted;

  IndexFiles(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
  }

  /** For a table's WITH clause. */
  String option() {
    return "'spill-directory'=" + SqlClient.literal(folder);
  }

  /** Deletes what it can, while the jobs go on writing there. */
  void delete() {
    for (File index : childrenOf(folder.toFile())) {
      if (index.getName().startsWith("thaw-index-")) {
        for (File file : childrenOf(index)) {
          deleted += file.delete() ? 1 : 0;
        }
        index.delete();
      }
    }
  }

  int deletedFiles() {
    return deleted;
  }

  private static File[] childrenOf(File parent) {
    return Objects.requireNonNullElse(parent.listFiles(), new File[0]);
  }
}
