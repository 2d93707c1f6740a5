package dev.thaw.flink.common.internal.storage;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.retry.Retries;
import dev.thaw.internal.base.task.StorageThreads;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.jspecify.annotations.Nullable;

/** Local files as in {@link Storage#local}, and every other scheme through Flink's file systems. */
public final class FlinkStorage implements Storage {
  private static final long serialVersionUID = 1L;
  private static final Storage LOCAL = Storage.local();
  private static final Set<String> HIERARCHICAL_SCHEMES =
      Set.of("hdfs", "viewfs", "webhdfs", "swebhdfs");

  private interface Call<T> {
    T on(FileSystem files, Path path) throws IOException;
  }

  /** Adds Flink's file systems to a loader that has only local storage. */
  public static TableLoader extend(TableLoader loader) {
    return loader.storage().getClass() == LOCAL.getClass()
        ? loader.withStorage(new FlinkStorage())
        : loader;
  }

  @Override
  public InputFile open(String location) {
    return open(location, 0);
  }

  @Override
  public InputFile open(String location, long likelyLength) {
    if (Locations.isLocal(location)) {
      return LOCAL.open(location);
    }
    return call(
        "open",
        location,
        (files, path) -> {
          try {
            return FlinkFileSource.open(location, path, likelyLength);
          } catch (FileNotFoundException | NoSuchFileException e) {
            throw new MissingFileException(location, e);
          }
        });
  }

  @Override
  public @Nullable ExecutorService executorFor(String location) {
    return Locations.isLocal(location) ? null : StorageThreads.SHARED;
  }

  @Override
  public ExecutorService writeExecutorFor(String location) {
    return StorageThreads.SHARED;
  }

  @Override
  public OutputStream create(String location) {
    return Locations.isLocal(location)
        ? LOCAL.create(location)
        : call(
            "create",
            location,
            (files, path) -> FlinkUpload.create(files, literal(path, location), false));
  }

  /**
   * Flink's {@code Path} removes doubled slashes and dots, and converts backslashes. In an object
   * store the result is a different key, so other readers would not find the file.
   */
  private static Path literal(Path path, String location) {
    String scheme = path.toUri().getScheme();
    if (!location.replaceFirst("^[^:]*:(//[^/]*)?", "").equals(path.toUri().getPath())
        && !HIERARCHICAL_SCHEMES.contains(scheme)) {
      throw new InvalidInputException(
          ("Cannot write %s, since Flink's file systems would store it as %s. Give a 'warehouse',"
                  + " 'write.data.path' or 'write.metadata.path' without doubled slashes,"
                  + " backslashes, '.' or '..'.")
              .formatted(location, path));
    }
    return path;
  }

  /** Unlike a write to a stream, this can be retried as a whole. */
  @Override
  public void write(String location, byte[] content) {
    if (Locations.isLocal(location)) {
      LOCAL.write(location, content);
      return;
    }
    AtomicBoolean begun = new AtomicBoolean();
    callOrFail(
        "write",
        location,
        (files, path) -> {
          if (SinglePut.tryWrite(files, literal(path, location), content)) {
            return true;
          }
          // Overwrite only a file that an earlier attempt has left.
          try (OutputStream out = FlinkUpload.create(files, path, begun.get())) {
            begun.set(true);
            out.write(content);
          }
          return true;
        });
  }

  @Override
  public void delete(String location) {
    if (Locations.isLocal(location)) {
      LOCAL.delete(location);
    } else {
      callOrFail(
          "delete", location, (files, path) -> files.delete(path, false) || !files.exists(path));
    }
  }

  @Override
  public @Nullable FileStatus status(String location) {
    if (Locations.isLocal(location)) {
      return LOCAL.status(location);
    }
    return call("look up", location, FlinkStorage::find).orElse(null);
  }

  @Override
  public List<FileStatus> list(String folder) {
    if (Locations.isLocal(folder)) {
      return LOCAL.list(folder);
    }
    return call(
        "list",
        folder,
        (files, path) -> {
          // Flink lists a file as its own only entry.
          if (find(files, path).filter(FileStatus::isFolder).isEmpty()) {
            return List.of();
          }
          var entries = files.listStatus(path);
          if (entries == null) {
            throw new IOException("the file system returned no listing");
          }
          return Arrays.stream(entries).map(FlinkStorage::describe).toList();
        });
  }

  @Override
  public List<String> listNames(String folder) {
    return Locations.isLocal(folder) ? LOCAL.listNames(folder) : Storage.super.listNames(folder);
  }

  @Override
  public void createFolder(String folder) {
    if (Locations.isLocal(folder)) {
      LOCAL.createFolder(folder);
    } else {
      callOrFail("create", folder, FileSystem::mkdirs);
    }
  }

  @Override
  public void deleteFolder(String folder) {
    if (Locations.isLocal(folder)) {
      LOCAL.deleteFolder(folder);
    } else {
      callOrFail(
          "delete", folder, (files, path) -> files.delete(path, true) || !files.exists(path));
    }
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    return atomicStorage(location).createIfAbsent(location, content);
  }

  @Override
  public void replace(String location, byte[] content) {
    atomicStorage(location).replace(location, content);
  }

  private static Storage atomicStorage(String location) {
    if (!Locations.isLocal(location)) {
      throw new UnsupportedFeatureException(
          "The store of "
              + location
              + " cannot promise an atomic create, so two commits could overwrite each other. Keep"
              + " the table in a JDBC or REST catalog.");
    }
    return LOCAL;
  }

  private static Optional<FileStatus> find(FileSystem files, Path path) throws IOException {
    try {
      return Optional.of(describe(files.getFileStatus(path)));
    } catch (FileNotFoundException | NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static FileStatus describe(org.apache.flink.core.fs.FileStatus status) {
    return new FileStatus(
        status.getPath().getName(),
        status.isDir(),
        status.getLen(),
        Instant.ofEpochMilli(status.getModificationTime()));
  }

  private static void callOrFail(String action, String location, Call<Boolean> call) {
    if (!call(action, location, call)) {
      throw new StorageException(action, location, new IOException("the file system refused"));
    }
  }

  private static <T> T call(String action, String location, Call<T> call) {
    try {
      // Unlike a URI, a Path takes its text literally.
      Path path = new Path(location);
      FileSystem files = path.getFileSystem();
      return Retries.OF_FILES.run(action + " " + location, () -> call.on(files, path));
    } catch (UnsupportedFileSystemSchemeException e) {
      throw new StorageException(
          action,
          location,
          new IOException(
              "Flink has no file system for its scheme. Put one in Flink's plugins/ folder or, for"
                  + " S3 in the thaw command, give the catalog option 'client.region' or"
                  + " 's3.endpoint'",
              e));
    } catch (ThawException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new StorageException(action, location, e);
    }
  }
}
