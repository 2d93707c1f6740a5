package dev.thaw.internal.snapshot.store;

import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.io.Storage;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes each name of a table visible in its metadata folder, which is all that two catalogs share.
 *
 * <p>Each further name gets its own copy of the metadata file, so that clean-up under either name
 * sees the other. Unregistering leaves a marker beside the file, which the next name may then take
 * over.
 */
public record Registrations(Storage storage) {
  private static final Logger LOG = LoggerFactory.getLogger(Registrations.class);
  private static final Pattern NUMBERED = Pattern.compile("v?(\\d{1,9})[-.].*");
  private static final Pattern OF_OTHER_CATALOG =
      Pattern.compile("\\d{5,}-\\p{XDigit}{8}-.*\\.metadata\\.json(\\.gz)?");

  /** Whether a metadata file has a name like those of JDBC and REST catalogs. */
  public static boolean isOfOtherCatalog(String name) {
    return OF_OTHER_CATALOG.matcher(name).matches();
  }

  /** The version number that a metadata file's name begins with, or -1. */
  public static int numberOf(String location) {
    Matcher name = NUMBERED.matcher(Locations.name(location));
    return name.matches() ? Integer.parseInt(name.group(1)) : -1;
  }

  /** A name that Iceberg's catalogs accept, and that says which catalog wrote the file. */
  public static String fileName(int number, String catalogId, boolean gzip) {
    return String.format(
        Locale.ROOT,
        "%05d-%s%s.metadata.json",
        number,
        OwnedIds.next(catalogId),
        gzip ? ".gz" : "");
  }

  public static String markerOf(String metadataFile) {
    return Locations.child(
        Locations.parent(metadataFile), "." + Locations.name(metadataFile) + ".unregistered");
  }

  public boolean isUnregistered(String metadataFile) {
    return storage.status(markerOf(metadataFile)) != null;
  }

  /** Whether a JDBC or REST catalog wrote this file, and may still have it as a table's. */
  public boolean isInOtherCatalog(String metadataFile) {
    return isOfOtherCatalog(Locations.name(metadataFile)) && !isUnregistered(metadataFile);
  }

  /** The file itself if it was unregistered, or else a copy, since another name may use it. */
  public String fileToRegister(String file, String catalogId) {
    if (isUnregistered(file)) {
      return file;
    }
    boolean gzip = file.endsWith(".gz") || file.endsWith(".gz.metadata.json");
    String copy =
        Locations.child(
            Locations.parent(file), fileName(Math.max(0, numberOf(file)), catalogId, gzip));
    byte[] content = storage.readAll(file);
    try {
      storage.write(copy, content);
      return copy;
    } catch (StorageException e) {
      // A user who cannot write to the folder may still register the table.
      LOG.warn("Registering {} itself, since it cannot be copied: {}", file, e.getMessage());
      return file;
    }
  }

  /** Never fails, since the name is gone. Without a marker, clean-up only keeps more files. */
  public void markUnregistered(String metadataFile) {
    try {
      if (storage.status(metadataFile) != null && !isUnregistered(metadataFile)) {
        storage.write(markerOf(metadataFile), new byte[0]);
      }
    } catch (ThawException e) {
      LOG.warn("Cannot mark {} as unregistered: {}", metadataFile, e.getMessage());
    }
  }
}
