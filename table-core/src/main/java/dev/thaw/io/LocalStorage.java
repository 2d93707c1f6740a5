package dev.thaw.io;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.retry.StorageCalls;
import dev.thaw.internal.base.task.StorageThreads;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Storage on a POSIX file system. */
final class LocalStorage implements Storage {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(LocalStorage.class);

  @Override
  public InputFile open(String location) {
    return LocalInputFile.open(location, Locations.toPath(location));
  }

  /** A file system makes the files that are synced at the same time durable with one write. */
  @Override
  public ExecutorService writeExecutorFor(String location) {
    return StorageThreads.SHARED;
  }

  @Override
  public OutputStream create(String location) {
    try {
      return create(Locations.toPath(location), true);
    } catch (IOException e) {
      throw new StorageException("create", location, e);
    }
  }

  private static OutputStream create(Path path, boolean syncsName) throws IOException {
    createFolders(path.getParent());
    try {
      Files.createFile(path);
    } catch (NoSuchFileException removedAsEmpty) {
      createFolders(path.getParent());
      Files.createFile(path);
    }
    return new SyncedOutput(path, syncsName ? path.getParent() : null);
  }

  /** The folder is not synced, because the staged name is temporary. */
  private static void stage(Path staged, byte[] content) {
    try (OutputStream out = create(staged, false)) {
      out.write(content);
    } catch (IOException e) {
      throw new StorageException("write", staged.toString(), e);
    }
  }

  @Override
  public void delete(String location) {
    StorageCalls.run("delete", location, () -> Files.deleteIfExists(Locations.toPath(location)));
  }

  @Override
  public @Nullable FileStatus status(String location) {
    return status(Locations.toPath(location));
  }

  private static @Nullable FileStatus status(Path path) {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return new FileStatus(
          String.valueOf(path.getFileName()),
          file.isDirectory(),
          file.size(),
          file.lastModifiedTime().toInstant());
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      if (isBelowFile(path)) {
        return null;
      }
      throw new StorageException("look up", path.toString(), e);
    }
  }

  private static boolean isBelowFile(Path path) {
    Path parent = path.getParent();
    return parent != null && (Files.isRegularFile(parent) || isBelowFile(parent));
  }

  @Override
  public List<FileStatus> list(String folder) {
    return list(folder, LocalStorage::status);
  }

  @Override
  public List<String> listNames(String folder) {
    // This is several times faster than a stream of paths, but does not report why it failed.
    String[] names = Locations.toPath(folder).toFile().list();
    return names != null
        ? Arrays.asList(names)
        : list(folder, entry -> String.valueOf(entry.getFileName()));
  }

  private static <T> List<T> list(String folder, Function<Path, @Nullable T> describe) {
    try (Stream<Path> entries = Files.list(Locations.toPath(folder))) {
      return entries.map(describe).filter(Objects::nonNull).toList();
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    } catch (IOException e) {
      throw new StorageException("list", folder, e);
    }
  }

  @Override
  public void createFolder(String folder) {
    StorageCalls.run("create", folder, () -> createFolders(Locations.toPath(folder)));
  }

  @Override
  public void deleteFolder(String folder) {
    Path path = Locations.toPath(folder);
    if (Files.notExists(path)) {
      return;
    }
    // Renamed first, so that no reader sees a half-deleted folder.
    try (Stream<Path> entries =
        Files.walk(Files.move(path, stagingPath(path), StandardCopyOption.ATOMIC_MOVE))) {
      for (Path entry : entries.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(entry);
      }
    } catch (IOException e) {
      throw new StorageException("delete", folder, e);
    }
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    Path path = Locations.toPath(location);
    Path staged = stagingPath(path);
    try {
      stage(staged, content);
      // A rename would overwrite the winner of a race; a hard link fails instead.
      Files.createLink(path, staged);
      syncFolder(path.getParent());
      return true;
    } catch (FileAlreadyExistsException e) {
      // NFS also reports this when it retries a link that succeeded.
      return isSameFile(path, staged);
    } catch (UnsupportedOperationException e) {
      throw new UnsupportedFeatureException(
          "The file system of "
              + location
              + " has no hard links, so commits there would not be atomic. Use another file system,"
              + " or a JDBC or REST catalog.");
    } catch (IOException e) {
      throw new StorageException("create the hard link", location, e);
    } finally {
      discard(staged);
    }
  }

  @Override
  public void replace(String location, byte[] content) {
    Path path = Locations.toPath(location);
    Path staged = stagingPath(path);
    try {
      Files.write(staged, content);
      // Hadoop's local file system would check the new content against the old checksum.
      Files.deleteIfExists(path.resolveSibling("." + path.getFileName() + ".crc"));
      Files.move(staged, path, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      discard(staged);
      throw new StorageException("replace", location, e);
    }
  }

  private static boolean isSameFile(Path path, Path other) {
    try {
      return Files.isSameFile(path, other);
    } catch (IOException e) {
      throw new StorageException("look up", path.toString(), e);
    }
  }

  private static Path stagingPath(Path path) {
    return path.resolveSibling("." + UUID.randomUUID() + ".tmp");
  }

  private static void discard(Path staged) {
    try {
      Files.deleteIfExists(staged);
    } catch (IOException e) {
      LOG.warn("Cannot delete the staging file {}", staged, e);
    }
  }

  private static void createFolders(@Nullable Path folder) throws IOException {
    if (folder != null && !Files.isDirectory(folder)) {
      createFolders(folder.getParent());
      Files.createDirectories(folder);
      syncFolder(folder.getParent());
    }
  }

  /** Makes a folder's entries survive a power failure, if the platform allows. */
  private static void syncFolder(@Nullable Path folder) {
    if (folder != null) {
      try (FileChannel channel = FileChannel.open(folder)) {
        channel.force(true);
      } catch (IOException e) {
        LOG.debug("Cannot sync the folder {}", folder, e);
      }
    }
  }

  private static final class SyncedOutput extends FileOutputStream {
    private final @Nullable Path folder;
    private boolean closed;

    SyncedOutput(Path path, @Nullable Path folder) throws IOException {
      super(path.toFile());
      this.folder = folder;
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      try {
        getFD().sync();
        syncFolder(folder);
      } finally {
        super.close();
      }
    }
  }

  /** An open local file. Unlike a channel, it survives an interrupt and needs no direct buffers. */
  private record LocalInputFile(
      @Override String location, RandomAccessFile file, @Override long length)
      implements InputFile {
    static LocalInputFile open(String location, Path path) {
      try {
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
        return new LocalInputFile(location, file, file.length());
      } catch (IOException e) {
        throw Files.notExists(path)
            ? new MissingFileException(location, e)
            : new StorageException("open", location, e);
      }
    }

    @Override
    public void read(long position, byte[] target, int offset, int count) {
      try {
        file.seek(position);
        file.readFully(target, offset, count);
      } catch (EOFException e) {
        throw new CorruptFileException(location, "it ends before offset " + (position + count), e);
      } catch (IOException e) {
        throw new StorageException("read", location, e);
      }
    }

    @Override
    public void close() {
      StorageCalls.run("close", location, file::close);
    }
  }
}
