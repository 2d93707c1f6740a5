package dev.thaw.internal.storage;

import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.Storage;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes files that no snapshot will ever refer to. */
public final class UnusedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(UnusedFiles.class);

  private UnusedFiles() {}

  /** A file that cannot be deleted only wastes space, so a failure is logged and not thrown. */
  public static void delete(Storage storage, Collection<String> locations) {
    try {
      Request.forEach(storage, locations, location -> logFailure(location, storage::delete));
    } catch (StorageException cancelled) {
      LOG.warn("Some of {} unused files may stay", locations.size(), cancelled);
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
    return logFailure(location, file -> deleteOrFail(storage, file));
  }

  private static boolean logFailure(String location, Consumer<String> delete) {
    try {
      delete.accept(location);
      return true;
    } catch (ThawException e) {
      LOG.warn("Cannot delete the unused file {}", location, e);
      return false;
    }
  }
}
