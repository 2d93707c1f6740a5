package dev.thaw.internal.snapshot.manifest;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.snapshot.metadata.FormatVersions;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.io.Storage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads and writes the list of a snapshot's manifests. */
public final class ManifestLists {
  private static final List<Integer> COUNT_IDS =
      List.of(
          FieldIds.ADDED_FILES,
          FieldIds.EXISTING_FILES,
          FieldIds.DELETED_FILES,
          FieldIds.ADDED_ROWS,
          FieldIds.EXISTING_ROWS,
          FieldIds.DELETED_ROWS);

  private ManifestLists() {}

  static List<Manifest> read(ReadAhead reads, StoredSnapshot snapshot) {
    String location = snapshot.manifestList();
    if (snapshot.isEncrypted()) {
      throw FormatVersions.encrypted("snapshot " + snapshot.id());
    } else if (location == null) {
      return snapshot.embeddedManifests().stream()
          .map(manifest -> describe(reads.storage(), manifest, snapshot))
          .toList();
    }
    return AvroFiles.parse(
            location, reads.readAll(location, 0), record -> manifest(record, snapshot))
        .records();
  }

  private static Manifest describe(Storage storage, String location, StoredSnapshot snapshot) {
    byte[] bytes = storage.readAll(location);
    String specId =
        AvroFiles.parse(location, bytes, entry -> entry).header().apply("partition-spec-id");
    return new Manifest(
        location,
        bytes.length,
        specId == null ? 0 : Integer.parseInt(specId),
        false,
        0,
        0,
        snapshot.id(),
        null,
        List.of(),
        null,
        null);
  }

  private static Manifest manifest(AvroRecord record, StoredSnapshot snapshot) {
    List<Manifest.FieldSummary> partitions =
        record.list(
            FieldIds.PARTITIONS,
            element -> {
              AvroRecord summary =
                  new AvroRecord(
                      (GenericRecord) element, record.shape().inside(FieldIds.PARTITIONS));
              return new Manifest.FieldSummary(
                  !Boolean.FALSE.equals(summary.find(FieldIds.CONTAINS_NULL)),
                  (Boolean) summary.find(FieldIds.CONTAINS_NAN),
                  summary.findBytes(FieldIds.LOWER_BOUND),
                  summary.findBytes(FieldIds.UPPER_BOUND));
            });
    return new Manifest(
        record.text(FieldIds.MANIFEST_PATH),
        record.number(FieldIds.MANIFEST_LENGTH),
        (int) record.number(FieldIds.SPEC_ID),
        record.number(FieldIds.MANIFEST_CONTENT, 0) != 0,
        record.number(FieldIds.SEQUENCE, 0),
        record.number(FieldIds.MIN_SEQUENCE, 0),
        record.number(FieldIds.ADDED_SNAPSHOT_ID, snapshot.id()),
        counts(record),
        partitions,
        record.findBytes(FieldIds.MANIFEST_KEY_METADATA),
        record.findNumber(FieldIds.MANIFEST_FIRST_ROW_ID));
  }

  /** Null if any is absent, as format version 1 allows. */
  private static Manifest.@Nullable Counts counts(AvroRecord record) {
    if (!COUNT_IDS.stream().allMatch(id -> record.find(id) != null)) {
      return null;
    }
    return new Manifest.Counts(
        (int) record.number(FieldIds.ADDED_FILES),
        (int) record.number(FieldIds.EXISTING_FILES),
        (int) record.number(FieldIds.DELETED_FILES),
        record.number(FieldIds.ADDED_ROWS),
        record.number(FieldIds.EXISTING_ROWS),
        record.number(FieldIds.DELETED_ROWS));
  }

  /** Writes the list that a snapshot names. Every manifest must have its counts. */
  public static void write(
      Storage storage, int formatVersion, StoredSnapshot snapshot, List<Manifest> manifests) {
    Map<String, String> header = new LinkedHashMap<>();
    header.put("snapshot-id", Long.toString(snapshot.id()));
    header.put("parent-snapshot-id", String.valueOf(snapshot.parentId()));
    header.put("sequence-number", Long.toString(snapshot.sequenceNumber()));
    header.put("format-version", Integer.toString(formatVersion));
    if (formatVersion >= 3) {
      header.put("first-row-id", snapshot.json().path("first-row-id").asText());
    }
    AvroFiles.write(
        storage,
        requireNonNull(snapshot.manifestList()),
        ManifestSchemas.manifestList(formatVersion),
        header,
        manifests,
        ManifestLists::fill);
  }

  private static void fill(Manifest manifest, AvroRecord record) {
    Manifest.Counts counts = requireNonNull(manifest.counts());
    List<GenericRecord> partitions =
        manifest.partitions().stream()
            .map(
                summary ->
                    record
                        .shape()
                        .inside(FieldIds.PARTITIONS)
                        .newRecord()
                        .set(FieldIds.CONTAINS_NULL, summary.containsNull())
                        .set(FieldIds.CONTAINS_NAN, summary.containsNaN())
                        .set(FieldIds.LOWER_BOUND, summary.lower())
                        .set(FieldIds.UPPER_BOUND, summary.upper())
                        .raw())
            .toList();
    record
        .set(FieldIds.MANIFEST_PATH, manifest.location())
        .set(FieldIds.MANIFEST_LENGTH, manifest.length())
        .set(FieldIds.SPEC_ID, manifest.specId())
        .set(FieldIds.MANIFEST_CONTENT, manifest.holdsDeletes() ? 1 : 0)
        .set(FieldIds.SEQUENCE, manifest.sequenceNumber())
        .set(FieldIds.MIN_SEQUENCE, manifest.minSequenceNumber())
        .set(FieldIds.ADDED_SNAPSHOT_ID, manifest.addedSnapshotId())
        .set(FieldIds.ADDED_FILES, counts.addedFiles())
        .set(FieldIds.EXISTING_FILES, counts.existingFiles())
        .set(FieldIds.DELETED_FILES, counts.deletedFiles())
        .set(FieldIds.ADDED_ROWS, counts.addedRows())
        .set(FieldIds.EXISTING_ROWS, counts.existingRows())
        .set(FieldIds.DELETED_ROWS, counts.deletedRows())
        .set(FieldIds.PARTITIONS, partitions.isEmpty() ? null : partitions)
        .set(FieldIds.MANIFEST_KEY_METADATA, manifest.keyMetadata())
        .set(FieldIds.MANIFEST_FIRST_ROW_ID, manifest.firstRowId());
  }
}
