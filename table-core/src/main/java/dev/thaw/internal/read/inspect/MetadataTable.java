package dev.thaw.internal.read.inspect;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The tables that describe a table. */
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
  public Listing of(InspectedVersion subject) {
    return switch (this) {
      case SNAPSHOTS -> HistoryListings.snapshots(subject.metadata().history());
      case HISTORY -> HistoryListings.log(subject.metadata().history());
      case REFS -> HistoryListings.refs(subject.metadata().history());
      case METADATA -> HistoryListings.metadata(subject);
      case FILES -> FileListing.of(subject);
      case MANIFESTS -> ManifestListing.of(subject);
      case PARTITIONS -> PartitionListing.of(subject);
    };
  }
}
