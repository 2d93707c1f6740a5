package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.io.Storage;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Visits all the files that one version of a table refers to. */
final class ReferencedFiles {
  private ReferencedFiles() {}

  /** The files that these tables need, as {@link FileIdentities#of} gives them. */
  static Set<String> identitiesOf(
      Collection<MetadataStore.Version> tables, Storage storage, FileIdentities identities) {
    Set<String> files = new HashSet<>();
    for (MetadataStore.Version table : tables) {
      forEach(
          table,
          storage,
          location -> files.add(identities.of(location)),
          failure -> {
            if (!(failure instanceof MissingFileException)) {
              throw failure;
            }
          });
    }
    return files;
  }

  /** Visits each file once, after the files that it refers to. */
  static void forEach(
      MetadataStore.Version version,
      Storage storage,
      Consumer<String> action,
      Consumer<ThawException> onUnreadable) {
    TableMetadata table = version.metadata();
    ManifestCache manifests = new ManifestCache(storage, table::history);
    Set<String> seen = new HashSet<>();
    for (StoredSnapshot snapshot : table.history().snapshots().values()) {
      for (Manifest manifest : orNone(() -> manifests.readAllManifests(snapshot), onUnreadable)) {
        if (seen.add(manifest.location())) {
          orNone(() -> manifests.readLiveEntries(manifest, table.layout()), onUnreadable).stream()
              .map(entry -> entry.file().location())
              .filter(seen::add)
              .forEach(action);
          action.accept(manifest.location());
        }
      }
      Stream.ofNullable(snapshot.manifestList()).forEach(action);
    }
    table.layout().statisticsFiles().forEach(action);
    orNone(() -> DeletedKeyFiles.locationsIn(table).toList(), onUnreadable).forEach(action);
    orNone(() -> new Archive(storage, table).files(), onUnreadable).forEach(action);
    table.previousFiles().forEach(file -> action.accept(file.location()));
    action.accept(version.file());
  }

  /** The names of a version's own metadata file and of those in its log. */
  static Set<String> metadataFileNames(MetadataStore.Version version) {
    Set<String> names = new HashSet<>();
    names.add(Locations.name(version.file()));
    version.metadata().previousFiles().forEach(file -> names.add(Locations.name(file.location())));
    return names;
  }

  static <T> List<T> orNone(Supplier<List<T>> read, Consumer<ThawException> onUnreadable) {
    try {
      return read.get();
    } catch (ThawException e) {
      onUnreadable.accept(e);
      return List.of();
    }
  }
}
