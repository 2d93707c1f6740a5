package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OldMetadataFiles;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.PinnedFileStore;
import dev.thaw.internal.snapshot.store.Registrations;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the versions that a table has under its other names, in any catalog. They share its files,
 * so clean-up keeps what they need.
 *
 * <p>The table's own catalog is asked. A name in another catalog shows as a metadata file beside
 * the table's own that no later file follows; see {@link Registrations}. A failed commit may leave
 * such a file too.
 */
final class Aliases {
  private static final Logger LOG = LoggerFactory.getLogger(Aliases.class);

  private final Storage storage;
  private final OtherTables catalog;
  private final Supplier<MetadataStore.Version> reload;
  // Metadata files and table names that a sink need not read again at each expiry.
  private final Set<String> ruledOut = new HashSet<>();
  private final Set<String> unrelated = new HashSet<>();
  // The snapshots that were no branch's head when the catalog's tables were last all read.
  private final Set<Long> superseded = new HashSet<>();

  Aliases(TableHandle table) {
    this(table.storage(), table.otherTables(), table::refreshVersion);
  }

  /** {@code reload} gives the version that the table now has under its own name. */
  Aliases(Storage storage, OtherTables catalog, Supplier<MetadataStore.Version> reload) {
    this.reload = reload;
    this.storage = storage;
    this.catalog = catalog;
  }

  /** {@code expired} has the ids of the snapshots that have just expired under this name. */
  List<MetadataStore.Version> of(MetadataStore.Version own, Set<Long> expired) {
    List<MetadataStore.Version> aliases = new ArrayList<>();
    Set<String> logged = ReferencedFiles.metadataFileNames(own);
    Set<String> candidates = new HashSet<>();
    for (String folder : TableFolders.metadataFolders(own)) {
      List<String> names =
          storage.listNames(folder).stream()
              .filter(name -> Locations.isMetadataFile(name) && !logged.contains(name))
              .toList();
      withoutSuccessor(names).forEach(name -> candidates.add(Locations.child(folder, name)));
    }
    ruledOut.retainAll(candidates);
    candidates.removeAll(ruledOut);
    removeOwnVersions(candidates, own);
    Set<Long> known = new HashSet<>(expired);
    known.addAll(own.metadata().history().snapshots().keySet());
    List<MetadataStore.Version> undecided = new ArrayList<>();
    for (String file : new TreeSet<>(candidates)) {
      MetadataStore.Version other = readIfCurrent(file, own);
      if (other != null && CatalogSearch.isSameTable(own, other) && isReadable(other)) {
        if (new Registrations(storage).isUnregistered(other.file())) {
          // An unregistered table keeps its files, since it may be registered again.
          if (hasUnknownSnapshot(other, known)) {
            aliases.add(other);
          }
        } else {
          (isInUseElsewhere(other, known) ? aliases : undecided).add(other);
        }
      }
    }
    // An unrelated name may since have been registered on this table, at any later snapshot.
    if (!undecided.isEmpty() || !superseded.containsAll(expired)) {
      forgetUnrelatedNames(own.metadata().history());
    }
    CatalogSearch inCatalog = searchCatalog(own);
    aliases.addAll(inCatalog.found().values());
    if (!inCatalog.complete()) {
      aliases.addAll(undecided);
    } else if (inCatalog.found().isEmpty()) {
      undecided.forEach(other -> ruledOut.add(other.file()));
    }
    for (MetadataStore.Version alias : aliases) {
      LOG.info(
          "Keeping the files of {}, which may be the same table under another name. To free them,"
              + " delete that metadata file, but only if no catalog has it as a table's current"
              + " one.",
          alias.file());
    }
    return aliases;
  }

  private void forgetUnrelatedNames(History history) {
    unrelated.clear();
    superseded.clear();
    superseded.addAll(history.snapshots().keySet());
    history.refs().values().stream()
        .filter(StoredRef::isBranch)
        .forEach(branch -> superseded.remove(branch.snapshotId()));
  }

  /** Loads only the names that are new since the last search, or were this table's then. */
  private CatalogSearch searchCatalog(MetadataStore.Version own) {
    List<OtherTables.Entry> listed = catalog.listPossibleAliases(own);
    unrelated.retainAll(listed.stream().map(OtherTables.Entry::name).collect(Collectors.toSet()));
    List<OtherTables.Entry> unknown =
        listed.stream().filter(entry -> !unrelated.contains(entry.name())).toList();
    CatalogSearch search =
        CatalogSearch.of(unknown, other -> CatalogSearch.isSameTable(own, other));
    unknown.forEach(entry -> unrelated.add(entry.name()));
    unrelated.removeAll(search.found().keySet());
    unrelated.removeAll(search.unreadable());
    return search;
  }

  /** Leaves out this name's versions that are newer than {@code own} or older than its log. */
  private void removeOwnVersions(Set<String> candidates, MetadataStore.Version own) {
    // A vN file may be in this table's log and still be current in the file-system catalog.
    List<String> ofCatalogs =
        candidates.stream().filter(file -> OldMetadataFiles.numberOf(file) < 0).toList();
    if (ofCatalogs.isEmpty()) {
      return;
    }
    Set<String> ownNames = ReferencedFiles.metadataFileNames(reload.get());
    own.metadata().previousFiles().stream()
        .findFirst()
        .map(oldest -> read(oldest.location()))
        .ifPresent(oldest -> ownNames.addAll(ReferencedFiles.metadataFileNames(oldest)));
    ofCatalogs.stream()
        .filter(file -> ownNames.contains(Locations.name(file)))
        .forEach(candidates::remove);
  }

  /** Null for a file that is unfinished or gone. */
  private MetadataStore.@Nullable Version read(String file) {
    try {
      return new PinnedFileStore(storage, file).load(null);
    } catch (CorruptFileException | MissingFileException e) {
      return null;
    }
  }

  /** Compares version numbers only, since there may be too many metadata files to read. */
  private static List<String> withoutSuccessor(List<String> names) {
    Map<Integer, List<String>> byNumber =
        names.stream()
            .filter(name -> OldMetadataFiles.numberOf(name) < 0)
            .collect(Collectors.groupingBy(Registrations::numberOf));
    List<String> last = new ArrayList<>();
    byNumber.forEach(
        (number, files) -> {
          if (number < 0 || files.size() > byNumber.getOrDefault(number + 1, List.of()).size()) {
            last.addAll(files);
          }
        });
    names.stream()
        .max(Comparator.comparingInt(OldMetadataFiles::numberOf))
        .filter(name -> OldMetadataFiles.numberOf(name) >= 0)
        .ifPresent(last::add);
    return last;
  }

  /** Null for a file that is unfinished or gone, or is an old one of the file-system catalog. */
  private MetadataStore.@Nullable Version readIfCurrent(String file, MetadataStore.Version own) {
    try {
      if (OldMetadataFiles.numberOf(file) < 0) {
        return read(file);
      } else if (OldMetadataFiles.numberOf(own.file()) >= 0 && catalog.catalogId() == null) {
        return null;
      }
      MetadataStore.Version current =
          new FolderStore(storage, Locations.parent(Locations.parent(file))).load(null);
      return current == null
              || ReferencedFiles.metadataFileNames(own).contains(Locations.name(current.file()))
          ? null
          : current;
    } catch (CorruptFileException | MissingFileException e) {
      return null;
    }
  }

  private boolean isReadable(MetadataStore.Version version) {
    StoredSnapshot current = version.metadata().history().current();
    return current == null || exists(current);
  }

  /** Judges by the file's name and content, since other catalogs cannot be asked. */
  private boolean isInUseElsewhere(MetadataStore.Version other, Set<Long> knownSnapshots) {
    String file = other.file();
    return !OwnedIds.isOf(catalog.catalogId(), file)
        && (OwnedIds.hasOwner(file)
            || OldMetadataFiles.numberOf(file) >= 0
            || hasUnknownSnapshot(other, knownSnapshots));
  }

  private boolean hasUnknownSnapshot(MetadataStore.Version other, Set<Long> knownSnapshots) {
    return other.metadata().history().snapshots().values().stream()
        .anyMatch(snapshot -> !knownSnapshots.contains(snapshot.id()) && exists(snapshot));
  }

  private boolean exists(StoredSnapshot snapshot) {
    String list = snapshot.manifestList();
    return list == null || storage.status(list) != null;
  }
}
