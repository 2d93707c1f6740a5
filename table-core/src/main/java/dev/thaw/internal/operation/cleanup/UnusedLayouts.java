package dev.thaw.internal.operation.cleanup;

import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.HashSet;
import java.util.Set;

/** Removes the schemas and partition specs that no retained snapshot needs. */
final class UnusedLayouts {
  private UnusedLayouts() {}

  static TableMetadata remove(TableMetadata table, ManifestCache manifests) {
    if (ArchiveRoot.in(table) != null) {
      // Finding out which ones the archive needs would take reading all of it.
      return table;
    }
    Layout layout = table.layout();
    // The newest of each stays, so that its id is never given to another.
    Set<Integer> specIds = new HashSet<>();
    specIds.add(layout.spec().id());
    specIds.add(layout.specs().get(layout.specs().size() - 1).id());
    Set<Integer> schemaIds = new HashSet<>();
    schemaIds.add(layout.schema().id());
    schemaIds.add(layout.schemas().get(layout.schemas().size() - 1).id());

    Set<Integer> fieldIds = new HashSet<>();
    Set<String> seen = new HashSet<>();
    for (StoredSnapshot snapshot : table.history().snapshots().values()) {
      schemaIds.add(layout.schemaOf(snapshot).id());
      for (Manifest manifest : manifests.readAllManifests(snapshot)) {
        specIds.add(manifest.specId());
        if (manifest.holdsDeletes() && seen.add(manifest.location())) {
          manifests
              .readLiveEntries(manifest, layout)
              .forEach(entry -> fieldIds.addAll(entry.file().equalityIds()));
        }
      }
    }
    // A dropped column's type is still needed to read deletes and partitions by it.
    specIds.forEach(
        id -> layout.spec(id).fields().forEach(field -> fieldIds.add(field.sourceId())));
    fieldIds.forEach(id -> layout.schemaWith(id).ifPresent(schema -> schemaIds.add(schema.id())));

    if (specIds.size() == layout.specs().size() && schemaIds.size() == layout.schemas().size()) {
      return table;
    }
    return table.withLayout(
        layout.edited(
            json -> {
              json.withArray("partition-specs")
                  .removeIf(spec -> !specIds.contains(spec.path("spec-id").asInt()));
              json.withArray("schemas")
                  .removeIf(schema -> !schemaIds.contains(schema.path("schema-id").asInt()));
            }));
  }
}
