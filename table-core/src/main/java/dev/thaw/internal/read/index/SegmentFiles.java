package dev.thaw.internal.read.index;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes segments whose data files are gone, since those may have held erased rows. An index does
 * that itself when it moves on, but it may be idle or closed.
 */
public final class SegmentFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentFiles.class);
  // Each check is a request to the table's storage.
  private static final int CHECKS_PER_SWEEP = 200;
  private static final int HASH_DIGITS = 16;

  private record Source(Storage storage, String dataFile, Instant since) {}

  // The segments that this process's indexes use, in the order of their next check.
  private static final Map<Path, Source> WATCHED = new LinkedHashMap<>();

  private SegmentFiles() {}

  /** Starts the name of every segment of a data file, so that any process can tell whose it is. */
  static String prefixOf(TableHandle table, ContentFile data) {
    return prefixOf(table) + hash(data.location());
  }

  private static String prefixOf(TableHandle table) {
    return hash(String.valueOf(table.metadata().uuid()));
  }

  private static String hash(String text) {
    return DigestUtils.sha256Hex(text).substring(0, HASH_DIGITS) + "-";
  }

  /**
   * Deletes the table's segments, whichever process wrote them, except for the current data files.
   * It looks in the workspace, and wherever this process has an index.
   */
  public static void dropOutdated(TableHandle table, TableMetadata metadata, Workspace workspace) {
    Set<String> current =
        table
            .manifests()
            .liveEntries(metadata.history().current(), metadata.layout(), false)
            .stream()
            .map(entry -> prefixOf(table, entry.file()))
            .collect(Collectors.toSet());
    Set<Path> folders = new HashSet<>(IndexFolder.known());
    folders.add(IndexFolder.pathIn(workspace.spillFolder()));
    String own = prefixOf(table);
    Storage local = Storage.local();
    for (Path folder : folders) {
      for (String name : local.listNames(folder.toString())) {
        if (name.startsWith(own) && !current.contains(name.substring(0, 2 * own.length()))) {
          local.delete(folder.resolve(name).toString());
        }
      }
    }
  }

  static synchronized void watch(Path segment, Storage storage, String dataFile) {
    WATCHED.put(segment, new Source(storage, dataFile, Instant.now()));
  }

  static synchronized void unwatch(Path segment) {
    WATCHED.remove(segment);
  }

  /** Checks some of the segments that were in use at a time. Repeated calls get to all. */
  static void dropOrphans(Instant usedAt) {
    nextToCheck(usedAt)
        .forEach(
            (segment, source) -> {
              try {
                if (source.storage().status(source.dataFile()) == null) {
                  segment.toFile().delete();
                }
              } catch (RuntimeException | LinkageError e) {
                // Its job may have ended meanwhile, and taken its storage's classes along.
                LOG.debug("Cannot tell whether {} still exists", source.dataFile(), e);
              }
            });
  }

  private static synchronized Map<Path, Source> nextToCheck(Instant usedAt) {
    Map<Path, Source> next = new LinkedHashMap<>();
    WATCHED.entrySet().stream()
        .filter(entry -> entry.getValue().since().isBefore(usedAt))
        .limit(CHECKS_PER_SWEEP)
        .forEach(entry -> next.put(entry.getKey(), entry.getValue()));
    WATCHED.keySet().removeAll(next.keySet());
    WATCHED.putAll(next);
    return next;
  }
}
