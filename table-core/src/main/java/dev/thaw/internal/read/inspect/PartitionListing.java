package dev.thaw.internal.read.inspect;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.schema.Types;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The totals of each partition of a snapshot. Deletes are counted but not applied. */
final class PartitionListing {
  private static final class Counts {
    private long records;
    private int files;
    private long bytes;
  }

  private static final class Totals {
    private final Map<ContentFile.Content, Counts> byContent =
        new EnumMap<>(ContentFile.Content.class);
    private Partition partition;
    private @Nullable StoredSnapshot lastUpdate;

    Totals(Partition partition) {
      this.partition = partition;
    }

    Counts of(ContentFile.Content content) {
      return byContent.computeIfAbsent(content, unused -> new Counts());
    }

    void add(ContentFile file, @Nullable StoredSnapshot addedIn) {
      Counts counts = of(file.content());
      counts.records += file.recordCount();
      counts.files++;
      counts.bytes += file.sizeInBytes();
      if (addedIn != null
          && (lastUpdate == null || addedIn.timestampMillis() > lastUpdate.timestampMillis())) {
        lastUpdate = addedIn;
        partition = file.partition();
      }
    }
  }

  private PartitionListing() {}

  static Listing of(InspectedVersion version) {
    PartitionColumns partitions = new PartitionColumns(version.metadata().layout());
    ListingColumns<Totals> columns = new ListingColumns<>();
    if (!partitions.isEmpty()) {
      columns
          .required("partition", partitions.type(), totals -> partitions.row(totals.partition))
          .required("spec_id", Types.INT, totals -> totals.partition.specId());
    }
    Function<Totals, Counts> data = totals -> totals.of(ContentFile.Content.DATA);
    Function<Totals, Counts> positions = totals -> totals.of(ContentFile.Content.POSITION_DELETES);
    Function<Totals, Counts> keys = totals -> totals.of(ContentFile.Content.EQUALITY_DELETES);
    return columns
        .required("record_count", Types.LONG, data.andThen(t -> t.records))
        .required("file_count", Types.INT, data.andThen(t -> t.files))
        .required("total_data_file_size_in_bytes", Types.LONG, data.andThen(t -> t.bytes))
        .required("position_delete_record_count", Types.LONG, positions.andThen(t -> t.records))
        .required("position_delete_file_count", Types.INT, positions.andThen(t -> t.files))
        .required("equality_delete_record_count", Types.LONG, keys.andThen(t -> t.records))
        .required("equality_delete_file_count", Types.INT, keys.andThen(t -> t.files))
        .optional(
            "last_updated_at",
            Types.TIMESTAMPTZ,
            totals ->
                totals.lastUpdate == null
                    ? null
                    : Instant.ofEpochMilli(totals.lastUpdate.timestampMillis()))
        .optional(
            "last_updated_snapshot_id",
            Types.LONG,
            totals -> totals.lastUpdate == null ? null : totals.lastUpdate.id())
        .over(() -> totals(version, partitions).stream());
  }

  private static Collection<Totals> totals(InspectedVersion version, PartitionColumns partitions) {
    Map<Map<Integer, @Nullable Object>, Totals> totals = new LinkedHashMap<>();
    for (Manifest manifest : version.liveManifests()) {
      version
          .entriesOf(manifest)
          .forEach(
              entry -> {
                Partition partition = entry.file().partition();
                totals
                    .computeIfAbsent(
                        partitions.valuesOf(partition), unused -> new Totals(partition))
                    .add(entry.file(), version.metadata().history().find(entry.snapshotId()));
              });
    }
    return totals.values();
  }
}
