package dev.thaw.internal.read.deletes;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.snapshot.manifest.ContentFile;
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
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The manifest entries of the last two snapshots that one follower of a table has used. The table's
 * cache may be smaller than a snapshot, and each step would then read every manifest again.
 */
public final class HeldManifests {
  private final ManifestCache cache;
  private final Predicate<ContentFile> wanted;
  private final Map<Manifest, List<ManifestEntry>> entries = new HashMap<>();
  private List<Manifest> newest = List.of();
  private List<Manifest> previous = List.of();

  /** Files whose names show that they lie outside the slices are left out. */
  public HeldManifests(ManifestCache cache, @Nullable SliceRange slices) {
    this(
        file ->
            slices == null
                || slices.overlaps(SliceRange.ofFileOrAll(file.location(), slices.signature())),
        cache);
  }

  private HeldManifests(Predicate<ContentFile> wanted, ManifestCache cache) {
    this.cache = cache;
    this.wanted = wanted;
  }

  /** Holds only the files that pass a test. */
  public static HeldManifests only(ManifestCache cache, Predicate<ContentFile> wanted) {
    return new HeldManifests(wanted, cache);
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

  /** The entries of each of these manifests, in their order and without marker files. */
  public void forEach(
      List<Manifest> manifests, Layout layout, BiConsumer<Manifest, ManifestEntry> action) {
    List<Manifest> unread =
        manifests.stream().filter(manifest -> !entries.containsKey(manifest)).toList();
    entries.putAll(cache.liveEntries(unread, layout, wanted));
    for (Manifest manifest : manifests) {
      requireNonNull(entries.get(manifest)).forEach(entry -> action.accept(manifest, entry));
    }
  }
}
