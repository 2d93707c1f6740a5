package dev.thaw.cli.internal.input;

import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileStatus;
import org.jspecify.annotations.Nullable;

/**
 * The path of a file table: one file, or a folder that is read to any depth. Names that start with
 * a dot or an underscore are skipped.
 *
 * @param pattern if given, a file's whole path must match it
 */
public record InputFolder(Path root, @Nullable Pattern pattern) implements Serializable {
  public boolean exists() throws IOException {
    return root.getFileSystem().exists(root);
  }

  /** Lists the non-empty files, in no particular order. */
  public List<ListedFile> list() throws IOException {
    if (!exists()) {
      throw new InvalidInputException(this + " does not exist. Check the table's 'path'.");
    }
    List<ListedFile> files = new ArrayList<>();
    FileSystem storage = root.getFileSystem();
    add(storage, storage.getFileStatus(root), files);
    return files;
  }

  private void add(FileSystem storage, FileStatus entry, List<ListedFile> files)
      throws IOException {
    Path path = entry.getPath();
    if (entry.isDir()) {
      FileStatus[] children = storage.listStatus(path);
      if (children == null) {
        throw new InvalidInputException(
            "Cannot list the folder " + ListedFile.shown(path) + ". Check its permissions.");
      }
      for (FileStatus child : children) {
        String name = child.getPath().getName();
        if (!name.startsWith(".") && !name.startsWith("_")) {
          add(storage, child, files);
        }
      }
    } else if (pattern == null || pattern.matcher(path.getPath()).matches()) {
      if (entry.getLen() > 0) {
        files.add(new ListedFile(path, entry.getLen(), entry.getModificationTime()));
      } else if (entry instanceof LocalFileStatus local && isPipeOrDevice(local)) {
        throw new InvalidInputException(
            ListedFile.shown(path) + " is a pipe or a device. Save its rows to a file first.");
      }
    }
  }

  private static boolean isPipeOrDevice(LocalFileStatus entry) {
    return entry.getFile().exists() && !Files.isRegularFile(entry.getFile().toPath());
  }

  @Override
  public String toString() {
    return ListedFile.shown(root);
  }
}
