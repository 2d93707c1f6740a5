package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the locations that a table had before another engine changed it. Nothing records them, but
 * the metadata log, the manifest lists and the current manifests may still lie there.
 */
final class EarlierLocations {
  private EarlierLocations() {}

  static List<String> of(TableHandle table, TableMetadata metadata) {
    return Stream.of(
            metadata.previousFiles().stream().map(TableMetadata.PreviousFile::location),
            metadata.history().snapshots().values().stream()
                .flatMap(snapshot -> Stream.ofNullable(snapshot.manifestList())),
            // Any other manifest may have been imported.
            table.manifests().manifestsOf(metadata.history().current()).stream()
                .map(Manifest::location)
                .filter(manifest -> OwnedIds.isOf(metadata.uuid(), manifest)))
        .flatMap(Function.identity())
        .map(Locations::parent)
        .distinct()
        .filter(folder -> Locations.name(folder).equals("metadata"))
        .filter(folder -> !FileIdentities.isSameFolder(folder, metadata.metadataFolder()))
        .map(Locations::parent)
        .filter(location -> !FileIdentities.isSameFolder(location, metadata.location()))
        .toList();
  }
}
