package dev.thaw.internal.read.index;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The local folder of segments, and how long they stay. They hold users' rows, so only the
 * process's user can open the folder, and they go when the process ends or ten minutes after their
 * last index has closed. That is long enough for a restarted task to find them. What a killed
 * process leaves is reused or, after an hour, deleted by the next one.
 */
final class IndexFolder {
  private static final Duration KEPT_AFTER_CLOSE = Duration.ofMinutes(10);
  private static final Duration ABANDONED_AFTER = Duration.ofHours(1);
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);
  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rwx------");

  /** How many of this process's indexes use a file, and since when none has. */
  private record Use(int indexes, Instant released) {}

  // The thread and the hook exist only while this has entries, as they keep a job's classes loaded.
  private static final Map<Path, Use> USES = new HashMap<>();
  private static boolean sweeping;

  private IndexFolder() {}

  /** Creates the folder if need be. Fails if another user could read or plant files in it. */
  static Path in(Path spillFolder) throws IOException {
    Path folder = pathIn(spillFolder);
    boolean posix = folder.getFileSystem().supportedFileAttributeViews().contains("posix");
    try {
      if (posix) {
        Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(PRIVATE));
      } else {
        Files.createDirectory(folder);
      }
    } catch (FileAlreadyExistsException existing) {
      if (posix && !isPrivate(folder)) {
        throw new IOException(folder + " is open to other users", existing);
      }
    }
    return folder;
  }

  static Path pathIn(Path spillFolder) {
    String user = System.getProperty("user.name", "").replaceAll("\\W", "_");
    return spillFolder.toAbsolutePath().resolve("thaw-index-" + user);
  }

  /** The folders in which this process has segments. */
  static synchronized Set<Path> known() {
    return USES.keySet().stream().map(Path::getParent).collect(Collectors.toSet());
  }

  private static boolean isPrivate(Path folder) throws IOException {
    if (!Files.getPosixFilePermissions(folder, LinkOption.NOFOLLOW_LINKS).equals(PRIVATE)) {
      return false;
    }
    Path own = Files.createTempFile(folder, "", ".tmp");
    try {
      return Files.getOwner(own).equals(Files.getOwner(folder));
    } finally {
      Files.deleteIfExists(own);
    }
  }

  /** Keeps a file until it is released. */
  static synchronized void use(Path file) {
    Use before = USES.get(file);
    USES.put(file, new Use(before == null ? 1 : before.indexes() + 1, Instant.MAX));
    touch(file, Instant.now());
    if (!sweeping) {
      sweeping = true;
      Thread thread = new Thread(null, IndexFolder::sweepWhileUsed, "thaw-index-sweep", 0, false);
      thread.setDaemon(true);
      thread.setContextClassLoader(null);
      thread.start();
    }
  }

  /** Unless another index uses the file, it is deleted: at once, or later if it is still useful. */
  static synchronized void release(Path file, boolean useful) {
    Use use = USES.remove(file);
    int others = use == null ? 0 : use.indexes() - 1;
    if (others <= 0) {
      SegmentFiles.unwatch(file);
    }
    if (others > 0 || useful) {
      USES.put(file, new Use(others, others > 0 ? Instant.MAX : Instant.now()));
    } else {
      file.toFile().delete();
    }
  }

  private static void sweepWhileUsed() {
    Thread atExit = new Thread(null, IndexFolder::deleteAll, "thaw-index-exit", 0, false);
    try {
      Runtime.getRuntime().addShutdownHook(atExit);
      while (sweepOrStop()) {
        Thread.sleep(SWEEP_INTERVAL.toMillis());
        SegmentFiles.dropOrphans(Instant.now().minus(SWEEP_INTERVAL));
      }
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (InterruptedException | IllegalStateException ending) {
      deleteAll();
    }
  }

  private static synchronized void deleteAll() {
    USES.keySet().forEach(file -> file.toFile().delete());
  }

  private static synchronized boolean sweepOrStop() {
    sweep(Instant.now());
    sweeping = !USES.isEmpty();
    return sweeping;
  }

  /** Deletes what is due at this time. */
  static synchronized void sweep(Instant now) {
    Set<Path> folders = new HashSet<>();
    for (Path file : List.copyOf(USES.keySet())) {
      folders.add(file.getParent());
      Instant released = requireNonNull(USES.get(file)).released();
      if (released.equals(Instant.MAX)) {
        touch(file, now);
      } else if (released.plus(KEPT_AFTER_CLOSE).isBefore(now)) {
        USES.remove(file);
        // A later time means that another process, or another job's classes, now use it.
        deleteIfUnusedSince(file.toFile(), released.plusSeconds(1));
      }
    }
    for (Path folder : folders) {
      for (File file : Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
        deleteIfUnusedSince(file, now.minus(ABANDONED_AFTER));
      }
    }
  }

  private static void touch(Path file, Instant now) {
    file.toFile().setLastModified(now.toEpochMilli());
  }

  private static void deleteIfUnusedSince(File file, Instant time) {
    if (file.lastModified() <= time.toEpochMilli()) {
      file.delete();
    }
  }
}
