package dev.thaw.internal.read.deletes;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which position delete files and deletion vectors of a snapshot apply to which data file. */
public final class PositionIndex {
  private final Map<String, List<ManifestEntry>> byDataFile = new HashMap<>();
  private final Map<Partition, List<ManifestEntry>> byPartition = new HashMap<>();

  /** Ignores equality deletes among the entries. */
  public PositionIndex(Collection<ManifestEntry> deletes) {
    for (ManifestEntry entry : deletes) {
      if (entry.file().content() == ContentFile.Content.POSITION_DELETES) {
        String dataFile = onlyDataFile(entry.file());
        (dataFile == null
                ? byPartition.computeIfAbsent(entry.file().partition(), key -> new ArrayList<>())
                : byDataFile.computeIfAbsent(dataFile, key -> new ArrayList<>()))
            .add(entry);
      }
    }
  }

  /** The data file that a delete file refers to, if its metadata shows that there is only one. */
  public static @Nullable String onlyDataFile(ContentFile deletes) {
    if (deletes.target() != null) {
      return deletes.target().dataFile();
    }
    int pathId = MetadataColumns.POSITION_DELETE.field(0).id();
    Bytes lower = deletes.metrics().lowerBounds().get(pathId);
    Bytes upper = deletes.metrics().upperBounds().get(pathId);
    return lower != null && lower.equals(upper) ? lower.text() : null;
  }

  /** In a deterministic order. A deletion vector replaces all earlier position deletes. */
  public List<ContentFile> deletesOf(ManifestEntry data) {
    if (byDataFile.isEmpty() && byPartition.isEmpty()) {
      return List.of();
    }
    List<ContentFile> deletes =
        Stream.concat(
                byDataFile.getOrDefault(data.file().location(), List.of()).stream(),
                byPartition.getOrDefault(data.file().partition(), List.of()).stream())
            .filter(delete -> delete.dataSequence() >= data.dataSequence())
            .map(ManifestEntry::file)
            .sorted(Comparator.comparing(ContentFile::identity))
            .toList();
    List<ContentFile> vectors = deletes.stream().filter(ContentFile::isDeletionVector).toList();
    if (vectors.size() > 1) {
      throw new CorruptFileException(
          vectors.get(1).location(),
          "it holds a second deletion vector for " + data.file().location());
    }
    return vectors.isEmpty() ? deletes : vectors;
  }
}
