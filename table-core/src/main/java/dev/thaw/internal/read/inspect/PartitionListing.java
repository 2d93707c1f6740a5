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

/** The totals of each partition of a snapshot. Deletes are counted, and not applied. */
final class PartitionListing {
  private static final class Tally {
    private long records;
    private int files;
    private long bytes;
  }

  private static final class Totals {
    private final Map<ContentFile.Content, Tally> tallies =
        new EnumMap<>(ContentFile.Content.class);
    private Partition partition;
    private @Nullable StoredSnapshot lastUpdate;

    Totals(Partition partition) {
      this.partition = partition;
    }

    Tally of(ContentFile.Content content) {
      return tallies.computeIfAbsent(content, unused -> new Tally());
    }

    void add(ContentFile file, @Nullable StoredSnapshot addedIn) {
      Tally tally = of(file.content());
      tally.records += file.recordCount();
      tally.files++;
      tally.bytes += file.sizeInBytes();
      if (addedIn != null
          && (lastUpdate == null || addedIn.timestampMillis() > lastUpdate.timestampMillis())) {
        lastUpdate = addedIn;
        partition = file.partition();
      }
    }
  }

  private PartitionListing() {}

  static Listing of(InspectedVersion subject) {
    PartitionColumns partitions = new PartitionColumns(subject.metadata().layout());
    Columns<Totals> columns = new Columns<>();
    if (!partitions.isEmpty()) {
      columns
          .required("partition", partitions.type(), totals -> partitions.row(totals.partition))
          .required("spec_id", Types.INT, totals -> totals.partition.specId());
    }
    Function<Totals, Tally> data = totals -> totals.of(ContentFile.Content.DATA);
    Function<Totals, Tally> positions = totals -> totals.of(ContentFile.Content.POSITION_DELETES);
    Function<Totals, Tally> keys = totals -> totals.of(ContentFile.Content.EQUALITY_DELETES);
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
        .over(() -> totals(subject, partitions).stream());
  }

  private static Collection<Totals> totals(InspectedVersion subject, PartitionColumns partitions) {
    Map<Map<Integer, @Nullable Object>, Totals> totals = new LinkedHashMap<>();
    for (Manifest manifest : subject.liveManifests()) {
      subject
          .entriesOf(manifest)
          .forEach(
              entry -> {
                Partition partition = entry.file().partition();
                totals
                    .computeIfAbsent(
                        partitions.valuesOf(partition), unused -> new Totals(partition))
                    .add(entry.file(), subject.metadata().history().find(entry.snapshotId()));
              });
    }
    return totals.values();
  }
}
