package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The manifest entries of the last two snapshots that one follower of a table has used. The table's
 * cache may be smaller than a snapshot, and each step would then read every manifest again.
 */
public final class HeldManifests {
  private final ManifestCache cache;
  private final @Nullable SliceRange slices;
  private final Map<Manifest, List<ManifestEntry>> entries = new HashMap<>();
  private List<Manifest> newest = List.of();
  private List<Manifest> previous = List.of();

  /** Files whose names show that they lie outside the slices are left out. */
  public HeldManifests(ManifestCache cache, @Nullable SliceRange slices) {
    this.cache = cache;
    this.slices = slices;
  }

  public List<Manifest> manifestsOf(@Nullable StoredSnapshot snapshot) {
    List<Manifest> manifests = cache.manifestsOf(snapshot);
    if (snapshot != null && !manifests.equals(newest)) {
      previous = newest;
      newest = manifests;
      Set<Manifest> kept = new HashSet<>(previous);
      kept.addAll(newest);
      entries.keySet().retainAll(kept);
    }
    return manifests;
  }

  /** Without marker files. */
  public List<ManifestEntry> liveEntries(Manifest manifest, Layout layout) {
    return entries.computeIfAbsent(
        manifest,
        unused -> cache.liveEntries(manifest, layout).stream().filter(this::isInSlices).toList());
  }

  private boolean isInSlices(ManifestEntry entry) {
    return slices == null
        || slices.overlaps(SliceRange.ofFileOrAll(entry.file().location(), slices.signature()));
  }
}
