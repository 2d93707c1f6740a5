package dev.thaw.internal.retention;

import dev.thaw.error.ThawException;
import dev.thaw.internal.commit.Leftovers;
import dev.thaw.internal.manifest.Manifest;
import dev.thaw.internal.manifest.ManifestCache;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.path.FileIdentities;
import dev.thaw.internal.store.MetadataStore;
import dev.thaw.io.Storage;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the files of a table that has been dropped: those that its metadata names and that lie in
 * its folders. It never lists or removes a folder, which may hold others' files.
 */
public final class Purge {
  private static final Logger LOG = LoggerFactory.getLogger(Purge.class);

  private final Storage storage;
  private final TableMetadata table;
  private final TableFolders folders;
  private final ManifestCache manifests;

  private Purge(TableMetadata table, Storage storage) {
    this.storage = storage;
    this.table = table;
    this.folders = new TableFolders(table, new FileIdentities());
    this.manifests = new ManifestCache(storage);
  }

  /** Whether a metadata file is a copy, whose snapshots still name the original's files. */
  public static boolean isCopy(MetadataStore.Version version) {
    return !new TableFolders(version.metadata(), new FileIdentities()).holds(version.file());
  }

  public static void deleteFilesOf(MetadataStore.Version last, Storage storage) {
    if (isCopy(last) || !last.metadata().properties().retention().mayDeleteFiles()) {
      LOG.info("The files of {} stay, since other tables may share them", last.file());
    } else {
      new Purge(last.metadata(), storage).run(last.file());
    }
  }

  /** A file goes after those that it names, so that an interrupted purge can be taken up again. */
  private void run(String metadataFile) {
    Set<String> seen = new HashSet<>();
    for (StoredSnapshot snapshot : table.history().snapshots().values()) {
      for (Manifest manifest : orNone(() -> manifests.readAllManifests(snapshot))) {
        if (seen.add(manifest.location())) {
          delete(
              orNone(() -> manifests.readLiveEntries(manifest, table.layout())).stream()
                  .map(entry -> entry.file().location())
                  .filter(seen::add));
          delete(Stream.of(manifest.location()));
        }
      }
      delete(Stream.ofNullable(snapshot.manifestList()));
    }
    delete(StatisticsFiles.in(table.layout()).stream());
    delete(table.previousFiles().stream().map(TableMetadata.PreviousFile::location));
    delete(Stream.of(metadataFile));
  }

  private void delete(Stream<String> locations) {
    Leftovers.delete(storage, locations.filter(folders::holds).toList());
  }

  private <T> List<T> orNone(Supplier<List<T>> read) {
    try {
      return read.get();
    } catch (ThawException e) {
      LOG.warn("Some files under {} stay: {}", table.location(), e.getMessage());
      return List.of();
    }
  }
}
