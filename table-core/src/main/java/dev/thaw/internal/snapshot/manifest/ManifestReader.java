package dev.thaw.internal.snapshot.manifest;

import dev.thaw.error.CorruptFileException;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.format.avro.AvroReader;
import dev.thaw.internal.snapshot.metadata.FormatVersions;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.FixedType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the entries of one manifest, of any format version, and fills in what they inherit. */
final class ManifestReader {
  private final ReadAhead reads;
  private final Manifest manifest;
  private final PartitionSpec spec;
  private @Nullable Long nextRowId;

  private ManifestReader(ReadAhead reads, Manifest manifest, PartitionSpec spec) {
    this.reads = reads;
    this.manifest = manifest;
    this.spec = spec;
    this.nextRowId = manifest.firstRowId();
  }

  /** The entries that are not wanted are dropped one by one, so they take no memory. */
  static List<ManifestEntry> read(
      ReadAhead reads, Manifest manifest, Layout layout, Predicate<ManifestEntry> wanted) {
    return parse(reads, manifest, bytesOf(reads, manifest), layout, wanted);
  }

  static List<ManifestEntry> parse(
      ReadAhead reads,
      Manifest manifest,
      byte[] bytes,
      Layout layout,
      Predicate<ManifestEntry> wanted) {
    PartitionSpec spec = layout.spec(manifest.specId());
    if (spec.fields().stream().anyMatch(field -> layout.typeOf(field) instanceof FixedType)) {
      List<ManifestEntry> prefixed =
          new ManifestReader(reads, manifest, spec).withPrefixedFixed(bytes);
      if (prefixed != null) {
        return prefixed.stream().filter(wanted).toList();
      }
    }
    ManifestReader reader = new ManifestReader(reads, manifest, spec);
    List<Optional<ManifestEntry>> entries =
        AvroFiles.parse(
                manifest.location(),
                bytes,
                record -> Optional.of(reader.entry(record)).filter(wanted))
            .records();
    Manifest.Counts counts = manifest.counts();
    if (counts != null && entries.size() < counts.liveFiles() + counts.deletedFiles()) {
      throw new CorruptFileException(
          manifest.location(),
          "it has " + entries.size() + " entries, fewer than its manifest list says");
    }
    return entries.stream().flatMap(Optional::stream).toList();
  }

  /**
   * A manifest that is cut between two blocks is still valid Avro. The counts in its list reveal
   * that. The length is compared only if there are no counts, since tools that rewrite paths leave
   * it stale.
   */
  static byte[] bytesOf(ReadAhead reads, Manifest manifest) {
    if (manifest.keyMetadata() != null) {
      throw FormatVersions.encrypted("manifest " + manifest.location());
    }
    byte[] bytes = reads.readAll(manifest.location(), manifest.length());
    if (manifest.counts() == null && bytes.length < manifest.length()) {
      throw new CorruptFileException(
          manifest.location(),
          "it has " + bytes.length + " bytes, but its manifest list says " + manifest.length());
    }
    return bytes;
  }

  /**
   * Reads fixed partition values with a length before them, as Iceberg's library writes them. Null
   * if the row counts, which follow those values, then come out wrong.
   */
  private @Nullable List<ManifestEntry> withPrefixedFixed(byte[] bytes) {
    Manifest.Counts counts = manifest.counts();
    try {
      List<ManifestEntry> entries =
          AvroFiles.parse(manifest.location(), bytes, true, this::entry).records();
      long rows = entries.stream().mapToLong(entry -> entry.file().recordCount()).sum();
      return counts != null && rows == counts.liveRows() + counts.deletedRows() ? entries : null;
    } catch (CorruptFileException e) {
      return null;
    }
  }

  private ManifestEntry entry(AvroRecord entry) {
    ManifestEntry.Status status =
        ManifestEntry.Status.BY_ID.get((int) entry.number(FieldIds.STATUS));
    boolean inherits = status == ManifestEntry.Status.ADDED || manifest.sequenceNumber() == 0;
    long dataSequence =
        inherits || status == ManifestEntry.Status.DELETED
            ? entry.number(FieldIds.DATA_SEQUENCE, manifest.sequenceNumber())
            : entry.number(FieldIds.DATA_SEQUENCE);
    Long fileSequence = entry.findNumber(FieldIds.FILE_SEQUENCE);
    if (fileSequence == null && inherits) {
      fileSequence = manifest.sequenceNumber();
    }
    return new ManifestEntry(
        status,
        entry.number(FieldIds.SNAPSHOT_ID, manifest.addedSnapshotId()),
        dataSequence,
        fileSequence,
        file(entry.record(FieldIds.DATA_FILE), status));
  }

  private ContentFile file(AvroRecord file, ManifestEntry.Status status) {
    ContentFile.Content content =
        ContentFile.Content.BY_ID.get((int) file.number(FieldIds.FILE_CONTENT, 0));
    List<Integer> equalityIds = file.list(FieldIds.EQUALITY_IDS, id -> ((Number) id).intValue());
    if ((content != ContentFile.Content.DATA) != manifest.holdsDeletes()
        || (content == ContentFile.Content.EQUALITY_DELETES && equalityIds.isEmpty())) {
      throw new IllegalArgumentException(
          "the entry of " + file.text(FieldIds.FILE_PATH) + " contradicts its content type");
    }
    String location = file.text(FieldIds.FILE_PATH);
    String format = file.text(FieldIds.FILE_FORMAT).toUpperCase(Locale.ROOT);
    long recordCount = file.number(FieldIds.RECORD_COUNT);
    if (recordCount == -1 && format.equals("AVRO") && status != ManifestEntry.Status.DELETED) {
      // Old imports of Avro files did not count their rows.
      recordCount = AvroReader.countRows(reads.open(location, 0));
    }
    Long firstRowId = file.findNumber(FieldIds.FILE_FIRST_ROW_ID);
    if (firstRowId == null && nextRowId != null && status != ManifestEntry.Status.DELETED) {
      firstRowId = nextRowId;
      nextRowId += recordCount;
    }
    Object dataFile = file.find(FieldIds.REFERENCED_DATA_FILE);
    return new ContentFile(
        content,
        location,
        format,
        PartitionAvro.read(spec, file.record(FieldIds.PARTITION)),
        recordCount,
        file.number(FieldIds.FILE_SIZE),
        metrics(file),
        equalityIds,
        dataFile == null
            ? null
            : new ContentFile.Target(
                dataFile.toString(),
                file.findNumber(FieldIds.CONTENT_OFFSET),
                file.findNumber(FieldIds.CONTENT_SIZE)),
        new ContentFile.Details(
            file.list(FieldIds.SPLIT_OFFSETS, Long.class::cast),
            (Integer) file.find(FieldIds.SORT_ORDER_ID),
            file.findBytes(FieldIds.FILE_KEY_METADATA),
            firstRowId));
  }

  private static FileMetrics metrics(AvroRecord file) {
    return new FileMetrics(
        file.map(FieldIds.COLUMN_SIZES, Long.class),
        file.map(FieldIds.VALUE_COUNTS, Long.class),
        file.map(FieldIds.NULL_COUNTS, Long.class),
        file.map(FieldIds.NAN_COUNTS, Long.class),
        file.map(FieldIds.LOWER_BOUNDS, Bytes.class),
        file.map(FieldIds.UPPER_BOUNDS, Bytes.class));
  }
}
