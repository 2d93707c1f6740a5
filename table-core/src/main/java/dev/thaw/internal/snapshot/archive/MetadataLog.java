package dev.thaw.internal.snapshot.archive;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableMetadata.PreviousFile;
import dev.thaw.io.Storage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the metadata file that was current at a time. Where the metadata log ends, it goes on with
 * the log of the oldest file.
 *
 * @param file where {@code newest} is stored
 */
record MetadataLog(Storage storage, TableMetadata newest, String file)
    implements History.EarlierVersions {
  // A log has 100 entries by default, so this reaches back some 3,000 versions.
  private static final int MOST_READS = 32;

  /** Before the table's creation, it is the first version without its snapshots. */
  @Override
  public @Nullable TableMetadata at(long millis) {
    TableMetadata version = newest;
    PreviousFile entry = new PreviousFile(newest.lastUpdatedMillis(), file);
    for (int reads = 0; version != null && version.lastUpdatedMillis() > millis; reads++) {
      List<PreviousFile> log = version.previousFiles();
      if (log.isEmpty()) {
        return entry.isFirst() ? beforeCreation(version, millis) : null;
      }
      entry =
          log.stream()
              .filter(logged -> logged.timestampMillis() <= millis)
              .reduce(log.get(0), (earlier, later) -> later);
      version = reads < MOST_READS ? read(entry) : null;
    }
    return version;
  }

  @Override
  public TableMetadata firstAfter(long millis) {
    TableMetadata first = newest;
    for (int reads = 0; reads < MOST_READS; reads++) {
      List<PreviousFile> later =
          first.previousFiles().stream().filter(entry -> entry.timestampMillis() > millis).toList();
      if (later.isEmpty()) {
        break;
      }
      TableMetadata earliest = read(later.get(0));
      if (earliest == null) {
        return Objects.requireNonNullElse(oldestLeft(later.subList(1, later.size())), first);
      }
      first = earliest;
    }
    return first;
  }

  /** A binary search, since files are cleaned up oldest first. */
  private @Nullable TableMetadata oldestLeft(List<PreviousFile> log) {
    if (log.isEmpty()) {
      return null;
    }
    int middle = log.size() / 2;
    TableMetadata version = read(log.get(middle));
    return version == null
        ? oldestLeft(log.subList(middle + 1, log.size()))
        : Objects.requireNonNullElse(oldestLeft(log.subList(0, middle)), version);
  }

  private static @Nullable TableMetadata beforeCreation(TableMetadata first, long millis) {
    return first.history().snapshots().values().stream()
            .allMatch(snapshot -> snapshot.timestampMillis() > millis)
        ? first.withHistory(new History(Map.of(), Map.of(), List.of()))
        : null;
  }

  /** Only from the table's own folder, since an earlier one may be out of reach. */
  private @Nullable TableMetadata read(PreviousFile entry) {
    String location = Locations.child(newest.metadataFolder(), Locations.name(entry.location()));
    try {
      TableMetadata old = TableMetadata.parse(location, storage.readAll(location));
      String uuid = old.uuid();
      return uuid == null || uuid.equals(newest.uuid()) ? old : null;
    } catch (MissingFileException | CorruptFileException cleanedUp) {
      return null;
    }
  }
}
