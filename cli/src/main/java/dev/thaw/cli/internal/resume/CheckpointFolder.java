package dev.thaw.cli.internal.resume;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.path.Locations;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;

/**
 * The folder that {@code --checkpoints} names, held by one command at a time. The operating system
 * releases its lock when the process dies.
 */
public final class CheckpointFolder implements AutoCloseable {
  private final Path path;
  private final FileChannel lock;

  private CheckpointFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /**
   * Takes a folder that is missing, empty, or was made by the same kind of command.
   *
   * @param command a name such as {@code sql}
   */
  public static CheckpointFolder open(String location, String command) {
    if (location.isBlank() || !Locations.isLocal(location)) {
      throw refusal(location, "it must be a folder on this machine.");
    }
    Path path = Path.of(Locations.absolute(location));
    Path marker = path.resolve("thaw-" + command + ".lock");
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw refusal(location, "it is a file. Name a folder.");
    }
    try {
      Files.createDirectories(path);
      Optional<String> other = anyEntry(path);
      if (other.isPresent() && !Files.exists(marker)) {
        throw refusal(
            location,
            "it holds '%s', and thaw %s did not make it. Name a new or empty folder."
                .formatted(other.get(), command));
      }
      FileChannel lock =
          FileChannel.open(marker, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (!tryLock(lock)) {
        IOUtils.closeQuietly(lock);
        throw refusal(location, "another thaw command is using it. Stop that one first.");
      }
      return new CheckpointFolder(path, lock);
    } catch (IOException e) {
      throw new InvalidInputException(
          "Cannot write to --checkpoints %s (%s). Name another folder.".formatted(location, e), e);
    }
  }

  /** Ignores what file managers and file systems put into empty folders. */
  private static Optional<String> anyEntry(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .map(entry -> entry.getFileName().toString())
          .filter(name -> !name.startsWith(".") && !name.equals("lost+found"))
          .min(String::compareTo);
    }
  }

  private static boolean tryLock(FileChannel file) throws IOException {
    try {
      return file.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  private static InvalidInputException refusal(String location, String cause) {
    return new InvalidInputException("Cannot use --checkpoints " + location + ": " + cause);
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
