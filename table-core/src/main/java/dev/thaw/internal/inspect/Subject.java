package dev.thaw.internal.inspect;

import dev.thaw.internal.manifest.Manifest;
import dev.thaw.internal.manifest.ManifestCache;
import dev.thaw.internal.manifest.ManifestEntry;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.store.MetadataStore;
import dev.thaw.internal.store.TableHandle;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The version of a table that is inspected.
 *
 * @param snapshot null for a table without one
 */
public record Subject(
    ManifestCache cache,
    TableMetadata metadata,
    String metadataFile,
    @Nullable StoredSnapshot snapshot) {

  public static Subject of(
      TableHandle table, MetadataStore.Version version, @Nullable StoredSnapshot snapshot) {
    return new Subject(table.manifests(), version.metadata(), version.file(), snapshot);
  }

  List<Manifest> liveManifests() {
    return cache.manifestsOf(snapshot);
  }

  Stream<ManifestEntry> entriesOf(Manifest manifest) {
    return cache.readLiveEntries(manifest, metadata.layout()).stream();
  }
}
