package dev.thaw.internal.storage;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** Read-only storage for a copied table. It maps the recorded location to the actual one. */
public record MovedStorage(Storage storage, String recordedLocation, String actualLocation)
    implements ReadOnlyStorage {
  /** The actual location of a file. One outside the recorded location is not mapped. */
  public String resolve(String location) {
    // One table's files are often recorded both with and without a scheme and host.
    String root = Locations.child(FileIdentities.pathOf(recordedLocation), "");
    String path = FileIdentities.pathOf(location);
    return path.startsWith(root)
        ? Locations.child(actualLocation, path.substring(root.length()))
        : location;
  }

  @Override
  public InputFile open(String location) {
    return storage.open(resolve(location));
  }

  @Override
  public InputFile open(String location, long likelyLength) {
    return storage.open(resolve(location), likelyLength);
  }

  @Override
  public @Nullable ExecutorService executorFor(String location) {
    return storage.executorFor(resolve(location));
  }

  @Override
  public @Nullable FileStatus status(String location) {
    return storage.status(resolve(location));
  }

  @Override
  public List<FileStatus> list(String folder) {
    return storage.list(resolve(folder));
  }

  @Override
  public RuntimeException refusal() {
    return readOnly();
  }

  public static InvalidInputException readOnly() {
    return new InvalidInputException(
        "A table that was opened as moved is read-only. Copy its rows into a new table to change"
            + " them.");
  }
}
