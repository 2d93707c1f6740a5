package dev.thaw.io;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.StorageException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of Thaw's file access. Locations are plain text, never URL-decoded. A file that is absent
 * raises {@link dev.thaw.error.MissingFileException}, and any other failure {@link
 * dev.thaw.error.StorageException}.
 */
public interface Storage extends Serializable {
  /** The local file system: absolute paths and {@code file:} locations. */
  static Storage local() {
    return new LocalStorage();
  }

  InputFile open(String location);

  /**
   * Creates a file that does not exist yet, and its folders. It is durable once the stream is
   * closed.
   */
  OutputStream create(String location);

  /** Deletes a file or an empty folder, if it exists. */
  void delete(String location);

  /** Describes a file or folder, or returns null if there is none. */
  @Nullable FileStatus status(String location);

  /** The entries of a folder; none if it does not exist. */
  List<FileStatus> list(String folder);

  /** The names of a folder's entries, which may cost much less than {@link #list}. */
  default List<String> listNames(String folder) {
    return list(folder).stream().map(FileStatus::name).toList();
  }

  void createFolder(String folder);

  /** Deletes a folder and all in it, if it exists. Links are deleted, not followed. */
  void deleteFolder(String folder);

  /**
   * Makes a whole file appear, unless one is there. Of several racing calls exactly one returns
   * true. Storage that cannot promise this raises {@link
   * dev.thaw.error.UnsupportedFeatureException}.
   */
  boolean createIfAbsent(String location, byte[] content);

  /** Sets a file's content, so that readers see the old or the new one whole. */
  void replace(String location, byte[] content);

  default byte[] readAll(String location) {
    try (InputFile file = open(location)) {
      if (file.length() > Integer.MAX_VALUE - 8) {
        throw new CorruptFileException(
            location, "at " + file.length() + " bytes it is too large for its kind");
      }
      return file.read(0, (int) file.length());
    }
  }

  default void write(String location, byte[] content) {
    try (OutputStream out = create(location)) {
      out.write(content);
    } catch (IOException e) {
      throw new StorageException("write", location, e);
    }
  }
}
