package dev.thaw.cli.internal.describe;

import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.FileStatus;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table's current snapshot consists of, from its metadata alone.
 *
 * @param small the data files that a compaction would count as too small
 * @param mergeable those of them that have enough company in their partition to be merged
 * @param metadataFileBytes null if a catalog keeps the file to itself
 */
record Health(
    Tally data,
    long small,
    long mergeable,
    Tally positionDeletes,
    Tally equalityDeletes,
    int snapshots,
    int manifests,
    long manifestBytes,
    @Nullable Long metadataFileBytes) {
  /** As for {@code rewrite_data_files}. */
  private static final int MIN_INPUT_FILES = 5;

  /** Files of one kind. */
  record Tally(long files, long rows, long bytes) {
    static final Tally NONE = new Tally(0, 0, 0);

    static Tally of(ContentFile file) {
      return new Tally(1, file.recordCount(), file.sizeInBytes());
    }

    Tally plus(Tally other) {
      return new Tally(files + other.files, rows + other.rows, bytes + other.bytes);
    }
  }

  static Health of(TableHandle table, MetadataStore.Version version) {
    TableMetadata metadata = version.metadata();
    long smallBelow = FileSizes.around(metadata.properties().targetFileSize()).min();
    Map<ContentFile.Content, Tally> tallies = new EnumMap<>(ContentFile.Content.class);
    Map<Partition, Long> small = new HashMap<>();
    List<Manifest> manifests = table.manifests().manifestsOf(metadata.history().current());
    for (Manifest manifest : manifests) {
      for (ManifestEntry entry : table.manifests().liveEntries(manifest, metadata.layout())) {
        ContentFile file = entry.file();
        tallies.merge(file.content(), Tally.of(file), Tally::plus);
        if (!manifest.holdsDeletes() && file.sizeInBytes() < smallBelow) {
          small.merge(file.partition(), 1L, Long::sum);
        }
      }
    }
    FileStatus file = version.file().isEmpty() ? null : table.storage().status(version.file());
    return new Health(
        tallies.getOrDefault(ContentFile.Content.DATA, Tally.NONE),
        small.values().stream().mapToLong(count -> count).sum(),
        small.values().stream()
            .filter(count -> count >= MIN_INPUT_FILES)
            .mapToLong(count -> count)
            .sum(),
        tallies.getOrDefault(ContentFile.Content.POSITION_DELETES, Tally.NONE),
        tallies.getOrDefault(ContentFile.Content.EQUALITY_DELETES, Tally.NONE),
        metadata.history().snapshots().size(),
        manifests.size(),
        manifests.stream().mapToLong(Manifest::length).sum(),
        file == null ? null : file.length());
  }
}
