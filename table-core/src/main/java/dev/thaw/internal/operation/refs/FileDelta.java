package dev.thaw.internal.operation.refs;

import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that only one of two snapshots has, by identity. Manifests that they share are not
 * read.
 */
record FileDelta(Map<String, ManifestEntry> added, Map<String, ManifestEntry> removed) {
  static FileDelta between(
      ManifestCache cache,
      Layout layout,
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to) {
    Map<String, ManifestEntry> before = unshared(cache, layout, from, to);
    Map<String, ManifestEntry> added = unshared(cache, layout, to, from);
    Map<String, ManifestEntry> removed = new LinkedHashMap<>(before);
    removed.keySet().removeAll(added.keySet());
    added.keySet().removeAll(before.keySet());
    return new FileDelta(added, removed);
  }

  /** The added files, then the removed ones. */
  List<ManifestEntry> entries() {
    return Stream.concat(added.values().stream(), removed.values().stream()).toList();
  }

  boolean onlyAddsData() {
    return removed.isEmpty() && added.values().stream().allMatch(entry -> entry.file().isData());
  }

  private static Map<String, ManifestEntry> unshared(
      ManifestCache cache,
      Layout layout,
      @Nullable StoredSnapshot snapshot,
      @Nullable StoredSnapshot other) {
    Set<String> shared =
        cache.manifestsOf(other).stream().map(Manifest::location).collect(Collectors.toSet());
    Map<String, ManifestEntry> entries = new LinkedHashMap<>();
    for (Manifest manifest : cache.manifestsOf(snapshot)) {
      if (!shared.contains(manifest.location())) {
        cache
            .liveEntries(manifest, layout)
            .forEach(entry -> entries.put(entry.file().identity(), entry));
      }
    }
    return entries;
  }
}
