package dev.thaw.internal.operation.erase;

import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.format.puffin.DeletionVectors;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.InputFile;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the files, manifests and snapshots of a table that are <i>affected</i>: they hold something
 * of the erased rows, or may. None of them ever changes, so each is read once for all rounds.
 */
final class Survey {
  private static final Pattern PARTITION_FOLDER = Pattern.compile("[^/=]+=[^/]*/");

  private final TableHandle table;
  private final ErasedRows rows;
  private final StoredFilters filters;
  private final Workspace workspace;
  // The snapshots and manifests whose files have been searched for matching rows.
  private final Set<Object> searched = new HashSet<>();
  // By location, for the files that had to be opened.
  private final Map<String, Boolean> matches = new HashMap<>();
  private final Set<String> matchingLeftovers = new HashSet<>();
  private final Set<String> gone = new HashSet<>();
  // By snapshot id or location. They are valid until the erased keys change.
  private final Map<Object, Boolean> verdicts = new HashMap<>();
  private final Set<String> affectedFiles = new HashSet<>();
  private final Map<String, ContentFile> affectedData = new HashMap<>();
  // The partitions that have other rows, and their folders' names.
  private final Set<Object> inUse = new HashSet<>();
  private Differ current;
  private TableFiles files;
  private boolean hasMatchingData;

  Survey(TableHandle table, ErasedRows rows, Workspace workspace) {
    this.table = table;
    this.rows = rows;
    this.filters = new StoredFilters(rows);
    this.workspace = workspace;
    this.current = new Differ(table, table.metadata(), workspace);
    this.files = new TableFiles(table.storage(), table.metadata());
  }

  ErasedRows rows() {
    return rows;
  }

  /** The version of the last {@link #update}. */
  Differ current() {
    return current;
  }

  TableFiles files() {
    return files;
  }

  /** The locations of the snapshots' affected files of rows that were found, and existed then. */
  Set<String> affectedFiles() {
    return Collections.unmodifiableSet(affectedFiles);
  }

  /** Whether the erased keys may be found again from this file. */
  boolean hasMatches(String location) {
    return matches.getOrDefault(location, false) || matchingLeftovers.contains(location);
  }

  /** Lets it judge the files of a later version, by the keys that it knows. */
  void readThrough(TableMetadata metadata) {
    current = new Differ(table, metadata, workspace);
    files = new TableFiles(table.storage(), metadata);
  }

  /** Searches all snapshots of a version, and returns the ids of the affected ones. */
  Set<Long> update(TableMetadata metadata) {
    readThrough(metadata);
    Collection<StoredSnapshot> snapshots = metadata.history().snapshots().values();
    boolean hadMatchingData = hasMatchingData;
    snapshots.forEach(this::searchForMatches);
    if (rows.updateKeys(current) || hasMatchingData != hadMatchingData) {
      verdicts.clear();
      affectedFiles.clear();
      affectedData.clear();
    }
    inUse.clear();
    for (Manifest manifest : table.manifests().manifestsOf(metadata.history().current())) {
      for (ManifestEntry entry : table.manifests().liveEntries(manifest, metadata.layout())) {
        if (entry.file().isData() && !isAffected(entry.file())) {
          inUse.add(entry.file().partition());
          inUse.add(partitionFolderOf(entry.file().location()));
        }
      }
    }
    // Position deletes are judged by the data files that they name, so those come first.
    for (StoredSnapshot snapshot : snapshots) {
      if (!verdicts.containsKey(snapshot.id())) {
        table.manifests().readAllManifests(snapshot).stream()
            .filter(manifest -> !manifest.holdsDeletes())
            .forEach(this::isAffected);
      }
    }
    filters.update(current, files, affectedData.values());
    return snapshots.stream()
        .filter(this::isAffected)
        .map(StoredSnapshot::id)
        .collect(Collectors.toSet());
  }

  private void searchForMatches(StoredSnapshot snapshot) {
    if (searched.contains(snapshot.id())) {
      return;
    }
    for (Manifest manifest : table.manifests().readAllManifests(snapshot)) {
      if (!searched.contains(manifest.location())) {
        filesIn(manifest).forEach(this::matches);
        searched.add(manifest.location());
      }
    }
    DeletedKeyFiles.locationsIn(snapshot).forEach(this::keysMatch);
    searched.add(snapshot.id());
  }

  /** Removed files count too: their entries keep their bounds and partition values. */
  private List<ContentFile> filesIn(Manifest manifest) {
    return table.manifests().readAllEntries(manifest, files.layout()).stream()
        .map(ManifestEntry::file)
        .toList();
  }

  private boolean matches(ContentFile file) {
    boolean found =
        file.content() != ContentFile.Content.POSITION_DELETES
            && rows.mayMatch(file, files.layout())
            && once(matches, file.location(), () -> StoredRows.of(files, file), rows::matchesIn);
    hasMatchingData |= found && file.isData() && !gone.contains(file.location());
    return found;
  }

  private boolean keysMatch(String location) {
    return once(matches, location, () -> StoredRows.ofUnlisted(files, location), rows::matchesIn);
  }

  /** A file that is gone may have held anything that its entry allows. */
  private boolean once(
      Map<? super String, Boolean> known,
      String location,
      Supplier<StoredRows> open,
      Function<StoredRows, RoaringBitmap> search) {
    return known.computeIfAbsent(
        location,
        unused -> {
          try (StoredRows stored = open.get()) {
            return !search.apply(stored).isEmpty();
          } catch (MissingFileException e) {
            gone.add(location);
            return true;
          }
        });
  }

  boolean isAffected(StoredSnapshot snapshot) {
    return hasAffectedFiles(snapshot) || hasAffectedFilter(snapshot);
  }

  boolean hasAffectedFilter(StoredSnapshot snapshot) {
    return filters.isAffected(snapshot, files.layout());
  }

  private boolean hasAffectedFiles(StoredSnapshot snapshot) {
    return remembered(
        snapshot.id(),
        () -> {
          // Counting goes on past the first, so that all affected files become known.
          long count =
              table.manifests().readAllManifests(snapshot).stream()
                  .sorted(Comparator.comparing(Manifest::holdsDeletes))
                  .filter(this::isAffected)
                  .count();
          count += DeletedKeyFiles.locationsIn(snapshot).filter(this::hasAffectedKeys).count();
          return count > 0;
        });
  }

  private boolean isAffected(Manifest manifest) {
    return remembered(
        manifest.location(), () -> filesIn(manifest).stream().filter(this::isAffected).count() > 0);
  }

  /** Unlike {@code computeIfAbsent}, it lets {@code judge} add verdicts of its own. */
  private boolean remembered(Object key, BooleanSupplier judge) {
    Boolean verdict = verdicts.get(key);
    if (verdict == null) {
      verdict = judge.getAsBoolean();
      verdicts.put(key, verdict);
    }
    return verdict;
  }

  boolean isAffected(ContentFile file) {
    boolean affected =
        hasMatchingPartition(file)
            || (file.content() == ContentFile.Content.POSITION_DELETES
                ? namesErasedData(file)
                : matches(file) || hasErasedKey(file) || deletesByOtherColumns(file));
    if (affected && file.isData()) {
      affectedData.put(file.location(), file);
    }
    return noted(file.location(), affected);
  }

  /** Notes the keys of the matching rows in a file that no snapshot has. It may still grow. */
  void searchLeftover(String location) {
    try (StoredRows stored = StoredRows.ofUnlisted(files, location)) {
      if (!rows.matchesIn(stored).isEmpty()) {
        matchingLeftovers.add(location);
      }
    }
  }

  /** For a file that {@link #searchLeftover} has had. */
  boolean isAffectedLeftover(String location) {
    try (StoredRows stored = StoredRows.ofUnlisted(files, location)) {
      return hasMatches(location) || !rows.keysIn(stored).isEmpty();
    }
  }

  /** For one of the {@link DeletedKeyFiles}. */
  boolean hasAffectedKeys(String location) {
    return noted(
        location,
        keysMatch(location)
            || once(
                verdicts, location, () -> StoredRows.ofUnlisted(files, location), rows::keysIn));
  }

  private boolean noted(String location, boolean affected) {
    if (affected && !gone.contains(location)) {
      affectedFiles.add(location);
    }
    return affected;
  }

  private boolean hasMatchingPartition(ContentFile file) {
    Map<Integer, @Nullable Object> constants = TableFiles.constantsOf(file, files.layout());
    return !constants.isEmpty()
        && rows.condition()
            .mustMatch(
                field ->
                    constants.containsKey(field.id())
                        ? ValueRange.only(constants.get(field.id()))
                        : ValueRange.ANY);
  }

  private boolean hasErasedKey(ContentFile file) {
    return rows.mayHaveKey(file, files.layout())
        && once(verdicts, file.location(), () -> StoredRows.of(files, file), rows::keysIn);
  }

  /** Nothing links such a delete's values to a key, so they may be an erased row's. */
  private boolean deletesByOtherColumns(ContentFile file) {
    Schema schema = files.layout().schema();
    return hasMatchingData
        && !file.isData()
        && !(schema.hasKey() && file.equalityIds().containsAll(schema.keyIds()));
  }

  /** A position delete shows a partition's values, in its entry and in its data files' paths. */
  private boolean namesErasedData(ContentFile deletes) {
    boolean isOurs = FileNames.isOurs(Locations.name(deletes.location()));
    if (isOurs && files.layout().specs().stream().allMatch(PartitionSpec::isUnpartitioned)) {
      return false;
    }
    String only = PositionIndex.onlyDataFile(deletes);
    boolean isUnused =
        !deletes.partition().values().isEmpty() && !inUse.contains(deletes.partition());
    if (only != null && (isUnused || hasUnusedFolder(only)) && isErasedOrGone(only)) {
      return true;
    } else if (only != null && isOurs && !deletes.isDeletionVector()) {
      return false;
    }
    return remembered(
        deletes.location(),
        () -> {
          try {
            return namesErasedData(deletes.location(), isUnused && only == null);
          } catch (MissingFileException e) {
            // Its entry is all that is left of it.
            return isUnused && only == null;
          }
        });
  }

  /** Reads a Puffin file or a file of rows. With {@code anyFolder}, their paths do not matter. */
  boolean namesErasedData(String location, boolean anyFolder) {
    Set<String> named;
    boolean showsValues = anyFolder;
    if (FileFormat.named(location.substring(location.lastIndexOf('.') + 1)).isPresent()) {
      try (StoredRows stored = StoredRows.ofUnlisted(files, location)) {
        named = stored.namedDataFiles();
        showsValues |= stored.hasTableColumns();
      }
    } else {
      try (InputFile file = table.storage().open(location)) {
        named = DeletionVectors.dataFilesOf(file);
      }
    }
    boolean always = showsValues;
    return named.stream()
        .anyMatch(dataFile -> (always || hasUnusedFolder(dataFile)) && isErasedOrGone(dataFile));
  }

  private boolean isErasedOrGone(String dataFile) {
    return affectedFiles.contains(dataFile)
        || gone.contains(dataFile)
        || remembered("gone " + dataFile, () -> table.storage().status(dataFile) == null);
  }

  /** Whether a file lies in the folder of a partition that has no other rows. */
  boolean hasUnusedFolder(String location) {
    String folder = partitionFolderOf(location);
    return !folder.equals(partitionFolderOf(current.metadata().location() + "/"))
        && !inUse.contains(folder);
  }

  private static String partitionFolderOf(String location) {
    return PARTITION_FOLDER
        .matcher(location)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.joining());
  }
}
