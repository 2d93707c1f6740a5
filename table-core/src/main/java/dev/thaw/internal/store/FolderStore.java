package dev.thaw.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.metadata.MetadataReader;
import dev.thaw.internal.metadata.MetadataWriter;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.path.Locations;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Iceberg's file-system layout: {@code metadata/vN.metadata.json}, where the highest N is current.
 */
public final class FolderStore implements MetadataStore {
  private static final Logger LOG = LoggerFactory.getLogger(FolderStore.class);
  private static final List<String> SUFFIXES =
      List.of(".metadata.json", ".gz.metadata.json", ".metadata.json.gz");
  private static final Pattern VERSION_FILE =
      Pattern.compile("v(\\d{1,9})(\\.gz\\.metadata\\.json|\\.metadata\\.json(\\.gz)?)");
  private static final String HINT = "version-hint.text";
  private static final int LOAD_ATTEMPTS = 5;

  private final Storage storage;
  private final String folder;

  public FolderStore(Storage storage, String tableLocation) {
    this.storage = storage;
    this.folder = Locations.child(tableLocation, "metadata");
  }

  public boolean exists() {
    return newest(null) != null;
  }

  @Override
  public @Nullable Version load(@Nullable Version known) {
    for (int attempt = 1; ; attempt++) {
      FileStatus newest = newest(known);
      if (newest == null) {
        return null;
      } else if (known != null && known.stamp().equals(newest)) {
        return known;
      }
      String file = Locations.child(folder, newest.name());
      try {
        return new Version(MetadataReader.read(file, storage.readAll(file)), file, newest);
      } catch (MissingFileException e) {
        // Another writer has moved on and cleaned up since the look-up.
        if (attempt == LOAD_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  @Override
  public @Nullable Version swap(@Nullable Version base, TableMetadata next) {
    int number = base == null ? 1 : numberOf(base.stamp()) + 1;
    String file = Locations.child(folder, "v" + number + SUFFIXES.get(0));
    byte[] content = MetadataWriter.write(next);
    // A free name proves nothing once old versions are cleaned up, or the table is dropped and
    // created again.
    if (!Objects.equals(newest(base), base == null ? null : base.stamp())) {
      return null;
    }
    try {
      if (!storage.createIfAbsent(file, content)) {
        return null;
      }
      FileStatus stamp = storage.status(file);
      if (stamp == null || (base != null && storage.status(base.file()) == null)) {
        // Clean-up overtook this writer, so the file may have filled a gap in the past.
        throw new MissingFileException(base == null ? file : base.file(), null);
      }
      writeHint(number);
      return new Version(next, file, stamp);
    } catch (StorageException | MissingFileException e) {
      throw new CommitUnknownException(
          "It is not known whether " + file + " was committed. " + e.getMessage(), e);
    }
  }

  private @Nullable FileStatus newest(@Nullable Version known) {
    FileStatus found = find(Math.max(readHint(), known == null ? 0 : numberOf(known.stamp())));
    // Clean-up goes oldest first. So a version without its predecessor may be a stray from before a
    // gap.
    if (found == null || (numberOf(found) > 1 && find(numberOf(found) - 1) == null)) {
      found =
          storage.list(folder).stream()
              .filter(file -> VERSION_FILE.matcher(file.name()).matches())
              .max(Comparator.comparingInt(FolderStore::numberOf))
              .orElse(null);
    }
    for (FileStatus next = found; next != null; next = find(numberOf(next) + 1)) {
      found = next;
    }
    return found;
  }

  private @Nullable FileStatus find(int number) {
    for (String suffix : SUFFIXES) {
      FileStatus status = storage.status(Locations.child(folder, "v" + number + suffix));
      if (status != null) {
        return status;
      }
    }
    return null;
  }

  private static int numberOf(FileStatus file) {
    return Integer.parseInt(file.name().substring(1, file.name().indexOf('.')));
  }

  private int readHint() {
    try {
      return Integer.parseInt(
          new String(storage.readAll(Locations.child(folder, HINT)), UTF_8).strip());
    } catch (MissingFileException | StorageException | NumberFormatException e) {
      return 0;
    }
  }

  private void writeHint(int number) {
    try {
      storage.replace(Locations.child(folder, HINT), Integer.toString(number).getBytes(UTF_8));
    } catch (StorageException e) {
      LOG.warn(
          "Cannot update the version hint in {}; readers find the newest version without it",
          folder,
          e);
    }
  }
}
