package dev.thaw.io;

import dev.thaw.error.StorageException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.ExecutorService;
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

  /** As {@link #open(String)}. The length may save a request, but may be wrong, or 0 if unknown. */
  default InputFile open(String location, long likelyLength) {
    return open(location);
  }

  /**
   * Where calls for this location take long, as in an object store, the executor on which Thaw may
   * make them side by side. With null it makes them one by one, and fetches nothing ahead.
   */
  default @Nullable ExecutorService executorFor(String location) {
    return null;
  }

  /** As {@link #executorFor}, for writing small files, which may be slow where reading is not. */
  default @Nullable ExecutorService writeExecutorFor(String location) {
    return executorFor(location);
  }

  /** Creates a new file and its parent folders. The file is durable once the stream is closed. */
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

  /** Deletes a folder and its contents, if it exists. Links are deleted, not followed. */
  void deleteFolder(String folder);

  /**
   * Atomically creates a file with this content, unless it exists. Of several concurrent calls,
   * exactly one returns true. Storage that cannot guarantee this throws {@link
   * dev.thaw.error.UnsupportedFeatureException}.
   */
  boolean createIfAbsent(String location, byte[] content);

  /** Atomically replaces a file's content: readers see all of the old or all of the new. */
  void replace(String location, byte[] content);

  default byte[] readAll(String location) {
    try (InputFile file = open(location)) {
      return file.readAll();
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
