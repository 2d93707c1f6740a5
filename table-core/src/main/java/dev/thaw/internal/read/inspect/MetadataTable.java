package dev.thaw.internal.read.inspect;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The metadata tables, such as {@code $snapshots} and {@code $files}. */
public enum MetadataTable {
  SNAPSHOTS,
  HISTORY,
  REFS,
  METADATA,
  FILES,
  MANIFESTS,
  PARTITIONS;

  public static @Nullable MetadataTable named(String name) {
    return Arrays.stream(values())
        .filter(table -> table.name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(null);
  }

  /** Whether it describes one snapshot, which need not be the current one. */
  public boolean showsSnapshot() {
    return this == FILES || this == MANIFESTS || this == PARTITIONS;
  }

  /** Reads no file until rows are asked for. */
  public Listing of(InspectedVersion version) {
    return switch (this) {
      case SNAPSHOTS -> HistoryListings.snapshots(version.metadata().history());
      case HISTORY -> HistoryListings.log(version.metadata().history());
      case REFS -> HistoryListings.refs(version.metadata().history());
      case METADATA -> HistoryListings.metadata(version);
      case FILES -> FileListing.of(version);
      case MANIFESTS -> ManifestListing.of(version);
      case PARTITIONS -> PartitionListing.of(version);
    };
  }
}
