package dev.thaw.cluster;

import dev.thaw.servers.TemporaryFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Tables and savepoints hold absolute paths, so a fixture is always at the same place. */
final class FixtureHome implements AutoCloseable {
  static final Path PATH = Path.of("/tmp/thaw-upgrade");
  static final Path ARCHIVES = FlinkRelease.ROOT.resolve("testing/cluster/fixtures");

  private final FileChannel lock;

  private FixtureHome(FileChannel lock) {
    this.lock = lock;
  }

  static List<Path> archives() throws IOException {
    try (Stream<Path> files = Files.list(ARCHIVES)) {
      return files.filter(file -> file.toString().endsWith(".zip")).sorted().toList();
    }
  }

  /** Waits for any other build on this machine, and empties the folder. */
  static FixtureHome acquire() throws IOException {
    Path file = Path.of(PATH + ".lock");
    try {
      // The file stays, and the next build may be another user's.
      Files.setPosixFilePermissions(
          Files.createFile(file), PosixFilePermissions.fromString("rw-rw-rw-"));
    } catch (FileAlreadyExistsException e) {
      // An earlier build made it.
    }
    FileChannel lock = FileChannel.open(file, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    lock.lock();
    remove();
    Files.createDirectory(PATH);
    return new FixtureHome(lock);
  }

  void unpack(Path archive) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive)) {
      copy(zip.getPath("/"), PATH);
    }
  }

  void pack(Path archive) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", true))) {
      copy(PATH, zip.getPath("/"));
    }
  }

  static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = to.resolve(from.relativize(file).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }

  private static void remove() throws IOException {
    if (Files.exists(PATH, LinkOption.NOFOLLOW_LINKS)) {
      new TemporaryFolder(PATH).close();
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      remove();
    }
  }
}
