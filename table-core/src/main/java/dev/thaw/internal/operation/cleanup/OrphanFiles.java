package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.operation.ingest.ProgressRecords;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OldMetadataFiles;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.FileStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds and removes the files in a table's folder that belong to it but that its metadata does not
 * refer to.
 *
 * @param olderThan null for three days ago, as in Iceberg
 * @param pendingOlderThan the same for files that a Thaw job wrote, which its checkpoint or
 *     savepoint may hold for a later commit; null for the time that a table keeps an unfinished
 *     sink's record
 * @param location null for the table's whole folder
 */
public record OrphanFiles(
    TableHandle table,
    @Nullable Instant olderThan,
    @Nullable Instant pendingOlderThan,
    @Nullable String location) {

  private static final Duration DEFAULT_AGE = Duration.ofDays(3);

  /** Sorted. */
  public List<String> find() {
    MetadataStore.Version before = table.refreshVersion();
    TableFolders.checkMayDelete(table, before);
    Instant now = Instant.ofEpochMilli(table.nowMillis());
    Instant limit = limit(before.metadata().properties(), now);
    Instant pendingLimit =
        Objects.requireNonNullElse(pendingOlderThan, now.minus(ProgressRecords.KEEP_UNFINISHED));

    FileIdentities identities = new FileIdentities();
    FolderWalk walk =
        new FolderWalk(
            table.storage(), identities, identities.ofFolder(before.metadata().location()));
    Map<String, FileStatus> old = new TreeMap<>();
    String folder = startingFolder(before.metadata(), identities, walk);
    OrphanOwnership ownership = new OrphanOwnership(table, identities, folder);
    BiConsumer<String, FileStatus> collect =
        (file, status) -> {
          ownership.notice(file);
          if (status.modified().isBefore(limit)
              && (status.modified().isBefore(pendingLimit) || !FileNames.isOurs(status.name()))
              && !status.name().equals(FolderStore.HINT)) {
            old.put(file, status);
          }
        };
    walk.visit(folder, collect);
    if (location == null) {
      // The walk skips this folder, since it is hidden.
      walk.visit(ArchiveRoot.folderOf(before.metadata()), collect);
    }

    // Loaded after the listing, so that no file committed in between looks like an orphan.
    ReachableFiles reachable = new ReachableFiles(table);
    MetadataStore.Version version = reachable.refresh(identities);
    Set<String> logged = ReferencedFiles.metadataFileNames(version);
    old.entrySet()
        .removeIf(
            file ->
                logged.contains(file.getValue().name())
                    || reservesItsNumber(file.getValue(), version, now));
    new Archive(table.storage(), version.metadata()).files().forEach(old::remove);
    SharedFolders.checkSoleOwner(table.storage(), version, logged);
    return ownership.ownAmong(reachable.unreachable(old.keySet(), identities), version);
  }

  /** Returns what it has removed. */
  public List<String> remove() {
    List<String> orphans = find();
    for (String orphan : orphans) {
      FileStatus numbered =
          OldMetadataFiles.numberOf(orphan) < 0 ? null : table.storage().status(orphan);
      if (numbered != null && numbered.length() > 0 && Locations.isLocal(orphan)) {
        table.storage().replace(orphan, new byte[0]);
      } else {
        UnusedFiles.deleteOrFail(table.storage(), orphan);
      }
    }
    return orphans;
  }

  private Instant limit(TableProperties properties, Instant now) {
    Instant latest = now.minusMillis(properties.get(TableProperty.ORPHAN_MIN_AGE));
    if (olderThan == null) {
      return Collections.min(List.of(latest, now.minus(DEFAULT_AGE)));
    } else if (olderThan.isAfter(latest)) {
      throw new InvalidInputException(
          ("'older_than' is %s, but a file from after %s may belong to a write that is still"
               + " running. Give an earlier time. If nothing writes to the table, you may lower its"
               + " property '%s'.")
              .formatted(olderThan, latest, TableProperty.ORPHAN_MIN_AGE.key()));
    }
    return olderThan;
  }

  private String startingFolder(
      TableMetadata metadata, FileIdentities identities, FolderWalk walk) {
    if (location == null) {
      return metadata.location();
    }
    String folder = Locations.absolute(location);
    if (!new TableFolders(metadata, identities).holdsFolder(folder)
        || walk.isInOtherTable(folder)) {
      throw new InvalidInputException(
          ("'location' is %s, which is not the table's. Give a folder within %s or its"
                  + " 'write.data.path', or leave it out.")
              .formatted(location, metadata.location()));
    }
    return folder;
  }

  /** Whether the file keeps its version number from being reused; see {@link OldMetadataFiles}. */
  private static boolean reservesItsNumber(
      FileStatus file, MetadataStore.Version version, Instant now) {
    int number = OldMetadataFiles.numberOf(file.name());
    int oldestLogged = OldMetadataFiles.oldestLoggedNumber(version);
    return number >= 0
        && ((oldestLogged >= 0 && number >= oldestLogged)
            || (file.length() == 0
                && file.modified().isAfter(now.minus(OldMetadataFiles.KEEP_EMPTY))));
  }
}
