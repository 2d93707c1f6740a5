package dev.thaw.internal.commit;

import dev.thaw.error.ThawException;
import dev.thaw.io.Storage;
import java.util.Collection;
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
}
