package dev.thaw.internal.snapshot.commit;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Chooses which of a snapshot's inherited manifests to merge. */
final class ManifestMerging {
  private ManifestMerging() {}

  /**
   * Once a kind has many small manifests, its smallest are merged. A large one joins only when the
   * others together are as large, so each entry is rewritten a logarithmic number of times.
   */
  static List<List<Manifest>> plan(List<Manifest> manifests, TableMetadata table) {
    TableProperties properties = table.properties();
    if (!properties.get(TableProperty.MERGE_MANIFESTS)) {
      return List.of();
    }
    Map<ManifestKind, List<Manifest>> byKind = new LinkedHashMap<>();
    for (Manifest manifest : manifests) {
      if (manifest.length() < properties.get(TableProperty.MANIFEST_SIZE) / 2
          && canRewrite(manifest, table.layout())) {
        byKind.computeIfAbsent(ManifestKind.of(manifest), kind -> new ArrayList<>()).add(manifest);
      }
    }
    List<List<Manifest>> groups = new ArrayList<>();
    for (List<Manifest> small : byKind.values()) {
      if (small.size() >= Math.max(2, properties.get(TableProperty.MANIFEST_MERGE_COUNT))) {
        groups.add(smallest(small, properties.get(TableProperty.MANIFEST_SIZE)));
      }
    }
    return groups;
  }

  private static List<Manifest> smallest(List<Manifest> manifests, long targetSize) {
    manifests.sort(Comparator.comparingInt(ManifestMerging::liveFiles));
    int count = 0;
    long files = 0;
    long bytes = 0;
    for (Manifest next : manifests) {
      bytes += next.length();
      if (count >= 2
          && (bytes > targetSize || (count >= manifests.size() / 2 && liveFiles(next) > files))) {
        break;
      }
      files += liveFiles(next);
      count++;
    }
    return manifests.subList(0, count);
  }

  private static int liveFiles(Manifest manifest) {
    return requireNonNull(manifest.counts()).liveFiles();
  }

  static boolean canRewrite(Manifest manifest, Layout layout) {
    return layout.spec(manifest.specId()).fields().stream()
        .noneMatch(field -> layout.typeOf(field).equals(Types.UNKNOWN));
  }
}
