package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which unreferenced files belong to a table, and so may be deleted.
 *
 * <p>The name of a file that Thaw writes says which table it is for. Any other file counts as the
 * table's only inside its location, and only if nothing shows that a second table uses the searched
 * folder. A table of an unrelated catalog may leave no such sign, so complete data files and
 * manifests stay even there, unless the user has declared the location exclusive.
 */
final class OrphanOwnership {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanOwnership.class);

  private final TableHandle table;
  private final FileIdentities identities;
  private final String searched;
  private final @Nullable String uuid;
  private final List<String> owners;
  private final List<String> metadataFiles = new ArrayList<>();
  private boolean shared;

  OrphanOwnership(TableHandle table, FileIdentities identities, String searched) {
    this.table = table;
    this.identities = identities;
    this.searched = searched;
    this.uuid = table.metadata().uuid();
    this.owners =
        Stream.concat(
                Stream.ofNullable(uuid),
                new FolderDrop(table.storage(), table.metadata().location())
                    .droppedTables().stream())
            .toList();
  }

  /** Called for every file in the searched folder, of any age, to find signs of a second table. */
  void notice(String location) {
    if (!Locations.isMetadataFile(location)) {
      shared |= isNamedForOtherTable(location);
    } else if (!isInMetadataFolder(location)) {
      metadataFiles.add(location);
    }
  }

  List<String> ownAmong(List<String> unnamed, MetadataStore.Version version) {
    if (unnamed.isEmpty()) {
      return unnamed;
    }
    Set<String> needed = filesOfOtherTables(version);
    Set<String> ownMetadataFiles = new HashSet<>();
    for (String location : metadataFiles) {
      if (uuid != null && uuid.equalsIgnoreCase(SharedFolders.uuidIn(table.storage(), location))) {
        ownMetadataFiles.add(location);
      } else if (table.storage().status(location) != null) {
        shared = true;
      }
    }
    TableMetadata metadata = version.metadata();
    TableFolders folders = new TableFolders(metadata, identities);
    boolean declaredExclusive = metadata.properties().get(TableProperty.EXCLUSIVE_LOCATION);

    List<String> own = new ArrayList<>();
    for (String location : unnamed) {
      boolean exclusive = !shared && folders.isWithin(metadata.location(), location);
      boolean isOwn;
      if (needed.contains(identities.of(location))) {
        isOwn = false;
      } else if (Locations.isMetadataFile(location)) {
        isOwn = isInMetadataFolder(location) || ownMetadataFiles.contains(location) || exclusive;
      } else if (OwnedIds.hasOwner(location)) {
        isOwn = !isNamedForOtherTable(location);
      } else if (exclusive) {
        isOwn =
            declaredExclusive || FileOrigin.of(table.storage(), location) != FileOrigin.ANY_TABLE;
      } else {
        isOwn = FileOrigin.of(table.storage(), location) == FileOrigin.UNFINISHED;
      }
      if (isOwn) {
        own.add(location);
      }
    }
    if (own.size() < unnamed.size()) {
      LOG.info(
          "Table {} does not name {} files under {}, which stay since they may be another"
              + " table's.{}",
          table.name(),
          unnamed.size() - own.size(),
          searched,
          shared || declaredExclusive
              ? ""
              : " If no other table writes into its location, set its property '"
                  + TableProperty.EXCLUSIVE_LOCATION.key()
                  + "' to 'true'.");
    }
    return own;
  }

  /** What this table needs under other names, and what the catalog's tables in the folder need. */
  private Set<String> filesOfOtherTables(MetadataStore.Version version) {
    CatalogSearch search =
        CatalogSearch.of(
            table.otherTables().list(),
            other -> new TableFolders(other.metadata(), identities).overlaps(searched));
    shared |=
        !search.complete()
            || search.found().values().stream()
                .anyMatch(other -> !CatalogSearch.isSameTable(version, other));
    List<MetadataStore.Version> others = new ArrayList<>(search.found().values());
    others.addAll(new Aliases(table).of(version, Set.of()));
    return ReferencedFiles.identitiesOf(others, table.storage(), identities);
  }

  /** {@link SharedFolders} refuses the search if another table has a metadata file there. */
  private boolean isInMetadataFolder(String location) {
    return identities
        .ofFolder(Locations.parent(location))
        .equals(identities.ofFolder(Locations.child(table.metadata().location(), "metadata")));
  }

  boolean isNamedForOtherTable(String location) {
    return OwnedIds.isOfOtherThan(uuid, location)
        && owners.stream().noneMatch(owner -> OwnedIds.isOf(owner, location));
  }
}
