package dev.thaw.internal.snapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.io.FileStatus;
import dev.thaw.io.Storage;
import java.util.Arrays;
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
  static final Pattern VERSION_FILE =
      Pattern.compile("v(\\d{1,9})(\\.gz\\.metadata\\.json|\\.metadata\\.json(\\.gz)?)");
  public static final String HINT = "version-hint.text";
  private static final int LOAD_ATTEMPTS = 5;
  private static final int CHEAP_LISTING_NAMES = 1_000;
  private static final int PAUSE_PER_LISTING_TIME = 100;

  private final Storage storage;
  private final String folder;
  private volatile long nextListingNanos = System.nanoTime();
  private volatile @Nullable FileStatus lastCommitted;

  public FolderStore(Storage storage, String tableLocation) {
    this.storage = storage;
    this.folder = Locations.child(tableLocation, "metadata");
  }

  public boolean exists() {
    int hint = readHint();
    return find(hint) != null || newest(null, hint) != null;
  }

  @Override
  public @Nullable Version load(@Nullable Version known) {
    for (int attempt = 1; ; attempt++) {
      int hinted = readHint();
      FileStatus newest = newest(known, hinted);
      if (newest == null) {
        return null;
      } else if (numberOf(newest) < hinted && isStillLost(hinted)) {
        // Going on from an older version would silently undo commits.
        throw MissingFileException.ofNewestMetadata(
            Locations.child(folder, "v" + hinted + SUFFIXES.get(0)), Locations.child(folder, HINT));
      } else if (known != null && known.stamp().equals(newest)) {
        return known;
      }
      String file = Locations.child(folder, newest.name());
      try {
        TableMetadata earlier = known == null ? null : known.metadata();
        return new Version(MetadataReader.read(file, storage.readAll(file), earlier), file, newest);
      } catch (MissingFileException e) {
        // Another writer has committed and deleted this version since it was found.
        if (attempt == LOAD_ATTEMPTS) {
          throw e;
        }
      } catch (CorruptFileException e) {
        // The same, where the clean-up has emptied the file.
        if (attempt == LOAD_ATTEMPTS || newest.equals(storage.status(file))) {
          throw e;
        }
      }
    }
  }

  @Override
  public @Nullable Version swap(@Nullable Version base, TableMetadata next) {
    int number = base == null ? 1 : numberOf(base.stamp()) + 1;
    String file = fileAfter(base, number);
    byte[] content = next.toBytes(isFollowedByGzip(base));
    if (!isNewest(base, number)) {
      nextListingNanos = System.nanoTime();
      return null;
    }
    try {
      if (!storage.createIfAbsent(file, content)) {
        return null;
      }
      List<String> names = storage.listNames(folder);
      HadoopCommits.await(storage, folder, names);
      FileStatus stamp = storage.status(file);
      FileStatus before = base == null ? null : storage.status(base.file());
      if (base != null
          && before != null
          && before.length() > 0
          && !before.equals(base.stamp())
          && isOfAnotherTable(base)) {
        // The table was dropped and created again since the check, and the file would replace the
        // new one.
        storage.delete(file);
        return null;
      } else if (highestOf(names) > number && find(number + 1) == null) {
        nextListingNanos = System.nanoTime();
        throw new CommitConflictException("The version after it is missing, but later ones exist.");
      } else if (stamp == null || (base != null && before == null)) {
        // Clean-up ran meanwhile, so the new file may have reused the name of an old version.
        throw new MissingFileException(base == null ? file : base.file(), null);
      } else if (!Arrays.equals(storage.readAll(file), content)) {
        throw new CommitConflictException("Another writer has replaced it.");
      }
      writeHint(number);
      lastCommitted = stamp;
      return new Version(next, file, stamp);
    } catch (UnsupportedFeatureException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new CommitUnknownException(
          "It is not known whether " + file + " was committed. " + e.getMessage(), e);
    }
  }

  /**
   * Makes {@code base} the table's last version, before a drop: an empty file takes the next name,
   * and no writer can build on that. Returns false if {@code base} is no longer current.
   */
  public boolean seal(Version base) {
    int number = numberOf(base.stamp()) + 1;
    String file = fileAfter(base, number);
    if (!isNewest(base, number) || !storage.createIfAbsent(file, new byte[0])) {
      return false;
    }
    HadoopCommits.await(storage, folder, storage.listNames(folder));
    FileStatus stamp = storage.status(file);
    if (stamp == null || stamp.length() > 0) {
      return false;
    } else if (!base.stamp().equals(storage.status(base.file()))) {
      // The name was free because of a clean-up, or because the table is a new one.
      storage.delete(file);
      return false;
    }
    return true;
  }

  private String fileAfter(@Nullable Version base, int number) {
    return Locations.child(folder, "v" + number + SUFFIXES.get(isFollowedByGzip(base) ? 1 : 0));
  }

  /** The base's property decides, so that all writers of the next version compete for one name. */
  private static boolean isFollowedByGzip(@Nullable Version base) {
    return base != null && base.metadata().properties().get(TableProperty.GZIP_METADATA);
  }

  /**
   * Whether {@code base} is still current, so that version {@code number} may be created. That the
   * name is free proves nothing: the versions may have a gap, or the table may be a new one.
   */
  private boolean isNewest(@Nullable Version base, int number) {
    if (base != null && base.stamp().equals(lastCommitted)) {
      // The last swap has waited until no Hadoop commit could overwrite this base. With the next
      // two names free, the listing after the create tells a gap from a successor.
      return base.stamp().equals(storage.status(base.file()))
          && find(number) == null
          && find(number + 1) == null;
    }
    List<String> names = storage.listNames(folder);
    // Building on a version that is about to be overwritten would lose the commit that does it.
    HadoopCommits.await(storage, folder, names);
    FileStatus newest = lastConsecutive(find(Math.max(highestOf(names), number - 1)));
    return Objects.equals(newest, base == null ? null : base.stamp());
  }

  private boolean isOfAnotherTable(Version base) {
    return !Objects.equals(
        MetadataReader.read(base.file(), storage.readAll(base.file())).uuid(),
        base.metadata().uuid());
  }

  /** Looks again, since clean-up or a drop may have run during the first look. */
  private boolean isStillLost(int hinted) {
    FileStatus newest = newest(null, hinted);
    return newest != null && numberOf(newest) < hinted && readHint() == hinted;
  }

  private @Nullable FileStatus newest(@Nullable Version known, int hint) {
    FileStatus found =
        lastConsecutive(find(Math.max(hint, known == null ? 0 : numberOf(known.stamp()))));
    // Clean-up leaves gaps, with old versions before them, and a stale hint may name one of those.
    // Only a listing proves that a version is the newest.
    if (System.nanoTime() - nextListingNanos < 0
        && found != null
        && numberOf(found) == hint
        && (hint == 1 || find(hint - 1) != null)) {
      return found;
    }
    int highest = highestListed(hint);
    FileStatus listed = found != null && numberOf(found) == highest ? found : find(highest);
    while (listed == null && highest >= 0) {
      // Clean-up or a drop has removed it since the listing.
      int gone = highest;
      highest = highestListed(hint);
      if (highest == gone) {
        return null;
      }
      listed = find(highest);
    }
    return lastConsecutive(listed);
  }

  /**
   * Returns -1 if there is no version. A large or remote folder is not listed again at once while
   * the hint agrees with the files, so that listings take a hundredth of a reader's time at most. A
   * commit always lists.
   */
  private int highestListed(int hint) {
    long start = System.nanoTime();
    List<String> names = storage.listNames(folder);
    int highest = highestOf(names);
    long end = System.nanoTime();
    boolean cheap = names.size() <= CHEAP_LISTING_NAMES && Locations.isLocal(folder);
    nextListingNanos =
        cheap || highest != hint ? end : end + PAUSE_PER_LISTING_TIME * (end - start);
    return highest;
  }

  private static int highestOf(List<String> names) {
    int highest = -1;
    for (String name : names) {
      // This runs on thousands of names at every commit, so it avoids the regex for most.
      if (name.startsWith("v") && leadingNumberOf(name) > highest) {
        highest = Math.max(highest, OldMetadataFiles.numberOf(name));
      }
    }
    return highest;
  }

  private static long leadingNumberOf(String name) {
    long number = 0;
    for (int i = 1; i < name.length() && Character.isDigit(name.charAt(i)); i++) {
      number = number * 10 + Character.digit(name.charAt(i), 10);
    }
    return number;
  }

  private @Nullable FileStatus lastConsecutive(@Nullable FileStatus first) {
    FileStatus last = first;
    for (FileStatus next = first; next != null; next = find(numberOf(next) + 1)) {
      last = next;
    }
    return last;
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
