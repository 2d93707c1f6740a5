package dev.thaw.internal.operation.erase;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.operation.cleanup.UnreferencedFiles;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.manifest.NamedFiles;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.FileStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Deletes the files in a table's folders that no snapshot uses, and that hold something of the
 * erased rows or may. A file that a running job could still commit is never deleted.
 */
final class Leftovers {
  private static final Pattern TABLE_FILE =
      Pattern.compile("(?s).*\\.(parquet|avro|orc|puffin|stats|tmp|metadata\\.json(\\.gz)?)");
  // Less than this is a file's magic number, or a staged version hint.
  private static final int LEAST_CONTENT = 12;

  private final TableHandle table;
  private final Survey survey;
  private final UnreferencedFiles listing;
  private final Instant start;
  private final TableMetadata metadata;
  private final Map<String, FileStatus> rowFiles = new TreeMap<>();
  private final Map<String, FileStatus> manifests = new TreeMap<>();
  private final Map<String, FileStatus> lists = new TreeMap<>();
  // These may belong to a commit that is under way.
  private final Map<String, FileStatus> laterLists = new TreeMap<>();
  private final List<String> staleMetadata = new ArrayList<>();
  // By metadata file: the snapshots of a commit that is under way, or has died before its swap.
  private final Map<String, List<StoredSnapshot>> uncommitted = new TreeMap<>();
  private final Map<String, FileStatus> unreadable = new TreeMap<>();
  // The paths of files that a snapshot once had. No commit can bring them back.
  private final Set<String> committed;

  /** Lists and sorts the files, and has the survey note the keys of their matching rows. */
  Leftovers(TableHandle table, Survey survey, Set<String> committed, Instant start) {
    this.table = table;
    this.survey = survey;
    this.committed = committed;
    this.start = start;
    this.listing = new UnreferencedFiles(table);
    this.metadata = listing.metadata();
    survey.readThrough(metadata);
    listing
        .files()
        .forEach((location, file) -> reading(location, file, () -> sort(location, file)));
  }

  /** The version whose files are not among these. */
  TableMetadata metadata() {
    return metadata;
  }

  /** The archive's files that the table does not name: left by a crash, new, or another table's. */
  List<String> packs() {
    List<String> stored =
        new ArrayList<>(Archive.storedBefore(table.storage(), metadata, Long.MAX_VALUE));
    stored.removeAll(new HashSet<>(new Archive(table.storage(), metadata).files()));
    return stored;
  }

  /** The packs and the affected files in the table's earlier locations. */
  List<String> leftBehind() {
    return listing.earlierLocations().isEmpty()
        ? List.of()
        : Stream.concat(
                listing.earlierLocations().stream()
                    .flatMap(
                        location -> Archive.storedIn(table.storage(), metadata, location).stream()),
                affected().keySet().stream().filter(listing::isLeftBehind))
            .toList();
  }

  private void reading(String location, FileStatus file, Runnable read) {
    try {
      read.run();
    } catch (MissingFileException goneSinceTheListing) {
      // There is nothing left to erase.
    } catch (CorruptFileException | UnsupportedFeatureException e) {
      unreadable.put(location, file);
    }
  }

  /** Whether it is too short for a row, or no file that a table has. */
  private static boolean hasNoContent(FileStatus file) {
    return file.length() < LEAST_CONTENT || !TABLE_FILE.matcher(file.name()).matches();
  }

  private void sort(String location, FileStatus file) {
    if (hasNoContent(file)) {
      return;
    } else if (Locations.isMetadataFile(location) || file.name().startsWith(".")) {
      // The only hidden files in the listing are staged versions of the metadata.
      sortMetadata(location);
      return;
    }
    NamedFiles named = location.endsWith(".avro") ? NamedFiles.in(table.storage(), location) : null;
    if (named == null) {
      if (!location.endsWith(".puffin")) {
        survey.searchLeftover(location);
      }
      rowFiles.put(location, file);
    } else if (named.listSequence() == null) {
      manifests.put(location, file);
      named.removed().stream()
          .filter(listing::has)
          .forEach(old -> committed.add(FileIdentities.pathOf(old)));
    } else {
      (named.listSequence() <= metadata.lastSequenceNumber() ? lists : laterLists)
          .put(location, file);
    }
  }

  /** Summaries can hold values, so a version goes if it has a snapshot that has expired. */
  private void sortMetadata(String location) {
    TableMetadata old = TableMetadata.parse(location, table.storage().readAll(location));
    if (metadata.previousFiles().stream()
        .anyMatch(logged -> Locations.name(logged.location()).equals(Locations.name(location)))) {
      Stream.concat(old.layout().statisticsFiles().stream(), DeletedKeyFiles.locationsIn(old))
          .forEach(file -> committed.add(FileIdentities.pathOf(file)));
    }
    List<StoredSnapshot> others =
        old.history().snapshots().values().stream()
            .filter(snapshot -> metadata.history().find(snapshot.id()) == null)
            .toList();
    if (others.stream()
        .anyMatch(other -> other.sequenceNumber() <= metadata.lastSequenceNumber())) {
      staleMetadata.add(location);
    } else if (Objects.equals(old.uuid(), metadata.uuid())) {
      uncommitted.put(location, others);
    }
  }

  private boolean wasCommitted(String location) {
    return committed.contains(FileIdentities.pathOf(location));
  }

  /** The files that were never committed and are affected. Call it after the survey's update. */
  Map<String, FileStatus> affected() {
    Map<String, FileStatus> affected = new TreeMap<>();
    rowFiles.forEach(
        (location, file) ->
            reading(
                location,
                file,
                () -> {
                  if (!wasCommitted(location)
                      && ((!location.endsWith(".puffin") && survey.isAffectedLeftover(location))
                          || survey.namesErasedData(location, false))) {
                    affected.put(location, file);
                  }
                }));
    listing
        .files()
        .forEach(
            (location, file) -> {
              // One that has changed since the start is being written, with newer rows.
              if (!wasCommitted(location)
                  && (unreadable.containsKey(location)
                      || (hasNoContent(file) && survey.hasUnusedFolder(location)))
                  && file.modified().isBefore(start)) {
                affected.put(location, file);
              }
            });
    uncommitted.forEach(
        (location, snapshots) -> {
          if (snapshots.stream().anyMatch(survey::hasAffectedFilter)) {
            affected.put(location, listing.statusOf(location));
          }
        });
    return affected;
  }

  /**
   * Deletes what it may, and returns the files that have to stay. Files go before the manifests and
   * metadata that name them, so that a run after an interruption finds them again.
   *
   * @param abandoned whether no job will commit an affected file
   */
  Map<String, FileStatus> remove(BiPredicate<String, FileStatus> abandoned) {
    Map<String, FileStatus> staying = affected();
    List<String> orphans =
        staying.keySet().stream()
            .filter(location -> abandoned.test(location, requireNonNull(staying.get(location))))
            .toList();
    List<String> expired = listing.files().keySet().stream().filter(this::wasCommitted).toList();
    expired.forEach(location -> staying.put(location, listing.statusOf(location)));
    Stream.concat(listing.deletableCommitted(expired).stream(), listing.deletable(orphans).stream())
        .sorted(Comparator.comparing(survey::hasMatches))
        .forEachOrdered(location -> delete(location, staying));
    // A manifest or list that names only existing files shows no more than they do.
    for (Map<String, FileStatus> files : List.of(manifests, laterLists)) {
      List<String> incomplete = namingMissingFiles(files);
      incomplete.forEach(location -> staying.put(location, listing.statusOf(location)));
      removeAll(incomplete.stream().filter(location -> !mayBeUnderWay(location)).toList(), staying);
    }
    removeAll(namingMissingFiles(lists), staying);
    removeAll(staleMetadata, staying);
    listing.removeEmptyPartitionFolders();
    packs()
        .forEach(
            pack -> staying.compute(pack, (location, none) -> table.storage().status(location)));
    staying.keySet().removeIf(location -> table.storage().status(location) == null);
    return staying;
  }

  private List<String> namingMissingFiles(Map<String, FileStatus> files) {
    List<String> dead = new ArrayList<>();
    files.forEach(
        (location, file) ->
            reading(
                location,
                file,
                () -> {
                  NamedFiles named = requireNonNull(NamedFiles.in(table.storage(), location));
                  if (!named.all().stream().allMatch(listing::exists)) {
                    dead.add(location);
                  }
                }));
    return dead;
  }

  /**
   * A commit to an object store uploads its manifests and their list beside the files that they
   * name. Only one that began after the table's last commit can still succeed.
   */
  private boolean mayBeUnderWay(String manifest) {
    Instant written = listing.statusOf(manifest).modified();
    if (table.storage().executorFor(manifest) == null
        || written.plus(Eraser.MAY_BE_IN_USE).toEpochMilli() < table.nowMillis()) {
      return false;
    }
    FileStatus lastCommit = table.storage().status(listing.metadataFile());
    return lastCommit == null || !written.isBefore(lastCommit.modified());
  }

  private void removeAll(List<String> locations, Map<String, FileStatus> staying) {
    locations.forEach(location -> staying.put(location, listing.statusOf(location)));
    listing.deletable(locations).forEach(location -> delete(location, staying));
  }

  private void delete(String location, Map<String, FileStatus> staying) {
    listing.delete(location);
    staying.remove(location);
  }
}
