package dev.thaw.internal.storage;

import dev.thaw.error.ThawException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.Storage;
import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes files that no snapshot will ever name. */
public final class Leftovers {
  private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

  private Leftovers() {}

  /** A file that cannot be deleted only wastes space, so that is logged and no failure. */
  public static void delete(Storage storage, Collection<String> locations) {
    for (String location : locations) {
      try {
        storage.delete(location);
      } catch (ThawException e) {
        LOG.warn("Cannot delete the unused file {}", location, e);
      }
    }
  }

  /** Also deletes the checksum file that Hadoop's local file system puts beside a file. */
  public static void deleteOrFail(Storage storage, String location) {
    storage.delete(location);
    if (Locations.isLocal(location)) {
      String checksum = "." + Locations.name(location) + ".crc";
      delete(storage, List.of(Locations.child(Locations.parent(location), checksum)));
    }
  }

  /** As {@link #deleteOrFail}, but a failure is logged. Returns whether the file is gone. */
  public static boolean tryDelete(Storage storage, String location) {
    try {
      deleteOrFail(storage, location);
      return true;
    } catch (ThawException e) {
      LOG.warn("Cannot delete the unused file {}", location, e);
      return false;
    }
  }
}
