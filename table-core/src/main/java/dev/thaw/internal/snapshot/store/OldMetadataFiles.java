package dev.thaw.internal.snapshot.store;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.storage.Request;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the metadata files that have dropped off a table's metadata log.
 *
 * <p>A numbered file ({@code v7.metadata.json}) is emptied first. If it were deleted, a slow writer
 * that still holds version 6 could create it again, and believe that it had committed.
 */
public final class OldMetadataFiles {
  public static final Duration KEEP_EMPTY = Duration.ofDays(7);

  /** Each commit lists the folder, so the number of empty files is limited too. */
  private static final int MOST_EMPTY_FILES = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(OldMetadataFiles.class);

  private final Storage storage;
  private final OtherTables catalog;
  private long nextSweepMillis = Long.MIN_VALUE;

  OldMetadataFiles(Storage storage, OtherTables catalog) {
    this.catalog = catalog;
    this.storage = storage;
  }

  /** The N of a file that is named {@code vN.metadata.json}, or -1. */
  public static int numberOf(String location) {
    Matcher name = FolderStore.VERSION_FILE.matcher(Locations.name(location));
    return name.matches() ? Integer.parseInt(name.group(1)) : -1;
  }

  /** The lowest N among a version's own file and those in its log. */
  public static int oldestLoggedNumber(MetadataStore.Version version) {
    return version.metadata().previousFiles().stream()
        .mapToInt(file -> numberOf(file.location()))
        .filter(number -> number >= 0)
        .reduce(numberOf(version.file()), Math::min);
  }

  /** Never fails, since the commit has happened. Returns null if it could not be started. */
  @Nullable Request<?> startAfterCommit(
      MetadataStore.Version base, MetadataStore.Version committed) {
    try {
      return Request.start(
          storage,
          committed.file(),
          () -> {
            afterCommit(base, committed);
            return committed.file();
          });
    } catch (RuntimeException e) {
      LOG.warn("Cannot remove the old metadata files beside {}", committed.file(), e);
      return null;
    }
  }

  private void afterCommit(MetadataStore.Version base, MetadataStore.Version committed) {
    try {
      if (isAskedFor(committed)) {
        Set<TableMetadata.PreviousFile> kept = new HashSet<>(committed.metadata().previousFiles());
        String folder = Locations.parent(committed.file());
        for (TableMetadata.PreviousFile file : base.metadata().previousFiles()) {
          if (!kept.contains(file)) {
            // Only in the table's own folder, so that a copy never deletes the original's files.
            retire(Locations.child(folder, Locations.name(file.location())), committed);
          }
        }
      }
    } catch (RuntimeException e) {
      LOG.warn("Cannot remove the old metadata files beside {}", committed.file(), e);
    }
  }

  /**
   * Deletes the numbered files that have long been empty or are far behind the newest, and empties
   * those that a commit missed. It looks at every file of the folder, so it does that at most once
   * an hour.
   */
  synchronized void sweep(MetadataStore.Version current, long nowMillis) {
    if (nowMillis < nextSweepMillis || !isAskedFor(current)) {
      return;
    }
    String folder = Locations.parent(current.file());
    int oldestLogged = oldestLoggedNumber(current);
    if (oldestLogged > 1) {
      // Oldest first, so that the names that are left have no gap.
      List<FileStatus> old =
          storage.list(folder).stream()
              .filter(file -> numberOf(file.name()) >= 0 && numberOf(file.name()) < oldestLogged)
              .sorted(Comparator.comparingInt(file -> numberOf(file.name())))
              .toList();
      for (FileStatus file : old) {
        String location = Locations.child(folder, file.name());
        if (file.length() > 0) {
          retire(location, current);
        } else if (nowMillis - file.modified().toEpochMilli() > KEEP_EMPTY.toMillis()
            || numberOf(location) < oldestLogged - MOST_EMPTY_FILES) {
          storage.delete(location);
        }
      }
    }
    nextSweepMillis = nowMillis + Duration.ofHours(1).toMillis();
  }

  private void retire(String location, MetadataStore.Version current) {
    int number = numberOf(location);
    if (number < 0) {
      if (Locations.isMetadataFile(location)
          && !location.equals(current.file())
          && !isCurrentUnderAnotherName(location, current)) {
        storage.delete(location);
      }
    } else if (number != numberOf(current.file())
        && storage.status(location) != null
        && isStillThere(current)
        && !isCurrentUnderAnotherName(location, current)) {
      storage.replace(location, new byte[0]);
    }
  }

  /** Iceberg registers a second name on the very same file. */
  private boolean isCurrentUnderAnotherName(String location, MetadataStore.Version current) {
    for (OtherTables.Entry entry : catalog.listPossibleAliases(current)) {
      try {
        MetadataStore.Version other = entry.load().get();
        if (other != null && Locations.name(other.file()).equals(Locations.name(location))) {
          return true;
        }
      } catch (MissingFileException | CorruptFileException e) {
        LOG.debug("Table {} cannot be read, so it needs no file", entry.name(), e);
      }
    }
    return false;
  }

  /** A table that was dropped and created again has new files under the old names. */
  private boolean isStillThere(MetadataStore.Version version) {
    return numberOf(version.file()) < 0 || version.stamp().equals(storage.status(version.file()));
  }

  private static boolean isAskedFor(MetadataStore.Version version) {
    TableProperties properties = version.metadata().properties();
    return properties.get(TableProperty.DELETE_OLD_METADATA)
        && properties.get(TableProperty.GC_ENABLED);
  }
}
