package dev.thaw.internal.snapshot.manifest;

import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.snapshot.metadata.SchemaJson;
import dev.thaw.internal.snapshot.metadata.SpecJson;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;

/** Writes manifests for one attempt at one snapshot. */
public record ManifestWriter(
    Storage storage, TableMetadata table, long snapshotId, long sequenceNumber) {

  /** Writes entries that share a spec, and are all data files or all delete files. */
  public Manifest write(String location, List<ManifestEntry> entries) {
    ContentFile first = entries.get(0).file();
    boolean deletes = !first.isData();
    PartitionSpec spec = table.layout().spec(first.partition().specId());
    List<Type> types = spec.fields().stream().map(table.layout()::typeOf).toList();
    // Readers may bind the spec to the header's schema, which must then have the spec's columns.
    Schema schema =
        spec.fields().stream()
            .filter(field -> table.schema().findField(field.sourceId()).isEmpty())
            .flatMap(field -> table.layout().schemaWith(field.sourceId()).stream())
            .findFirst()
            .orElse(table.schema());
    Map<String, String> header =
        Map.of(
            "schema", SchemaJson.write(schema).toString(),
            "schema-id", Integer.toString(schema.id()),
            "partition-spec", SpecJson.writeFields(spec).toString(),
            "partition-spec-id", Integer.toString(spec.id()),
            "format-version", Integer.toString(table.formatVersion()),
            "content", deletes ? "deletes" : "data");
    long length =
        AvroFiles.write(
            storage,
            location,
            ManifestSchemas.manifest(table.formatVersion(), PartitionAvro.schema(spec, types)),
            header,
            entries,
            ManifestWriter::fill);
    long minSequence =
        entries.stream()
            .filter(entry -> entry.status() != ManifestEntry.Status.DELETED)
            .mapToLong(ManifestEntry::dataSequence)
            .min()
            .orElse(sequenceNumber);
    return new Manifest(
        location,
        length,
        spec.id(),
        deletes,
        sequenceNumber,
        minSequence,
        snapshotId,
        count(entries),
        summarize(entries, types),
        null,
        null);
  }

  private static void fill(ManifestEntry entry, AvroRecord record) {
    ContentFile file = entry.file();
    FileMetrics metrics = file.metrics();
    ContentFile.Details details = file.details();
    AvroRecord avro = record.shape().inside(FieldIds.DATA_FILE).newRecord();
    avro.set(FieldIds.FILE_CONTENT, ContentFile.Content.BY_ID.indexOf(file.content()))
        .set(FieldIds.FILE_PATH, file.location())
        .set(FieldIds.FILE_FORMAT, file.format())
        .set(
            FieldIds.PARTITION,
            PartitionAvro.write(file.partition(), avro.shape().inside(FieldIds.PARTITION)))
        .set(FieldIds.RECORD_COUNT, file.recordCount())
        .set(FieldIds.FILE_SIZE, file.sizeInBytes())
        .setMap(FieldIds.COLUMN_SIZES, metrics.columnSizes())
        .setMap(FieldIds.VALUE_COUNTS, metrics.valueCounts())
        .setMap(FieldIds.NULL_COUNTS, metrics.nullCounts())
        .setMap(FieldIds.NAN_COUNTS, metrics.nanCounts())
        .setMap(FieldIds.LOWER_BOUNDS, metrics.lowerBounds())
        .setMap(FieldIds.UPPER_BOUNDS, metrics.upperBounds())
        .set(FieldIds.FILE_KEY_METADATA, details.keyMetadata())
        .set(
            FieldIds.SPLIT_OFFSETS,
            details.splitOffsets().isEmpty() ? null : details.splitOffsets())
        .set(FieldIds.EQUALITY_IDS, file.equalityIds().isEmpty() ? null : file.equalityIds())
        .set(FieldIds.SORT_ORDER_ID, details.sortOrderId())
        .set(FieldIds.FILE_FIRST_ROW_ID, details.firstRowId());
    ContentFile.Target target = file.target();
    if (target != null) {
      avro.set(FieldIds.REFERENCED_DATA_FILE, target.dataFile())
          .set(FieldIds.CONTENT_OFFSET, target.offset())
          .set(FieldIds.CONTENT_SIZE, target.size());
    }
    record
        .set(FieldIds.STATUS, ManifestEntry.Status.BY_ID.indexOf(entry.status()))
        .set(FieldIds.SNAPSHOT_ID, entry.snapshotId())
        .set(FieldIds.DATA_SEQUENCE, entry.dataSequence())
        .set(FieldIds.FILE_SEQUENCE, entry.fileSequence())
        .set(FieldIds.DATA_FILE, avro.raw());
  }

  private static Manifest.Counts count(List<ManifestEntry> entries) {
    Function<ManifestEntry.Status, LongSummaryStatistics> rows =
        status ->
            entries.stream()
                .filter(entry -> entry.status() == status)
                .mapToLong(entry -> entry.file().recordCount())
                .summaryStatistics();
    var added = rows.apply(ManifestEntry.Status.ADDED);
    var existing = rows.apply(ManifestEntry.Status.EXISTING);
    var deleted = rows.apply(ManifestEntry.Status.DELETED);
    return new Manifest.Counts(
        (int) added.getCount(),
        (int) existing.getCount(),
        (int) deleted.getCount(),
        added.getSum(),
        existing.getSum(),
        deleted.getSum());
  }

  private static List<Manifest.FieldSummary> summarize(
      List<ManifestEntry> entries, List<Type> types) {
    // Readers disagree on the order of UUIDs, and take absent bounds for "all null". So no summary
    // is written.
    if (types.contains(Types.UUID)) {
      return List.of();
    }
    List<Manifest.FieldSummary> summaries = new ArrayList<>();
    for (Type type : types) {
      boolean nulls = false;
      boolean nans = false;
      TreeSet<Object> values = new TreeSet<>(Scalars::compare);
      for (ManifestEntry entry : entries) {
        Object value = entry.file().partition().values().get(summaries.size());
        nulls |= value == null;
        nans |= Scalars.isNaN(value);
        if (value != null && !Scalars.isNaN(value)) {
          values.add(value);
        }
      }
      summaries.add(
          values.isEmpty()
              ? new Manifest.FieldSummary(nulls, nans, null, null)
              : new Manifest.FieldSummary(
                  nulls,
                  nans,
                  Scalars.toBinary(type, values.first()),
                  Scalars.toBinary(type, values.last())));
    }
    return summaries;
  }
}
