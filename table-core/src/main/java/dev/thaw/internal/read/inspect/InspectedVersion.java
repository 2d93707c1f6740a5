package dev.thaw.internal.read.inspect;

import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The version of a table that is inspected.
 *
 * @param snapshot null for a table without one
 */
public record InspectedVersion(
    ManifestCache cache,
    TableMetadata metadata,
    String metadataFile,
    @Nullable StoredSnapshot snapshot) {

  /** Inspects the snapshot that {@code choose} picks from the history as of the last refresh. */
  public static InspectedVersion of(
      TableHandle table, Function<History, @Nullable StoredSnapshot> choose) {
    MetadataStore.Version version = table.version();
    StoredSnapshot snapshot =
        choose.apply(Recall.NOTHING.addTo(table, version.metadata()).history());
    return new InspectedVersion(table.manifests(), version.metadata(), version.file(), snapshot);
  }

  List<Manifest> liveManifests() {
    return cache.manifestsOf(snapshot);
  }

  Stream<ManifestEntry> entriesOf(Manifest manifest) {
    return cache.readLiveEntries(manifest, metadata.layout()).stream();
  }
}
