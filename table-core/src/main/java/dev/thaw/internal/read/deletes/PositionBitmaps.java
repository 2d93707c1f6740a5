package dev.thaw.internal.read.deletes;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** The positions that delete files remove from data files. Each delete file is read only once. */
public final class PositionBitmaps {
  // By data file, and then by the identity of the delete file.
  private final Map<String, Map<String, RoaringBitmap>> bitmaps = new HashMap<>();

  /** Reads what it lacks of these data files' deletes, and forgets their other deletes. */
  public void load(
      TableFiles files,
      Collection<ManifestEntry> dataFiles,
      Function<ManifestEntry, List<ContentFile>> deletesOf) {
    PositionDeletes reader = new PositionDeletes(files);
    for (ManifestEntry data : dataFiles) {
      Map<String, RoaringBitmap> known = bitmaps.getOrDefault(data.file().location(), Map.of());
      Map<String, RoaringBitmap> current = new HashMap<>();
      for (ContentFile deletes : deletesOf.apply(data)) {
        RoaringBitmap bitmap = known.get(deletes.identity());
        if (bitmap != null) {
          current.put(deletes.identity(), bitmap);
        } else {
          reader.read(
              data.file(),
              deletes,
              read ->
                  current.put(deletes.identity(), read.selectRange(0, data.file().recordCount())));
        }
      }
      bitmaps.put(data.file().location(), current);
    }
    reader.apply();
  }

  /** A new bitmap of what some loaded delete files remove from a data file. */
  public RoaringBitmap deletedBy(ContentFile data, Collection<ContentFile> deletes) {
    Map<String, RoaringBitmap> loaded = bitmaps.getOrDefault(data.location(), Map.of());
    RoaringBitmap all = new RoaringBitmap();
    deletes.forEach(file -> all.or(requireNonNull(loaded.get(file.identity()))));
    return all;
  }

  /** Saves reading back a delete file that the caller has written. */
  public void remember(String dataFile, ContentFile deletes, RoaringBitmap positions) {
    bitmaps.computeIfAbsent(dataFile, key -> new HashMap<>()).put(deletes.identity(), positions);
  }

  /** Forgets the data files whose locations fail a test. */
  public void keepOnly(Predicate<String> dataFiles) {
    bitmaps.keySet().removeIf(dataFiles.negate());
  }

  public long heapBytes() {
    return bitmaps.values().stream()
        .flatMap(own -> own.values().stream())
        .mapToLong(RoaringBitmap::getLongSizeInBytes)
        .sum();
  }
}
